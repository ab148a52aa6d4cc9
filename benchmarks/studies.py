"""Whole jobs and studies, through Snakemake."""

import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import yaml

from benchmarks.data import Data
from benchmarks.timing import Row, Times, alone, command, in_turns

TINY = {
    "name": "tiny",
    "general": "text.txt",
    "domain": "text.txt",
    "task": "task.csv",
    "dims": [8],
    "runs": 2,
    "classifier": {"epochs": 12},
}


def run(folder: Path, *arguments: object) -> Times:
    folder.mkdir(exist_ok=True)
    return command(Path(sys.executable).with_name("domainvec"), "run", *arguments, "--cores", 2, cwd=folder)


@cache
def job_seconds(scratch: Path) -> float:
    """Snakemake runs a classifier job once, and leaves its script with all its settings. That is then timed alone."""
    folder = scratch / "tiny"
    folder.mkdir()
    sentences = [" ".join(f"w{at * step % 50}x{at % 2}" for step in range(8)) + f" n{at}" for at in range(150)]
    Path(folder, "text.txt").write_text("\n".join(sentences))
    Path(folder, "task.csv").write_text("text,label\n" + "".join(f"{s},c{at % 2}\n" for at, s in enumerate(sentences)))
    Path(folder, "study.yaml").write_text(yaml.safe_dump(TINY))
    run(folder, "study.yaml", "results/tiny/cells/domain-d8.json", "--skip-script-cleanup")
    (script,) = folder.glob(".snakemake/scripts/*classify.py")
    threads = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}  # as Snakemake sets them
    return in_turns(lambda: command(sys.executable, script, cwd=folder, **threads).cpu)[0]


def job(data: Data) -> Iterator[Row]:
    yield alone("CPU time of a classifier job on a tiny task", job_seconds(data.scratch))


def demo(data: Data) -> Iterator[Row]:
    times = run(data.scratch / "demo")
    yield alone("the demo on two cores", times.wall)
    yield alone("its CPU time", times.cpu)
