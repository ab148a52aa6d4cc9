"""Whole jobs and studies, through Snakemake."""

import os
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import yaml
from huggingface_hub.constants import HF_HOME

from benchmarks.data import MINILM, ROOT, SOFTWARE, Data
from benchmarks.timing import Row, Times, alone, command, faster, in_turns, size

TINY = {
    "name": "tiny",
    "general": "text.txt",
    "domain": "text.txt",
    "task": "task.csv",
    "dims": [8],
    "runs": 2,
    "classifier": {"epochs": 12},
}


def run(folder: Path, *arguments: object, **variables: str) -> Times:
    folder.mkdir(exist_ok=True)
    return command(
        Path(sys.executable).with_name("domainvec"), "run", *arguments, "--cores", 2, cwd=folder, **variables
    )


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


def _readme_study(data: Data, folder: Path, code: Path) -> Times:
    """With the code in that checkout, and with an empty cache."""
    study = {key: yaml.safe_load(SOFTWARE.read_text())[key] for key in ("name", "domain", "task")}
    study |= {"base_model": MINILM, "data_dir": str(Path(data.folder).absolute())}
    folder.mkdir()
    (folder / "study.yaml").write_text(yaml.safe_dump(study))
    places = {"PYTHONPATH": str(code / "src"), "XDG_CACHE_HOME": str(folder / "cache"), "HF_HOME": HF_HOME}
    # On a busy machine, torch's threads would spend far longer spinning than working.
    return run(folder, "study.yaml", OMP_WAIT_POLICY="PASSIVE", **places)


def study(data: Data) -> Iterator[Row]:
    """The README's study on the software domain. The variable BEFORE names a commit to compare with."""
    what = "the README's study on two cores", "its CPU time"
    ours = _readme_study(data, data.scratch / "study", ROOT)
    yield size("`best/` of the README's study", data.scratch / "study/results/software/best")
    if commit := os.environ.get("BEFORE"):
        code = data.scratch / "checkout"
        command("git", "clone", "--shared", "--no-checkout", ROOT, code)
        command("git", "checkout", commit, cwd=code)
        before = _readme_study(data, data.scratch / "before", code)
        yield from (faster(name, old / 60, new / 60, "min") for name, old, new in zip(what, before, ours, strict=True))
    else:
        yield from (alone(name, took / 60, "min") for name, took in zip(what, ours, strict=True))
