"""What is measured of any classifier: its score, how sure it is, and its CPU time."""

import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import f1_score, roc_auc_score

from benchmarks.case import Line, Task

AVERAGES = {"accuracy": "micro", "macro F1": "macro", "weighted F1": "weighted"}
BINS, RESAMPLES, SURE = 10, 200, 0.8


def timed(action: Callable[[], Any]) -> tuple[Any, float]:
    """The result, and its CPU time, which other work on the machine disturbs least."""
    start = time.process_time()
    result = action()
    return result, time.process_time() - start


def in_turns(sides: Mapping[str, Callable[[], Callable[[], object]]], rounds: int = 3) -> dict[str, float]:
    """The median CPU time of the work that each side prepares. They take turns, so that a drift touches them all."""
    times = [{name: timed(prepare())[1] for name, prepare in sides.items()} for _ in range(rounds)]
    return {name: float(np.median([one[name] for one in times])) for name in sides}


def _score(measure: str, truth: NDArray[Any], said: NDArray[Any]) -> float:
    if measure.startswith("F1 of "):
        positive = measure.removeprefix("F1 of ")
        return float(f1_score(truth == positive, said == positive))
    return float(f1_score(truth, said, average=AVERAGES[measure]))


def _sure(model: Any, texts: Sequence[str], said: NDArray[Any]) -> NDArray[Any]:
    """The probability of each predicted label, which need not be the likeliest."""
    return model.predict_proba(texts)[np.arange(len(said)), np.searchsorted(model.classes_, said)]


def calibration_error(sure: NDArray[Any], is_right: NDArray[np.bool_]) -> float:
    """How far the probability is from the share that is right, in ten bins of equal width."""
    bins = np.minimum(sure * BINS, BINS - 1).astype(int)
    return float(np.abs(np.bincount(bins, sure - is_right)).sum() / len(sure))


def scored(name: str, model: Any, seconds: float, task: Task) -> Line:
    """`margin` is half the score's 95% interval, from a bootstrap of the test texts."""
    texts, truth = list(task.test.texts), task.test.labels
    said = np.asarray(model.predict(texts)).astype(str)
    samples = np.random.default_rng(0).integers(len(truth), size=(RESAMPLES, len(truth)))
    line = {
        "model": name,
        "score": _score(task.measure, truth, said),
        "margin": 1.96 * np.std([_score(task.measure, truth[sample], said[sample]) for sample in samples]),
        "macro_f1": _score("macro F1", truth, said),
        "seconds": round(seconds, 1),
    }
    if not hasattr(model, "predict_proba"):
        return line
    known = _sure(model, texts, said)
    line["calibration_error"] = calibration_error(known, said == truth)
    if strange := list(task.strange):
        unknown = _sure(model, strange, model.predict(strange))
        line["auroc"] = roc_auc_score(np.repeat([True, False], [len(known), len(unknown)]), [*known, *unknown])
        line["sure_of_known"] = np.mean(known >= SURE)
        line["sure_of_strange"] = np.mean(unknown >= SURE)
    return line
