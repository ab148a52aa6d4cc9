"""What surrounds each job's script: its log, plain errors, its record, and the publishing of its results."""

import errno
import hashlib
import logging
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from domainvec import process
from domainvec.errors import DISK_FULL, NO_ROOM, InputError, PrintableFormatter
from domainvec.permissions import barriers, read_mask
from domainvec.read.files.locate import visible_files
from domainvec.saving import flush, replace, staging
from domainvec.study.job_records import JobRecords
from domainvec.study.results import MODELS, Results

log = logging.getLogger(__name__)

SOURCE_PARAMS = ("sources", "queries", "judgements")


def _plain(error: Exception) -> str | None:
    """The message for a fault that the user can mend."""
    if not isinstance(error, OSError):
        return str(error) if isinstance(error, InputError) else None
    if error.errno in NO_ROOM:
        return DISK_FULL
    if error.errno in (errno.EACCES, errno.EROFS) and error.filename:
        return f"{error.filename} cannot be used ({error.strerror}). Check its permissions and its folder's."
    return None


def _start_log(path: Path) -> None:
    """Everything goes to the job's log. Our warnings also reach the terminal."""
    logging.basicConfig(filename=path, filemode="w", encoding="utf-8", format="%(asctime)s %(message)s")
    logging.captureWarnings(True)
    terminal = logging.StreamHandler()
    terminal.setLevel(logging.WARNING)
    terminal.setFormatter(PrintableFormatter())
    logging.getLogger("domainvec").setLevel(logging.INFO)
    logging.getLogger("domainvec").addHandler(terminal)


def _source_files(snakemake: Any) -> list[Path]:
    """The user's files that a job reads."""
    sources = [source for key in SOURCE_PARAMS for source in snakemake.params.get(key) or []]
    given = [source[key] for source in sources for key in ("path", "labels") if source.get(key)]
    return [file for path in given for file in visible_files(path)]


@contextmanager
def _umask(mask: int) -> Iterator[None]:
    usual = os.umask(0o077)
    os.umask(usual | mask)
    try:
        yield
    finally:
        os.umask(usual)


@contextmanager
def _working(snakemake: Any, results: Results) -> Iterator[SimpleNamespace]:
    """For a job whose outputs lie in work/. Snakemake sees to it that no partial one is used."""
    outputs = list(snakemake.output)
    for name in results.names(outputs):
        if name in MODELS:  # Snakemake has deleted only the files that this rule declares
            shutil.rmtree(results.made / name, ignore_errors=True)
    with _umask(read_mask(results.folder)):
        for output in outputs:
            Path(output).parent.mkdir(parents=True, exist_ok=True)
        named = snakemake.output.items()
        yield SimpleNamespace(**{key: Path(one) if isinstance(one, str) else [*map(Path, one)] for key, one in named})
        for output in map(Path, outputs):
            if not output.exists():
                raise RuntimeError(f"The script did not write {output}")
            flush(output)
        JobRecords(results.folder).write(snakemake.rule, snakemake.input, outputs)
    for name in results.names(outputs):
        results.publish(name)


@contextmanager
def _fetching(snakemake: Any) -> Iterator[SimpleNamespace]:
    """For a job that makes a source. Any file in that place passes for the user's own, so it must appear whole."""
    with ExitStack() as stack:
        staged = {key: stack.enter_context(staging(Path(output))) for key, output in snakemake.output.items()}
        yield SimpleNamespace(**staged)
        for key, output in snakemake.output.items():
            replace(staged[key], Path(output))


@contextmanager
def job(snakemake: Any) -> Iterator[SimpleNamespace]:
    """Give a script a path for each named output. If it succeeds, publish the results among them."""
    process.become_job(wants_gpu=process.asks_for_gpu(snakemake.resources))
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")  # they would bypass the log
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")  # threads that spin crawl on a busy machine
    results = Results.around(snakemake.log[0])
    in_work = Path(snakemake.output[0]).is_relative_to(results.work)
    try:
        results.guard(barriers(_source_files(snakemake)))
        with _umask(read_mask(results.folder)):
            _start_log(Path(snakemake.log[0]))
        with _working(snakemake, results) if in_work else _fetching(snakemake) as outputs:
            yield outputs
        log.info("Done")
    except Exception as error:
        if (message := _plain(error)) is None:
            logging.exception("Failed")
            raise
        with suppress(OSError), _umask(read_mask(results.folder)):
            (results.folder / "logs" / f"{os.getpid()}.error").write_text(message, encoding="utf-8")
            logging.error(message)
        sys.exit(message)


@contextmanager
def checkpoints(snakemake: Any) -> Iterator[Path]:
    """A folder that outlives a killed job, for as long as the job has the same inputs and params."""
    stamps = [(str(file), file.stat().st_mtime_ns) for path in snakemake.input for file in visible_files(path)]
    key = hashlib.sha256(repr((stamps, list(snakemake.params))).encode()).hexdigest()[:16]
    log_file = Path(snakemake.log[0])
    folder = Results.around(log_file).work / "checkpoints" / f"{snakemake.rule}-{log_file.stem}"
    for older in set(folder.glob("*")) - {folder / key}:
        shutil.rmtree(older)
    yield folder / key
    shutil.rmtree(folder, ignore_errors=True)
