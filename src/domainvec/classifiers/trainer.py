"""What the members of the blend are fitted with."""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from domainvec.classifiers.cnn_training import BATCH, fit
from domainvec.classifiers.logistic import heads
from domainvec.model.arrays import Arrays, Matrix
from domainvec.model.decision import Labels, to_logits
from domainvec.model.embedding import Sentences
from domainvec.model.head import Head, Sparse

EPOCHS, UPDATES = 6, 250  # the blend's CNN trains for at least so many of each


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

    def linear(self, features: Matrix | Sparse, c: float) -> Head:
        return next(heads(features, self.labels, self.classes, [c], self.weights))

    def cnn(self, table: Matrix, sentences: Sentences) -> Arrays:
        seed, count = self.seed, len(self.labels)
        # An epoch shows each text about as often as its weight says: with equal weights, once.
        steps = (np.arange(count) + np.random.default_rng(seed).uniform(0.01, 0.99)) * self.weights.mean()
        shown = np.searchsorted(np.cumsum(self.weights), steps)
        epochs = self.epochs or max(EPOCHS, math.ceil(UPDATES / math.ceil(count / BATCH)))
        last: deque[Arrays] = deque(maxlen=1)
        fit(
            table, sentences, shown, self.labels[shown], self.classes, epochs, seed, lambda _, found: last.append(found)
        )
        sizes = to_logits(class_shares(self.labels, self.classes, self.weights), self.labels.ndim == 2)
        return {**last[0], "output.bias": last[0]["output.bias"] - sizes.astype(np.float32)}
