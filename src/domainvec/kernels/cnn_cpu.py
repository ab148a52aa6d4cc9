"""The CNN on the CPU without torch: its probabilities, its gradients, and Adam's steps.

On so small a model, autograd and torch's optimiser cost more than the arithmetic. `KimCNN` is the oracle.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from domainvec.core.arrays import Matrix
from domainvec.core.batch import Batch
from domainvec.core.cnn_forward import Weights, output
from domainvec.core.decision import Labels, Probabilities, to_probabilities
from domainvec.core.embedding import Sentences
from domainvec.kernels.cnn_kernels import Pooled
from domainvec.kernels.compiled import compiled
from domainvec.kernels.simd import aligned_zeros

LEARNING_RATE = 1e-3
DECAYS, EPSILON = (0.9, 0.999), 1e-8  # torch's defaults
NEGLIGIBLE = 1e-30  # a mean that decays further would become subnormal, which is slow
NUMBERS_AT_ONCE = 1_000_000  # tokens and pooled scores in one batch of `probabilities`


class Step(NamedTuple):
    batch: Batch
    labels: Labels  # a class for each sentence, or a row of 0 and 1
    dropout: Matrix  # a factor on each pooled score


def _activate(logits: Matrix, multilabel: bool) -> Probabilities:
    """Unlike the sigmoid of `to_probabilities`, this one keeps the digits of a tiny probability."""
    return np.exp(-np.logaddexp(0, -logits)) if multilabel else to_probabilities(logits, multilabel=False)


def probabilities(
    weights: Weights, table: Matrix, sentences: Sentences, which: NDArray[np.intp], multilabel: bool = False
) -> Probabilities:
    """Give the network's probabilities for the sentences `which`, without dropout."""
    result = np.empty((len(which), len(weights["output.bias"])), np.float32)
    groups = np.cumsum([len(sentences.ids[at]) + len(weights["bias"]) for at in which]) // NUMBERS_AT_ONCE
    for group in np.unique(groups):
        scores = Pooled(table, weights["filters"], sentences.batch(which[groups == group])).scores
        logits = output(weights)(np.maximum(scores + weights["bias"], 0))
        result[groups == group] = _activate(logits, multilabel)
    return result


@compiled(fastmath=True)
def _adam(
    weights: Matrix, gradient: Matrix, means: Matrix, squares: Matrix, rate: np.float32, epsilon: np.float32
) -> None:
    first, second = np.float32(1 - DECAYS[0]), np.float32(1 - DECAYS[1])
    for i in range(weights.shape[0]):
        for j in range(weights.shape[1]):
            mean = means[i, j] + first * (gradient[i, j] - means[i, j])
            square = squares[i, j] + second * (gradient[i, j] * gradient[i, j] - squares[i, j])
            means[i, j] = mean if abs(mean) > np.float32(NEGLIGIBLE) else np.float32(0)
            squares[i, j] = square
            weights[i, j] -= rate * mean / (np.sqrt(square) + epsilon)


class Descent:
    """Adam on the CNN. It changes `weights` in place."""

    def __init__(self, table: Matrix, weights: Weights) -> None:
        self.table, self.weights, self.steps = aligned_zeros(*table.shape), weights, 0
        self.table[:, : table.shape[1]] = table
        self.moments = {name: np.zeros((2, *np.atleast_2d(value).shape), np.float32) for name, value in weights.items()}
        self.of_filters = aligned_zeros(*weights["filters"].shape)

    def gradients(self, step: Step) -> Weights:
        """Give the gradients of the mean cross-entropy, which is binary for a matrix of labels.

        The filters' gradient is padded to whole lanes.
        """
        pooled = Pooled(self.table, self.weights["filters"], step.batch)
        hidden = np.maximum(pooled.scores + self.weights["bias"], 0) * step.dropout
        errors = _activate(output(self.weights)(hidden), step.labels.ndim == 2)
        if step.labels.ndim == 2:
            errors -= step.labels
        else:
            errors[np.arange(len(errors)), step.labels] -= 1
        errors /= step.labels.size
        upstream = errors @ self.weights["output.weight"] * step.dropout * np.sign(hidden)  # the sign is ReLU's slope
        pooled.gradient(upstream, self.of_filters)
        return {
            "filters": self.of_filters,
            "bias": upstream.sum(axis=0),
            "output.weight": errors.T @ hidden,
            "output.bias": errors.sum(axis=0),
        }

    def take(self, step: Step) -> None:
        self.steps += 1
        # Adam's two bias corrections, folded into the rate and ε.
        correction = math.sqrt(1 - DECAYS[1] ** self.steps)
        rate, epsilon = LEARNING_RATE * correction / (1 - DECAYS[0] ** self.steps), EPSILON * correction
        for name, gradient in self.gradients(step).items():
            _adam(
                *np.atleast_2d(self.weights[name], gradient), *self.moments[name], np.float32(rate), np.float32(epsilon)
            )
