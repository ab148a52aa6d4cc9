"""Our three classifiers, as `TextClassifier` trains them, and what is measured of each."""

import time
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from benchmarks.pieces import Part
from domainvec import DomainVectors, TextClassifier
from domainvec.classify.blend import BlendSettings
from domainvec.classify.student import train_student
from domainvec.read.labels.prepare import task_from_lists

BINS = 10


class Trained(NamedTuple):
    model: Any
    seconds: float  # of CPU time, from fitted vectors


def blend(vectors: DomainVectors, train: Part) -> dict[str, Trained]:
    start = time.process_time()
    model = TextClassifier(vectors).fit(*train)
    return {"blend": Trained(model, time.process_time() - start)}


def student_and_cascade(vectors: DomainVectors, train: Part, unlabelled: Iterable[str]) -> dict[str, Trained]:
    """`fit` exports one of the two. Here one training serves both."""
    start = time.process_time()
    taught = train_student(
        vectors._fitted, task_from_lists(*train), BlendSettings(teacher=vectors._teacher()), unlabelled
    )
    student = Trained(taught.student().model(), time.process_time() - start)
    return {"student": student, "cascade": Trained(taught.cascade().model(), time.process_time() - start)}


def calibration_error(model: Any, test: Part) -> float:
    """How far the predicted label's probability is from the share that is right, in ten bins of equal width."""
    said = model.predict(test.texts)
    sure = model.predict_proba(test.texts)[np.arange(len(said)), np.searchsorted(model.classes_, said)]
    bins = np.minimum(sure * BINS, BINS - 1).astype(int)
    return float(np.abs(np.bincount(bins, sure - (said == test.labels))).sum() / len(said))
