"""Gather what is published of one domain: python -m benchmarks.domains.collect DOMAIN"""

import json
import sys
from collections.abc import Mapping
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.domains.costs import Cost, costs
from benchmarks.domains.estimates import read_scores
from benchmarks.domains.studies import OUTSIDE, task_of
from domainvec.encode.hub import place, teacher_of
from domainvec.paper.judging import CELL, predictions
from domainvec.paper.measures import MEASURE, resampled_f1
from domainvec.paper.scores import COLUMNS, Scores
from domainvec.read.labels.task import Task
from domainvec.settings import load_study
from domainvec.study.paths import Paths
from domainvec.study.plan import Plan
from domainvec.study.provenance import PROVENANCE


def _with_outside(study: Path, outside: Mapping[str, Any]) -> pd.DataFrame:
    rows = [
        {"method": name, "run": run["run"], **{column: round(run[column], 6) for column in COLUMNS}}
        for name, card in outside.items()
        for run in card["runs"]
    ]
    return pd.concat([read_scores(study / "scores.csv"), pd.DataFrame(rows)], ignore_index=True)


def _covariance(study: Path, task: Task, scores: Scores, outside: Mapping[str, Any]) -> pd.DataFrame:
    """Of the methods' means, by a paired bootstrap of the one test set."""
    truth = task.labels[task.split(0).test]
    cards = {
        method: [CELL.read(study / f"cells/{cell}.json") for cell in scores.choose(scores.candidates(method), MEASURE)]
        for method in scores.methods
    } | {name: [card] * scores.runs for name, card in outside.items()}

    def resampled(own: list[Any]) -> Any:
        labels = (predictions(card, run, MEASURE) for run, card in enumerate(own))
        return np.mean([resampled_f1(truth, each, len(task.classes), task.positive) for each in labels], axis=0)

    return pd.DataFrame({name: resampled(own) for name, own in cards.items()}).cov()


def collect(results: Path, domain: str) -> None:
    study, root = results / domain, results / "benchmark"
    folder, task, scores = root / domain, task_of(study), Scores.read(study / "scores.csv")
    outside = {name: json.loads((root / f"work/{domain}/{name}.json").read_text()) for name in OUTSIDE}
    folder.mkdir(parents=True, exist_ok=True)
    _with_outside(study, outside).to_csv(folder / "scores.csv", index=False, float_format="%.6f")
    if task.card["split"] == "given":
        _covariance(study, task, scores, outside).to_csv(folder / "covariance.csv", float_format="%.6e")

    facts = PROVENANCE.read(study / "provenance.json")
    settings = load_study(facts["config"])
    model = place(**settings.base_model.model_dump(), data_dir=settings.data_dir)
    teacher = settings.teacher and teacher_of(model, **settings.teacher.model_dump(), data_dir=settings.data_dir)
    rows = [*costs(Paths(Plan(settings, teacher=bool(teacher)), study, model.folder), scores, task)]
    rows += [Cost(name, 0, card["seconds"], card["per_second"]) for name, card in outside.items()]
    pd.DataFrame(rows).to_csv(folder / "costs.csv", index=False, float_format="%.1f")

    facts["config"]["data_dir"] = "data"  # and not this machine's
    facts["versions"] |= {name: metadata.version(name) for name in (*OUTSIDE, "sentence-transformers")}
    PROVENANCE.write(folder / "provenance.json", facts)


if __name__ == "__main__":
    collect(Path("results"), sys.argv[1])
