"""The progress of long work: lines for a log, and a bar for a terminal."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

log = logging.getLogger(__name__)

SECONDS_BETWEEN_LINES = 10


class Progress:
    """A counter that logs how much is done, and the time left if the total is known."""

    def __init__(self, unit: str, total: int | None = None) -> None:
        self.unit, self.total, self.done = unit, total, 0
        self.started = self.logged = time.monotonic()
        self.bar: Any = None

    def add(self, amount: int = 1) -> None:
        self.done += amount
        if self.bar is not None:
            self.bar.update(amount)
        done, now = self.done, time.monotonic()
        if not done or (now - self.logged < SECONDS_BETWEEN_LINES and done != self.total):
            return
        self.logged = now
        if self.total:
            left = timedelta(seconds=round((now - self.started) * max(self.total - done, 0) / done))
            log.info(f"{done:,} of {self.total:,} {self.unit} ({done / self.total:.0%}), {left} left")
        else:
            log.info(f"{done:,} {self.unit}")


@contextmanager
def shown(progress: Progress) -> Iterator[Progress]:
    """Show the progress as a bar too, if there is a terminal."""
    from tqdm.auto import tqdm

    title = progress.unit[0].upper() + progress.unit[1:]
    with tqdm(desc=title, total=progress.total, disable=None if progress.total else True) as progress.bar:
        yield progress
