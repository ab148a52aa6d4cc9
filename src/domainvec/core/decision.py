"""From the members' logits to the blend's probabilities, and from those to labels."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, TypedDict

import numpy as np
from numpy.typing import NDArray

from domainvec.core.arrays import Matrix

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


def label_probabilities(probabilities: Probabilities, labels: Labels) -> NDArray[Any]:
    """Give the probability of each text's label.

    With several labels, the least sure one counts. With none, it is the chance that the likeliest one is absent.
    """
    if labels.ndim == 1:
        return probabilities[np.arange(len(labels)), labels]
    least = np.where(labels == 1, probabilities, 1).min(axis=1)
    return np.where(labels.any(axis=1), least, 1 - probabilities.max(axis=1))


@dataclass(frozen=True)
class Decision:
    """The rule that picks labels. It takes the likeliest class, unless one of the last three fields is set."""

    positive: int | None = None
    threshold: float | None = None  # of the positive class, where there are two
    weights: list[float] | None = None  # a factor on each class's probability
    thresholds: list[float] | None = None  # of each label, where a sentence can have several

    def reordered(self, order: list[int]) -> "Decision":
        """Give the same rule for the classes in another order."""
        return replace(
            self,
            positive=None if self.positive is None else order.index(self.positive),
            weights=self.weights and [self.weights[at] for at in order],
            thresholds=self.thresholds and [self.thresholds[at] for at in order],
        )

    def labels(self, probabilities: Probabilities) -> Labels:
        if self.thresholds is not None:
            return (probabilities >= np.array(self.thresholds)).astype(np.int64)
        if self.positive is not None and self.threshold is not None:
            above = probabilities[:, self.positive].astype(np.float64) >= self.threshold
            return np.where(above, self.positive, 1 - self.positive)
        return (probabilities if self.weights is None else probabilities * self.weights).argmax(axis=1)

    def shifts(self, classes: int) -> NDArray[np.float64]:
        """Give the rule as numbers to add to the logits. The largest wins, or with several labels each from 0 on."""
        if self.thresholds is not None:
            return -to_logits(np.array(self.thresholds), multilabel=True)
        if self.positive is not None and self.threshold is not None:
            return -to_logits(np.array(self.threshold), multilabel=True) * (np.arange(classes) == self.positive)
        return np.log(self.weights or np.ones(classes))

    def margins(self, logits: NDArray[Any]) -> NDArray[Any]:
        """Measure how far each text's logits are from giving another answer."""
        shifted = logits + self.shifts(logits.shape[1])
        if self.thresholds is not None:
            return np.abs(shifted).min(axis=1)
        return np.diff(np.partition(shifted, -2, axis=1)[:, -2:])[:, 0]


class Calibration(TypedDict):
    scale: float  # a factor on the members' mean logits
    offsets: list[float]  # added then, for the size of each class


class Mix(TypedDict):
    shares: dict[str, float]  # by member; they add up to 1
    calibration: Calibration
    decision: dict[str, Any]


def mixed_logits(mix: Mix, logits: Mapping[str, Matrix], multilabel: bool) -> NDArray[Any]:
    shares, calibration = mix["shares"].items(), mix["calibration"]
    return (
        calibration["scale"] * np.asarray(sum(share * logits[name] for name, share in shares)) + calibration["offsets"]
    )


def mixed(mix: Mix, logits: Mapping[str, Matrix], multilabel: bool) -> Probabilities:
    return to_probabilities(mixed_logits(mix, logits, multilabel), multilabel).astype(np.float32)
