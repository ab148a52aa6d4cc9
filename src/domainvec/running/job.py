"""What surrounds each job's script: its log, plain errors, and outputs that appear whole."""

import errno
import logging
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from domainvec.classifiers import process
from domainvec.errors import DISK_FULL, NO_ROOM, InputError, PrintableFormatter
from domainvec.running.reruns.outputs import is_kept, whole
from domainvec.running.reruns.receipts import Receipt
from domainvec.running.reruns.replacing import replace
from domainvec.running.software import software

log = logging.getLogger(__name__)


def staging_prefix(results: Path) -> str:
    return f".partial-{results.name}@"


def _plain(error: Exception) -> str | None:
    """The message for a fault that the user can mend."""
    if not isinstance(error, OSError):
        return str(error) if isinstance(error, InputError) else None
    if error.errno in NO_ROOM:
        return DISK_FULL
    if error.errno in (errno.EACCES, errno.EROFS) and error.filename:
        return f"{error.filename} cannot be used ({error.strerror}). Check its permissions and its folder's."
    return None


@contextmanager
def writing_to(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno in NO_ROOM:
            raise InputError(DISK_FULL) from None
        raise InputError(
            f"Cannot write to {folder.absolute()} ({error.strerror}). Check its permissions, or work in another folder."
        ) from None


def _start_log(path: Path) -> None:
    """Everything goes to the job's log. Our warnings also reach the terminal."""
    logging.basicConfig(filename=path, filemode="w", encoding="utf-8", format="%(asctime)s %(message)s")
    logging.captureWarnings(True)
    terminal = logging.StreamHandler()
    terminal.setLevel(logging.WARNING)
    terminal.setFormatter(PrintableFormatter())
    logging.getLogger("domainvec").setLevel(logging.INFO)
    logging.getLogger("domainvec").addHandler(terminal)


@contextmanager
def job(snakemake: Any) -> Iterator[SimpleNamespace]:
    """Give a script a temporary path for each named output, and move them all into place if it succeeds."""
    process.become_job(wants_gpu=bool(snakemake.resources.get("gpu")))
    results = Path(*Path(snakemake.log[0]).parts[:2])
    staged: dict[Path, Path] = {}  # by the file or folder that each will replace
    expected: list[Path] = []

    def stage(output: str) -> Path:
        place = whole(output)
        if place not in staged:
            beside = place.resolve() if is_kept(place) and place.is_dir() else place  # it may link to another disk
            staged[place] = Path(tempfile.mkdtemp(prefix=staging_prefix(results), dir=beside.parent), place.name)
        expected.append(staged[place] / Path(output).relative_to(place))
        expected[-1].parent.mkdir(parents=True, exist_ok=True)
        return expected[-1]

    try:
        os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")  # they would bypass the log
        os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")  # threads that spin crawl on a busy machine
        _start_log(Path(snakemake.log[0]))
        outputs = snakemake.output.items()
        yield SimpleNamespace(**{k: stage(v) if isinstance(v, str) else [*map(stage, v)] for k, v in outputs})
        if missing := [path.name for path in expected if not path.exists()]:  # Snakemake would see the old ones
            raise RuntimeError(f"The script did not write {', '.join(missing)}")
        for path in staged.values():
            _flush(path)
        receipt: Receipt = {"rule": snakemake.rule, "software": software(), "files": {}}
        for place, path in staged.items():
            replace(path, place, results, receipt)
        log.info("Done")
    except Exception as error:
        if (message := _plain(error)) is None:
            logging.exception("Failed")
            raise
        with suppress(OSError):
            (results / "logs" / f"{os.getpid()}.error").write_text(message, encoding="utf-8")
            logging.error(message)
        sys.exit(message)
    finally:
        for path in staged.values():
            shutil.rmtree(path.parent, ignore_errors=True)


def _flush(path: Path) -> None:
    """Some file systems report a full disk only now, and a power cut must not leave a named but empty file."""
    for file in filter(Path.is_file, path.rglob("*") if path.is_dir() else [path]):
        with file.open("rb") as stream:
            os.fsync(stream.fileno())
