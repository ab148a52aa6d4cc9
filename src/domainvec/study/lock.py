"""One start of Snakemake on a study: its lock, and its last words."""

import atexit
import fcntl
import sys
import time
from pathlib import Path

from domainvec.errors import DISK_FULL, REPLAN, plain_errors, printable, writing_to


class StudyLock:
    needs_new_plan = False  # of this process's study, so that `domainvec run` can start again

    def __init__(self, results: Path) -> None:
        self.results = results
        self.summary = results / "work/summary.txt"
        self.started = time.time()

    def start(self) -> None:
        """Lock the study. The system frees the lock however this process ends."""
        with plain_errors(), writing_to(self.results):
            self.results.mkdir(parents=True, exist_ok=True)
            self.file = (self.results / ".lock").open("w")
        try:
            fcntl.flock(self.file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            sys.exit(f"The study in {self.results} is already running. Wait for it to end, or stop it.")
        except OSError as cause:  # as on Lustre and some NFS mounts
            print(f"{self.results} cannot be locked ({cause.strerror}). Do not start it twice.", file=sys.stderr)
        for error in self.results.glob("logs/*.error"):
            error.unlink()

    def errors(self, since: float = 0) -> list[str]:
        """What failed jobs told the user. A file is empty if the disk had no room for its message."""
        files = (path for path in self.results.glob("logs/*.error") if path.stat().st_mtime >= since)
        return sorted({path.read_text(encoding="utf-8") or DISK_FULL for path in files})

    def repeat_errors(self) -> None:
        """Snakemake's own report buries a job's message, and on a cluster never shows it."""
        StudyLock.needs_new_plan = self.errors() == [REPLAN]
        for message in self.errors():
            atexit.register(print, f"\n{message}", file=sys.stderr)  # after Snakemake's last words

    def conclude(self) -> None:
        """Print the summary if this launch wrote it."""
        if self.summary.exists() and self.summary.stat().st_mtime >= self.started:
            self.show()
        else:
            print(f"\nThe results are in {self.results}/.")

    def show(self) -> None:
        print(f"\n{printable(self.summary.read_text(encoding='utf-8'))}")
        print(f"Open {self.results}/report.html. Beside it are best/ and the tables.")
