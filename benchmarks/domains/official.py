"""The blend on a task's official split, in the measure of the scores that others have published for it."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from sklearn.metrics import accuracy_score, f1_score

from domainvec.data.labels.task import Task
from domainvec.evaluation.results import CellCard, predictions

RESAMPLES = 1000


class Measure(NamedTuple):
    score: Callable[..., float]
    decision: str  # the likeliest class where large classes count more, else the decision that is tuned on dev


def _measures(task: Task) -> dict[str, Measure]:
    return {
        "accuracy": Measure(accuracy_score, "f1"),
        "micro F1": Measure(partial(f1_score, average="micro"), "f1"),
        "weighted F1": Measure(partial(f1_score, average="weighted"), "f1"),
        "macro F1": Measure(partial(f1_score, average="macro"), "tuned_f1"),
        "F1": Measure(partial(f1_score, pos_label=task.positive), "tuned_f1"),
    }


class Official(NamedTuple):
    measure: str
    cell: str  # the vectors that dev chose
    test_sentences: int
    score: float
    low: float
    high: float


def on_official_split(blend: CellCard, task: Task, name: str) -> Official:
    """With a 95% bootstrap interval over the test sentences."""
    measure, truth = _measures(task)[name], task.labels[task.split(0).test]
    predicted = predictions(blend, 0, measure.decision)
    samples = np.random.default_rng(0).integers(len(truth), size=(RESAMPLES, len(truth)))
    low, high = np.quantile([measure.score(truth[sample], predicted[sample]) for sample in samples], [0.025, 0.975])
    cell = blend["runs"][0][measure.decision]["cell"]
    return Official(name, cell, len(truth), float(measure.score(truth, predicted)), float(low), float(high))
