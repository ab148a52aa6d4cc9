"""Score the student and the cascade. Each of a few students answers for the folds that it has never seen."""

import json
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from domainvec.core.arrays import from_bytes, grouped, to_bytes, ungrouped
from domainvec.core.decision import Decision, Probabilities
from domainvec.paper.cell_scores import CellCard, RunCard, Scored
from domainvec.paper.judging import Said, record
from domainvec.paper.measures import MEASURE, plain_decision
from domainvec.read.labels.task import Task
from domainvec.serve.classifier import Classifier


def _predictions(model: Classifier, task: Task, folds: Sequence[int]) -> dict[str, Any]:
    """A study's classes are sorted, as the student's are."""
    assert model.card["classes"] == task.classes
    rows = np.flatnonzero(np.isin(task.folds, folds))
    model.predict(["the", "the first batch"])  # which sets things up
    start = time.process_time()
    found = model.predictions(task.texts[at] for at in rows)
    return {
        "rows": rows,
        "probabilities": found.probabilities,
        "labels": found.labels,
        "decision": to_bytes(json.dumps(asdict(model.decision))),
        "seconds": np.array(time.process_time() - start),
    }


def save_predictions(models: Mapping[str, Classifier], task: Task, folds: Sequence[int], path: Path) -> None:
    """Of the folds that the models have not seen, by the name of each model's cell."""
    found = {name: _predictions(model, task, folds) for name, model in models.items()}
    np.savez(path, allow_pickle=False, **grouped(found))


def score_students(cell: str, files: Iterable[str], task: Task, runs: int) -> Scored:
    """`files` have the predictions of each student."""
    parts = []
    for file in files:
        with np.load(file) as arrays:
            parts.append(ungrouped(arrays)[cell])

    def said(rows: Any, plain: Decision | None) -> tuple[Decision, Said]:
        part = next(part for part in parts if np.isin(rows, part["rows"]).all())
        places = np.searchsorted(part["rows"], rows)
        if plain:
            return plain, Said.by(plain, part["probabilities"][places])
        decision = Decision(**json.loads(from_bytes(part["decision"])))
        return decision, Said(part["probabilities"][places], part["labels"][places])

    cards: list[RunCard] = [{} for _ in range(runs)]
    probabilities: dict[str, Probabilities] = {}
    for run in range(runs):
        split = task.split(run)
        for measure, plain in (
            ("f1", plain_decision(len(task.classes), task.positive, task.multilabel)),
            (MEASURE, None),
        ):
            (_, dev), (decision, test) = said(split.dev, plain), said(split.test, plain)
            card, arrays = record(run, task, measure, decision, dev, test)
            cards[run] |= card
            probabilities |= arrays
    seconds = sum(float(part["seconds"]) for part in parts)
    facts: CellCard = {
        "cell": cell,
        "width": None,
        "coverage": None,
        "classes": task.classes,
        "runs": cards,
        "students": len(parts),
        "learned_from": 1 - float(np.mean([len(part["rows"]) for part in parts])) / len(task.texts),
        "per_second": sum(len(part["rows"]) for part in parts) / max(seconds, 1e-6),
    }
    return Scored(facts, probabilities)
