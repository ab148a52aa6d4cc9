"""Kim's CNN on the CPU: its kernels, and a training step on them.

A filter of width w sees every window that overlaps the sentence, with zeros beyond its ends. So a sentence
shorter than the filter has a score, and no score depends on the rest of the batch.

The filters are one matrix with a row per (tap, filter): the 3 taps of width 3 first, then those of 4 and 5.

The vectors are static, so each distinct word of a batch is projected once onto each tap, and a window's score is the
sum of its words' projections. That is done for one register of filters at a time: it stays in the processor's cache,
and memory follows the batch's vocabulary rather than its length.

On so small a model, autograd and torch's optimiser cost more than the arithmetic. `KimCNN` is the oracle.
"""

import functools
import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from domainvec.core import layers
from domainvec.core.arrays import Batch, Matrix
from domainvec.core.decision import Labels, Probabilities, to_probabilities
from domainvec.core.layers import FILTERS, WIDTHS, Weights, output
from domainvec.core.texts import Sentences
from domainvec.kernels import simd
from domainvec.kernels.compiled import compiled
from domainvec.kernels.simd import LANES, aligned_zeros, if_less, registers, row, splat, with_lane

Places = NDArray[np.int64]

BLANKS = max(WIDTHS) - 1
MAX_TILE = 8  # words that are projected together
SUMS = 7  # registers of a gradient's row that are summed together

# These are each filter's width, and the row of its first tap. Copies of the last filter fill the last register.
_FILTERS = [(width, sum(WIDTHS[:at]) * FILTERS + f) for at, width in enumerate(WIDTHS) for f in range(FILTERS)]
WIDTH_OF, FIRST_TAP = np.array(_FILTERS + _FILTERS[-1:] * (-len(_FILTERS) % LANES)).T.copy()

LEARNING_RATE = 1e-3
DECAYS, EPSILON = (0.9, 0.999), 1e-8  # torch's defaults
NEGLIGIBLE = 1e-30  # a mean that decays further would become subnormal, which is slow
NUMBERS_AT_ONCE = 1_000_000  # tokens and pooled scores in one batch of `probabilities`


@compiled(layers)
def _pack(ids: Places, lengths: Places, vocabulary: int) -> tuple[Places, Places, Places]:
    """Number the distinct words from 1, and write the sentences in those numbers with blanks (0) around each.

    Gives the id of each number, that stream, and where each sentence begins in it.
    """
    numbers, words = np.zeros(vocabulary, np.int32), np.zeros(min(vocabulary, len(ids)) + MAX_TILE, np.int64)
    stream, firsts = np.zeros(len(ids) + BLANKS * (len(lengths) + 1), np.int64), np.zeros(len(lengths), np.int64)
    done = count = 0
    for sentence in range(len(lengths)):
        firsts[sentence] = done + BLANKS * (sentence + 1)
        for at in range(lengths[sentence]):
            word = ids[done + at]
            if not numbers[word]:
                count += 1
                numbers[word], words[count] = count, word
            stream[firsts[sentence] + at] = numbers[word]
        done += lengths[sentence]
    return words[: count + MAX_TILE], stream, firsts  # with room for a last whole tile


