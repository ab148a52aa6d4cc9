"""Run a shipped study, and take its scores into results/reference/."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from benchmarks import plan
from benchmarks.case import Line
from benchmarks.lambda_one import FILE, judge_forms
from domainvec.paper.scores import Scores
from domainvec.study.provenance import PROVENANCE


def study(dataset: str, data_dir: str, cores: int) -> list[Line]:
    """The study goes on from what results/NAME/ holds, so `seconds` counts only the jobs that were left."""
    name, keys = plan.study_of(dataset)
    results, reference = Path("results", name), plan.REFERENCE / name
    config = [f"{key}={value if isinstance(value, str) else json.dumps(value)}" for key, value in keys.items()]
    program = Path(sys.executable).with_name("domainvec")
    command = [program, "run", f"workflow/studies/{name}.yaml", "--cores", str(cores)]
    # A finished study would keep the provenance of its last run, which may name edited code.
    subprocess.run([*command, "--forcerun", "provenance", "--config", f"data_dir={data_dir}", *config], check=True)
    forms = judge_forms(results) if plan.DATASETS[dataset].get("lambda_one") else None

    reference.mkdir(parents=True, exist_ok=True)
    scores = Scores.read(results / "scores.csv").values
    # The blend is left out, since an edit to it does not make a study due.
    Scores({cell: runs for cell, runs in scores.items() if not cell.spec.blends}).write(reference / "scores.csv")
    shutil.copy(results / "neighbors.json", reference)
    if forms:
        (reference / FILE).write_text(json.dumps(forms) + "\n", encoding="utf-8")
    facts = PROVENANCE.read(results / "provenance.json")
    facts["config"]["data_dir"] = "data"
    PROVENANCE.write(reference / "provenance.json", facts)
    return [{"model": "study", "seconds": round(sum(os.times()[:4]))}]  # of this process and its children
