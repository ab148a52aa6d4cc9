"""F1, with the likelier class or with a threshold tuned on dev."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Labels = NDArray[np.int64]
Probabilities = NDArray[Any]  # a row per sentence, a column per class

MEASURES = ("f1", "tuned_f1")


def f1_per_class(truth: Labels, predicted: Labels, classes: int) -> NDArray[np.float64]:
    hits = np.bincount(truth[truth == predicted], minlength=classes)
    claims = np.bincount(truth, minlength=classes) + np.bincount(predicted, minlength=classes)
    return 2 * hits / np.maximum(claims, 1)


def f1(truth: Labels, predicted: Labels, classes: int, positive: int | None) -> float:
    """The F1 of the positive class, or the macro F1 if there is none."""
    scores = f1_per_class(truth, predicted, classes)
    return float(scores.mean() if positive is None else scores[positive])


def best_threshold(is_positive: NDArray[np.bool_], probability: Probabilities) -> float:
    """The threshold with the best F1, halfway between the two probabilities that it separates."""
    order = np.argsort(-probability, kind="stable")
    ranked = probability[order].astype(np.float64)
    scores = 2 * np.cumsum(is_positive[order]) / (np.arange(1, len(ranked) + 1) + is_positive.sum())
    following = np.append(ranked[1:], -1e-9)
    cut = np.argmax(np.where(ranked > following, scores, -1))  # no threshold separates equal values
    return float((ranked[cut] + following[cut]) / 2)


@dataclass(frozen=True)
class Rule:
    """How probabilities become labels: by the positive class's threshold, or else the likeliest class."""

    positive: int | None
    threshold: float | None = None

    @classmethod
    def fit(cls, measure: str, truth: Labels, probabilities: Probabilities, positive: int | None) -> "Rule":
        if measure == "f1" or positive is None:
            return cls(positive)
        return cls(positive, best_threshold(truth == positive, probabilities[:, positive]))

    def decide(self, probabilities: Probabilities) -> Labels:
        if self.positive is None or self.threshold is None:
            return probabilities.argmax(axis=1)
        above = probabilities[:, self.positive].astype(np.float64) >= self.threshold
        return np.where(above, self.positive, 1 - self.positive)

    def score(self, truth: Labels, probabilities: Probabilities) -> float:
        return f1(truth, self.decide(probabilities), probabilities.shape[1], self.positive)


def record(
    measure: str, rule: Rule, dev_f1: float, truth: Labels, probabilities: Probabilities, **choices: Any
) -> dict[str, Any]:
    """What a cell stores of one run under one measure. `truth` and `probabilities` are the test fold's."""
    predicted = rule.decide(probabilities)
    return {
        f"dev_{measure}": dev_f1,
        f"test_{measure}": rule.score(truth, probabilities),
        measure: {
            **choices,
            "threshold": rule.threshold,
            "test_f1_per_class": f1_per_class(truth, predicted, probabilities.shape[1]).tolist(),
            "test_predictions": " ".join(map(str, predicted)),
        },
    }
