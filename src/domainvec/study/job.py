"""What surrounds each job's script: its log, plain errors, its record, and outputs that appear whole or not at all."""

import errno
import hashlib
import json
import logging
import os
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from domainvec import process
from domainvec.errors import DISK_FULL, NO_ROOM, InputError, PrintableFormatter
from domainvec.saving import read_mask, replace, staging
from domainvec.stored import sha256
from domainvec.study import rivals  # noqa: F401 (a script may be given the cell of any method)
from domainvec.study.job_records import JobRecord, JobRecords, by_output, software
from domainvec.study.replacing import STAMP, guard, install, model_digests, model_of
from domainvec.study.reruns import Job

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


def _source_paths(snakemake: Any) -> list[str]:
    """List the user's files and folders of text that a job reads."""
    sources = [source for key in SOURCE_PARAMS for source in snakemake.params.get(key) or []]
    return [source[key] for source in sources for key in ("path", "labels") if source.get(key)]


@contextmanager
def _umask(mask: int) -> Iterator[None]:
    usual = os.umask(0o077)
    os.umask(usual | mask)
    try:
        yield
    finally:
        os.umask(usual)


def _described(snakemake: Any) -> Job:
    wildcards, params = dict(snakemake.wildcards.items()), dict(snakemake.params.items())
    return Job(snakemake.rule, wildcards, params, list(snakemake.input), list(snakemake.output), snakemake.log[0])


@contextmanager
def _staged(snakemake: Any) -> Iterator[dict[str, Path]]:
    """A scratch path for each output. If the script succeeds, each is renamed into its place."""
    with ExitStack() as stack:
        staged = {output: stack.enter_context(staging(Path(output))) for output in snakemake.output}
        yield staged
        for output, new in staged.items():
            replace(new, Path(output))


def _named(snakemake: Any, staged: dict[str, Path]) -> SimpleNamespace:
    named = snakemake.output.items()
    return SimpleNamespace(
        **{key: staged[one] if isinstance(one, str) else [*map(staged.get, one)] for key, one in named}
    )


def _build_model(built: Path, model: Path, record: JobRecord) -> dict[str, str]:
    """Install what the script wrote into `built`, and leave the stamp there. Gives the digests of the model's files."""
    files = model_digests(model, built)
    earlier = record["results"]
    if earlier:  # record both models' files first, so that a kill leaves neither unknown
        JobRecords(model.parent).write({**record, "settings": None, "results": earlier | files})
    install(built, model, earlier)
    shutil.rmtree(built)
    built.write_text(json.dumps(files, indent=1), encoding="utf-8")
    return files


def _restore_permissions(new: Path, earlier: list[int], mask: int) -> None:
    mode, group = earlier
    with suppress(PermissionError):  # we are not in that group
        os.chown(new, -1, group)
    new.chmod(mode & ~mask)


@contextmanager
def _recorded(snakemake: Any, this: Job) -> Iterator[SimpleNamespace]:
    records = JobRecords(this.folder)
    mask = read_mask(this.folder)
    record = this.record(records.get(this.name))
    stamps = [output for output in this.output if output.endswith(STAMP)]
    results: dict[str, str] = {}
    with _staged(snakemake) as staged:
        with _umask(mask):
            records.write({**record, "settings": None})
            for stamp in stamps:
                staged[stamp].mkdir()
            yield _named(snakemake, staged)
        for output, new in staged.items():
            if not new.exists() or (new.is_dir() and not any(new.iterdir())):
                raise RuntimeError(f"The script did not write {output}")
        for stamp in stamps:
            results |= _build_model(staged[stamp], model_of(stamp), record)
        for output in map(str, this.results):
            results[output] = sha256(staged[output])
            if output in record["permissions"]:
                _restore_permissions(staged[output], record["permissions"][output], mask)
    with _umask(mask):
        records.write({**record, "results": results, "finished": time.time_ns(), "software": software()})


@contextmanager
def _fetching(snakemake: Any) -> Iterator[SimpleNamespace]:
    """A job that makes a source needs no record, since its rule exists only while the source is missing."""
    with _staged(snakemake) as staged:
        yield _named(snakemake, staged)


@contextmanager
def job(snakemake: Any, fetches: bool = False) -> Iterator[SimpleNamespace]:
    """Give a script a path for each named output. For a model's stamp, that is an empty folder to fill.

    A job that `fetches` makes one of the study's sources, as a download does.
    """
    process.become_job(wants_gpu=process.asks_for_gpu(snakemake.resources))
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")  # they would bypass the log
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")  # threads that spin crawl on a busy machine
    this = _described(snakemake)
    try:
        guard(this.folder, _source_paths(snakemake))
        with _umask(read_mask(this.folder)):
            _start_log(Path(this.log))
        with _fetching(snakemake) if fetches else _recorded(snakemake, this) as outputs:
            yield outputs
        log.info("Done")
    except Exception as error:
        if (message := _plain(error)) is None:
            logging.exception("Failed")
            raise
        with suppress(OSError), _umask(read_mask(this.folder)):
            (this.folder / "logs" / f"{os.getpid()}.error").write_text(message, encoding="utf-8")
            logging.error(message)
        sys.exit(message)


@contextmanager
def checkpoints(snakemake: Any) -> Iterator[Path]:
    """A folder that outlives a killed job, for as long as the job has the same settings and inputs."""
    this = _described(snakemake)
    record = this.record(None)
    makers = by_output(JobRecords(this.folder).read())
    made = [makers[path]["finished"] for path in record["inputs"] if path in makers]
    key = hashlib.sha256(repr((record["settings"], record["reads"], made)).encode()).hexdigest()[:16]
    folder = this.folder / "work/checkpoints" / this.name.replace("/", "-")
    for older in set(folder.glob("*")) - {folder / key}:
        shutil.rmtree(older)
    yield folder / key
    shutil.rmtree(folder, ignore_errors=True)
