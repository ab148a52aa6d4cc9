"""Progress lines for the logs of long jobs."""

import logging
import time
from datetime import timedelta

log = logging.getLogger(__name__)

SECONDS_BETWEEN_LINES = 10


class Progress:
    """Logs how much is done, and the time left if the total is known."""

    def __init__(self, unit: str, total: int | None = None) -> None:
        self.unit, self.total, self.done = unit, total, 0
        self.started = self.logged = time.monotonic()

    def add(self, amount: int = 1) -> None:
        self.done += amount
        done, now = self.done, time.monotonic()
        if not done or (now - self.logged < SECONDS_BETWEEN_LINES and done != self.total):
            return
        self.logged = now
        if self.total:
            left = timedelta(seconds=round((now - self.started) * max(self.total - done, 0) / done))
            log.info(f"{done:,} of {self.total:,} {self.unit} ({done / self.total:.0%}), {left} left")
        else:
            log.info(f"{done:,} {self.unit}")
