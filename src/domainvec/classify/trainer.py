"""What the members of the blend are fitted with."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from domainvec.classify.logistic import heads
from domainvec.core.arrays import Arrays, Matrix
from domainvec.core.decision import Labels, to_logits
from domainvec.core.embedding import Sentences
from domainvec.core.head import Head, Sparse
from domainvec.paper.cnn_training import BATCH, fit

# The blend's CNN trains for so many epochs and one more for each class, up to the most, but for at least the updates.
EPOCHS, MOST_EPOCHS, UPDATES = 12, 24, 250
UNAVERAGED = 0.45  # the first share of the epochs. Its weights are the mean of those after each later one.


def class_shares(labels: Labels, classes: int, weights: NDArray[np.float64]) -> NDArray[np.float64]:
    """Each class's share of the texts, with half a text added to each so that none is 0."""
    if labels.ndim == 2:
        return (weights @ labels + 0.5) / (weights.sum() + 1)
    return (np.bincount(labels, weights, classes) + 0.5) / (weights.sum() + classes / 2)


@dataclass(frozen=True)
class LabelTrainer:
    labels: Labels
    classes: int
    sources: NDArray[np.int64]
    weights: NDArray[np.float64]
    seed: Sequence[int]
    epochs: int | None = None

    @property
    def multilabel(self) -> bool:
        return self.labels.ndim == 2

    def linear(self, features: Matrix | Sparse, c: float) -> Head:
        return next(heads(features, self.labels, self.classes, [c], self.weights))

    def cnn(self, table: Matrix, sentences: Sentences) -> Arrays:
        seed, count = self.seed, len(self.labels)
        # An epoch shows each text about as often as its weight says: with equal weights, once.
        steps = (np.arange(count) + np.random.default_rng(seed).uniform(0.01, 0.99)) * self.weights.mean()
        shown = np.searchsorted(np.cumsum(self.weights), steps)
        usual = max(min(EPOCHS + self.classes, MOST_EPOCHS), math.ceil(UPDATES / math.ceil(count / BATCH)))
        epochs, mean = self.epochs or usual, dict[str, NDArray[Any]]()

        def average(epoch: int, weights: Arrays) -> None:
            if (number := epoch - int(UNAVERAGED * epochs)) > 0:
                for name, new in weights.items():
                    mean[name] = mean[name] + (new - mean[name]) / number if name in mean else new

        fit(table, sentences, shown, self.labels[shown], self.classes, epochs, seed, average)
        sizes = to_logits(class_shares(self.labels, self.classes, self.weights), self.multilabel)
        return {**mean, "output.bias": mean["output.bias"] - sizes.astype(np.float32)}