@functools.cache
def _forward(width: int) -> Callable[..., None]:
    """Compile the pass for the registers whose widest filter has this width. A constant lets its loops unroll."""
    tile = min((simd.REGISTERS - width - 1) // width, MAX_TILE)
    cells, blocks = tile * width, np.flatnonzero(WIDTH_OF.reshape(-1, LANES).max(axis=1) == width)

    @compiled(simd, layers)
    def best_windows(
        table: Matrix,
        filters: Matrix,
        words: Places,
        stream: Places,
        firsts: Places,
        lengths: Places,
        best: Matrix,
        starts: Matrix,
        turned: Matrix,
        projected: Matrix,
    ) -> None:
        """Write each sentence's `best` score for each filter, and where that window `starts`.

        `turned` and `projected` are scratch.
        """
        sums, dim = registers(cells), filters.shape[1]
        for block in blocks:
            widths, rows = splat(0), FIRST_TAP[block * LANES :]
            for lane in range(LANES):
                widths = with_lane(widths, lane, WIDTH_OF[block * LANES + lane])
            for k in range(width):  # a lane for each filter; a narrower one gets zeros for the taps that it lacks
                for d in range(dim):
                    column = splat(0)
                    for lane in range(LANES):
                        column = with_lane(column, lane, filters[np.uintp(rows[lane] + k * FILTERS), d])
                    row(turned, d)[k] = if_less(splat(k), widths, column, splat(0))

            for first in range(1, len(words) - tile + 1, tile):  # projected = table[words] @ turned
                for cell in range(cells):
                    sums[cell] = splat(0)
                for d in range(dim):
                    for i in range(tile):
                        for k in range(width):
                            sums[i * width + k] += row(turned, d)[k] * table[np.uintp(words[first + i]), d]
                for i in range(tile):
                    for k in range(width):
                        row(projected, first + i)[k] = sums[i * width + k]

            for sentence in range(len(lengths)):
                top, where = splat(-np.inf), splat(0)
                for start in range(1 - width, lengths[sentence]):
                    score = splat(0)
                    for k in range(width):
                        score += row(projected, stream[np.uintp(firsts[sentence] + start + k)])[k]
                    score = if_less(splat(-start), widths, score, top)  # a narrower window ends before the sentence
                    top, where = if_less(top, score, score, top), if_less(top, score, splat(start), where)
                row(best, sentence)[block], row(starts, sentence)[block] = top, where

    return best_windows


@compiled(simd, layers)
def _gradient(
    table: Matrix, words: Places, stream: Places, firsts: Places, starts: Matrix, upstream: Matrix, result: Matrix
) -> None:
    """The max picked one window per sentence and filter, so only that window's vectors count."""
    sums, chunks = registers(SUMS), table.shape[1] // LANES
    weights, ids = np.zeros(len(firsts), np.float32), np.zeros(len(firsts), np.int64)
    for f in range(upstream.shape[1]):
        for k in range(WIDTH_OF[f]):
            count = 0
            for sentence in range(len(firsts)):
                number = stream[np.uintp(firsts[sentence] + int(starts[sentence, f]) + k)]
                ids[count], weights[count] = words[np.uintp(number)], upstream[sentence, f]
                if (number != 0) & (upstream[sentence, f] != 0):  # dropout and ReLU silence most
                    count += 1
            for d in range(0, chunks, SUMS):  # the last sums may repeat the last chunk
                for j in range(SUMS):
                    sums[j] = splat(0)
                for i in range(count):
                    for j in range(SUMS):
                        sums[j] += row(table, ids[i])[min(d + j, chunks - 1)] * weights[i]
                for j in range(SUMS):
                    row(result, FIRST_TAP[f] + k * FILTERS)[min(d + j, chunks - 1)] = sums[j]


class Pooled:
    """`scores` has, for each sentence of the batch and each filter, the score of the best window."""

    def __init__(self, table: Matrix, filters: Matrix, batch: Batch) -> None:
        self.table, self.packed = table, _pack(batch.ids, batch.lengths, len(table))
        best, self.starts = (aligned_zeros(len(batch.lengths), len(WIDTH_OF)) for _ in range(2))
        scratch = [aligned_zeros(rows, max(WIDTHS) * LANES) for rows in (filters.shape[1], len(self.packed[0]))]
        for width in WIDTHS:
            _forward(width)(table, filters, *self.packed, batch.lengths, best, self.starts, *scratch)
        self.scores: Matrix = best[:, : len(WIDTHS) * FILTERS]

    def gradient(self, upstream: Matrix, result: Matrix) -> None:
        """From the gradient of the scores, write that of the filters. It and the table must be `aligned_zeros`."""
        _gradient(self.table, *self.packed, self.starts, upstream, result)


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
