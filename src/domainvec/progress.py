"""The progress of long work: lines for a log, and a bar for a terminal."""

import logging
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

log = logging.getLogger(__name__)

SECONDS_BETWEEN_LINES = 10
# A program that has set up no logging hears of a stage after so many seconds, and from then on once in so many.
FIRST_NOTICE, BETWEEN_NOTICES = 20, 60


def _caller_chose_logging() -> bool:
    levels = (log.level, logging.getLogger("domainvec").level)
    return log.hasHandlers() or max(levels) > logging.INFO


class Progress:
    """A counter that logs how much is done, and the time left if the total is known."""

    def __init__(self, unit: str, total: int | None = None) -> None:
        self.unit, self.total, self.done = unit, total, 0
        self.started = self.logged = time.monotonic()
        self.next_notice = self.started + FIRST_NOTICE
        self.bar: Any = None

    def _would_go_unseen(self) -> bool:
        is_terminal = hasattr(sys.stderr, "isatty") and sys.stderr.isatty()
        has_bar = self.bar is not None and not self.bar.disable  # a notebook has a bar, but is no terminal
        return not (_caller_chose_logging() or is_terminal or has_bar)

    def _line(self, now: float) -> str:
        done = self.done
        if not self.total:
            return f"{done:,} {self.unit}"
        left = timedelta(seconds=round((now - self.started) * max(self.total - done, 0) / done))
        return f"{done:,} of {self.total:,} {self.unit} ({done / self.total:.0%}), {left} left"

    def add(self, amount: int = 1) -> None:
        self.done += amount
        if self.bar is not None:
            self.bar.update(amount)
        now, is_last = time.monotonic(), self.done == self.total
        if not self.done or (now - self.logged < SECONDS_BETWEEN_LINES and not is_last):
            return
        self.logged = now
        is_due = now >= self.next_notice or (is_last and now - self.started >= FIRST_NOTICE)
        if is_due and self._would_go_unseen():
            self.next_notice = now + BETWEEN_NOTICES
            log.warning(f"domainvec: {self._line(now)}")  # without a handler, Python shows nothing below a warning
        else:
            log.info(self._line(now))


@contextmanager
def shown(progress: Progress) -> Iterator[Progress]:
    """Show the progress as a bar too, if there is a terminal."""
    from tqdm.auto import tqdm

    title = progress.unit[0].upper() + progress.unit[1:]
    with tqdm(desc=title, total=progress.total, disable=None if progress.total else True) as progress.bar:
        yield progress
