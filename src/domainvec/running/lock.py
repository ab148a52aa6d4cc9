"""One start of Snakemake on a study: its lock, and its last words."""

import atexit
import fcntl
import shutil
import sys
import time
from collections.abc import Iterable
from pathlib import Path

from domainvec.errors import DISK_FULL, plain_errors, printable
from domainvec.running.job import staging_prefix, writing_to


class StudyLock:
    def __init__(self, results: Path, elsewhere: Iterable[str] = ()) -> None:
        """`elsewhere` lists the outputs that lie outside `results`."""
        self.results, self.elsewhere, self.started = results, list(elsewhere), time.time()

    def start(self) -> None:
        """Lock the study, and clear what killed jobs left. The system frees the lock however this process ends."""
        if hasattr(self, "file"):
            return
        with plain_errors(), writing_to(self.results):
            self.results.mkdir(parents=True, exist_ok=True)
            self.file = (self.results / ".lock").open("w")
        try:
            fcntl.flock(self.file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            sys.exit(f"The study in {self.results} is already running. Wait for it to end, or stop it.")
        except OSError as cause:  # as on Lustre and some NFS mounts
            print(f"{self.results} cannot be locked ({cause.strerror}). Do not start it twice.", file=sys.stderr)
        pattern = staging_prefix(self.results) + "*"
        for folder in [
            *self.results.rglob(pattern),
            *(p for f in self.elsewhere for p in Path(f).parent.glob(pattern)),
        ]:
            shutil.rmtree(folder, ignore_errors=True)
        for error in self.results.glob("logs/*.error"):
            error.unlink()

    def errors(self, since: float = 0) -> list[str]:
        """What failed jobs told the user. A file is empty if the disk had no room for its message."""
        files = (path for path in self.results.glob("logs/*.error") if path.stat().st_mtime >= since)
        return sorted({path.read_text(encoding="utf-8") or DISK_FULL for path in files})

    def repeat_errors(self) -> None:
        """Snakemake's own report buries a job's message, and on a cluster never shows it."""
        for message in self.errors():
            atexit.register(print, f"\n{message}", file=sys.stderr)  # after Snakemake's last words

    def conclude(self, summary: Path) -> None:
        """Print the summary if this launch wrote it."""
        if summary.exists() and summary.stat().st_mtime >= self.started:
            self.show(summary)
        else:
            print(f"\nThe results are in {self.results}/.")

    def show(self, summary: Path) -> None:
        print(f"\n{printable(summary.read_text(encoding='utf-8'))}")
        print(f"Open {self.results}/report.html. Beside it are best/ and the tables.")
