"""The state of a run: what is done, what is running, and how long the rest may take."""

import copy
import time
from collections import Counter

from domainvec.running.eta import Estimate


def roughly(seconds: float) -> str:
    for unit, size, limit in (("s", 1, 55), ("min", 60, 90), ("hours", 3600, 48)):
        if seconds < limit * size:
            count = max(round(seconds / 10) * 10, 5) if unit == "s" else round(seconds / size)
            return f"{count} {unit}"
    return f"{seconds / 86400:.0f} days"


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


class RunStatus:
    def __init__(self, estimate: Estimate) -> None:
        self.estimate, self.began = estimate, time.monotonic()
        self.running: dict[int, tuple[str, float]] = {}  # a label and the start, by job id
        self.done: dict[int, float] = {}  # the seconds taken

    def copy(self) -> "RunStatus":
        other = copy.copy(self)
        other.running, other.done = self.running.copy(), self.done.copy()
        return other

    @property
    def stages(self) -> Counter[str]:
        return Counter(step.rule for step in self.estimate.steps.values())

    @property
    def elapsed(self) -> float:
        return time.monotonic() - self.began

    def start(self, job: int, label: str) -> None:
        if job in self.estimate.steps:
            self.running[job] = label, time.monotonic()

    def finish(self, job: int) -> str | None:
        """Gives the job's rule, if this was its last job."""
        if job not in self.running:
            return None
        self.done[job] = time.monotonic() - self.running.pop(job)[1]
        steps = self.estimate.steps
        rule = steps[job].rule
        return rule if all(other in self.done for other in steps if steps[other].rule == rule) else None

    def _pace(self, assumed: float, rule: str | None = None) -> float:
        """How much longer than eta the finished jobs took, of one rule or of all.

        A small job says little about large ones. So until a mean job's worth is done, the rest has the `assumed` pace.
        """
        planned = {job: step.seconds for job, step in self.estimate.steps.items() if rule in (None, step.rule)}
        done = [job for job in self.done if job in planned]
        measured = sum(planned[job] for job in done)
        rest = max(sum(planned.values()) / max(len(planned), 1) - measured, 0)
        return (sum(self.done[job] for job in done) + assumed * rest) / (measured + rest or 1)

    def left(self) -> float:
        general = min(max(self._pace(1), 1), 2)  # a long download says little about the processor
        pace = {rule: self._pace(general, rule) for rule in self.stages}
        longest: dict[str, float] = {}
        core_seconds = 0.0
        for job, step in self.estimate.steps.items():
            if job not in self.done:
                spent = time.monotonic() - self.running[job][1] if job in self.running else 0
                seconds = max(step.seconds * pace[step.rule] - spent, spent / 4)
                core_seconds += seconds * step.threads
                longest[step.rule] = max(longest.get(step.rule, 0), seconds)
        # With cores to spare, the stages still follow one another.
        return max(core_seconds / self.estimate.cores if self.estimate.cores else 0, sum(longest.values()) / 2)
