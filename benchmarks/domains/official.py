"""A score on a task's official split, in the measure that others have published for it.

For the blend: python -m benchmarks.domains.official DOMAIN STUDY OUTPUT
"""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.metrics import accuracy_score, f1_score

from benchmarks.domains.studies import PUBLISHED, task_of
from benchmarks.pieces import write_piece
from domainvec.core.decision import Labels
from domainvec.paper.judging import CELL, predictions
from domainvec.read.labels.task import Task

RESAMPLES = 1000


class Measure(NamedTuple):
    score: Callable[..., float]
    decision: str  # the likeliest class where large classes count more, else the decision that is tuned on dev


def measure_of(task: Task, name: str) -> Measure:
    return {
        "accuracy": Measure(accuracy_score, "f1"),
        "micro F1": Measure(partial(f1_score, average="micro"), "f1"),
        "weighted F1": Measure(partial(f1_score, average="weighted"), "f1"),
        "macro F1": Measure(partial(f1_score, average="macro"), "tuned_f1"),
        "F1": Measure(partial(f1_score, pos_label=task.positive), "tuned_f1"),
    }[name]


class Official(NamedTuple):
    measure: str
    test_sentences: int
    score: float
    low: float
    high: float


def on_official_split(predicted: Labels, task: Task, name: str) -> Official:
    """With a 95% bootstrap interval over the test sentences."""
    measure, truth = measure_of(task, name), task.labels[task.split(0).test]
    samples = np.random.default_rng(0).integers(len(truth), size=(RESAMPLES, len(truth)))
    low, high = np.quantile([measure.score(truth[sample], predicted[sample]) for sample in samples], [0.025, 0.975])
    return Official(name, len(truth), float(measure.score(truth, predicted)), float(low), float(high))


def of_the_blend(study: Path, name: str) -> Official:
    task, blend = task_of(study), CELL.read(study / "cells/blend.json")
    return on_official_split(predictions(blend, 0, measure_of(task, name).decision), task, name)


if __name__ == "__main__":
    domain, study, output = sys.argv[1:]
    found = of_the_blend(Path(study), PUBLISHED[domain].measure)
    write_piece([{"dataset": domain, "method": "blend", **found._asdict()}], Path(output))
