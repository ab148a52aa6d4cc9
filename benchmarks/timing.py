"""Clocks, and the rows that compare them."""

import os
import resource
import statistics
import subprocess
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

Row = tuple[str, str, str, str]  # what, baseline, ours, ratio
Measure = Callable[[], float]
Result = TypeVar("Result")


def seconds(action: Callable[[], object], clock: Callable[[], float] = time.process_time) -> float:
    """CPU time by default, which other work on the machine disturbs least."""
    start = clock()
    action()
    return clock() - start


def timed(predict: Callable[[Any], Result], texts: Sequence[Any]) -> tuple[Result, float]:
    """The result, and the texts for each second of CPU time.

    It times one pass, since a second would find every word in a cache.
    """
    predict(texts[:8])  # for what is set up on first use
    start, result = time.process_time(), predict(texts)
    return result, len(texts) / (time.process_time() - start)


def per_second(predict: Callable[[Any], object], texts: Sequence[Any]) -> float:
    return timed(predict, texts)[1]


class Times(NamedTuple):
    wall: float
    cpu: float


def command(*arguments: object, cwd: Path | None = None, **variables: str) -> Times:
    """Run a program. Its CPU time includes that of the programs that it starts."""
    env = os.environ | variables
    env.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package keeps its bytecode
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    done = subprocess.run(
        [*map(str, arguments)], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, cwd=cwd, env=env
    )
    wall, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    if done.returncode:
        raise SystemExit(f"{done.stdout[-3000:]}\nThis failed: {' '.join(done.args)}")
    return Times(wall, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)


def in_turns(*measures: Measure, rounds: int = 3) -> list[float]:
    """The median of each. They take turns, so that a drifting machine touches all sides."""
    return [
        statistics.median(own)
        for own in zip(*([measure() for measure in measures] for _ in range(rounds)), strict=True)
    ]


def around(ours: Measure, *baselines: Measure) -> list[float]:
    """For slow baselines: each runs once, and ours before, between and after them."""
    times, others = [ours()], []
    for baseline in baselines:
        others.append(baseline())
        times.append(ours())
    return [statistics.median(times), *others]


def alone(what: str, ours: float, unit: str = "s") -> Row:
    return what, "–", f"{ours:.3g} {unit}", "–"


def faster(what: str, baseline: float, ours: float, unit: str = "s") -> Row:
    return what, f"{baseline:.3g} {unit}", f"{ours:.3g} {unit}", f"{baseline / ours:.2f}×"


def size(what: str, folder: Path) -> Row:
    return what, "–", f"{sum(file.stat().st_size for file in folder.rglob('*') if file.is_file()) / 1e6:.1f} MB", "–"
