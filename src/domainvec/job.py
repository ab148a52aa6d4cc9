"""What surrounds each Snakemake job and run: logs, plain errors, whole outputs, and the study's lock."""

import atexit
import errno
import fcntl
import io
import logging
import os
import shutil
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from domainvec.errors import InputError

log = logging.getLogger(__name__)

DISK_FULL = "The disk is full. Make room, and run the same command again."


@contextmanager
def plain_errors() -> Iterator[None]:
    """`sys.exit` gives one line, where an exception would give Snakemake's traceback."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a terminal that lacks λ is no error either
    try:
        yield
    except InputError as error:
        sys.exit(str(error))


def _staging_prefix(results: Path) -> str:
    return f".partial-{results.name}@"


def _start_log(path: Path) -> None:
    """Everything goes to the job's log. Our warnings also reach the terminal."""
    logging.basicConfig(filename=path, filemode="w", encoding="utf-8", format="%(asctime)s %(message)s")
    logging.captureWarnings(True)
    terminal = logging.StreamHandler()
    terminal.setLevel(logging.WARNING)
    logging.getLogger("domainvec").setLevel(logging.INFO)
    logging.getLogger("domainvec").addHandler(terminal)


@contextmanager
def job(snakemake: Any) -> Iterator[SimpleNamespace]:
    """Give a script a temporary path for each named output, and move them all into place if it succeeds."""
    results = Path(*Path(snakemake.log[0]).parts[:2])
    staged: dict[Path, Path] = {}

    def stage(output: str) -> Path:
        folder = tempfile.mkdtemp(prefix=_staging_prefix(results), dir=Path(output).parent)
        return staged.setdefault(Path(output), Path(folder, Path(output).name))

    try:
        _start_log(Path(snakemake.log[0]))
        outputs = snakemake.output.items()
        yield SimpleNamespace(**{k: stage(v) if isinstance(v, str) else [*map(stage, v)] for k, v in outputs})
        for path in staged.values():
            _flush(path)
        for output, path in staged.items():
            shutil.rmtree(output, ignore_errors=True)
            path.replace(output)
        log.info("Done")
    except (InputError, OSError) as error:
        if isinstance(error, OSError) and error.errno not in (errno.ENOSPC, errno.EDQUOT):
            logging.exception("Failed")
            raise
        message = str(error) if isinstance(error, InputError) else DISK_FULL
        with suppress(OSError):
            (results / "logs" / f"{os.getpid()}.error").write_text(message, encoding="utf-8")
            logging.error(message)
        sys.exit(message)
    except Exception:
        logging.exception("Failed")
        raise
    finally:
        for path in staged.values():
            shutil.rmtree(path.parent, ignore_errors=True)


def _flush(path: Path) -> None:
    """Some file systems report a full disk only now, and a power cut must not leave a named but empty file."""
    for file in path.iterdir() if path.is_dir() else [path]:
        with file.open("rb") as stream:
            os.fsync(stream.fileno())


class Run:
    """One start of Snakemake on a study."""

    def __init__(self, results: Path, elsewhere: Iterable[str] = ()) -> None:
        """`elsewhere` lists the outputs that lie outside `results`."""
        self.results, self.elsewhere, self.started = results, list(elsewhere), time.time()

    def start(self) -> None:
        """Lock the study, and clear what killed jobs left. The system frees the lock however this process ends."""
        self.results.mkdir(parents=True, exist_ok=True)
        self.lock = (self.results / ".lock").open("w")
        try:
            fcntl.flock(self.lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            sys.exit(f"The study in {self.results} is already running. Wait for it to end, or stop it.")
        pattern = _staging_prefix(self.results) + "*"
        for folder in [
            *self.results.rglob(pattern),
            *(p for f in self.elsewhere for p in Path(f).parent.glob(pattern)),
        ]:
            shutil.rmtree(folder, ignore_errors=True)
        for error in self.results.glob("logs/*.error"):
            error.unlink()

    def repeat_errors(self) -> None:
        """Snakemake's own report buries a job's message, and on a cluster never shows it."""
        # A file is empty if the disk had no room for its message.
        messages = {path.read_text(encoding="utf-8") or DISK_FULL for path in self.results.glob("logs/*.error")}
        for message in sorted(messages):
            atexit.register(print, f"\n{message}", file=sys.stderr)  # after Snakemake's last words

    def conclude(self, summary: Path, exported: str | None) -> None:
        """Print the summary if this run wrote it. `exported` describes the vectors of a study without a task."""
        if exported and (self.results / "best/vectors.bin").exists():
            print(
                f"\nThe study has no task, so nothing was evaluated. {self.results}/best/vectors.bin holds "
                f"{exported}, a setting taken from the paper."
            )
        elif summary.exists() and summary.stat().st_mtime >= self.started:
            print(f"\n{summary.read_text(encoding='utf-8')}")
            print(f"Open {self.results}/report.html. Beside it are tables/, figures/, scores.csv and best/.")
        else:
            print(f"\nThe results are in {self.results}/.")
