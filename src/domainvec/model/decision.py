"""From a model's outputs to probabilities, and from those to labels."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Labels = NDArray[np.int64]
Probabilities = NDArray[Any]  # a row per sentence, a column per class


def to_probabilities(logits: NDArray[Any], multilabel: bool) -> Probabilities:
    if multilabel:
        return (1 + np.tanh(logits / 2)) / 2
    powers = np.exp(logits - logits.max(axis=1, keepdims=True))
    return powers / powers.sum(axis=1, keepdims=True)


def to_logits(probabilities: Probabilities, multilabel: bool) -> NDArray[Any]:
    """Undo `to_probabilities`, down to a probability of 1e-7."""
    logits = np.log(np.maximum(probabilities, 1e-7))
    return logits - np.log(np.maximum(1 - probabilities, 1e-7)) if multilabel else logits


@dataclass(frozen=True)
class Decision:
    """The likeliest class, unless one of the last three fields says otherwise."""

    positive: int | None = None
    threshold: float | None = None  # of the positive class, where there are two
    weights: list[float] | None = None  # a factor on each class's probability
    thresholds: list[float] | None = None  # of each label, where a sentence can have several

    def labels(self, probabilities: Probabilities) -> Labels:
        if self.thresholds is not None:
            return (probabilities >= np.array(self.thresholds)).astype(np.int64)
        if self.positive is not None and self.threshold is not None:
            above = probabilities[:, self.positive].astype(np.float64) >= self.threshold
            return np.where(above, self.positive, 1 - self.positive)
        return (probabilities if self.weights is None else probabilities * self.weights).argmax(axis=1)
