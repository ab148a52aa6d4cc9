"""The layers that a server runs in NumPy: a linear head, and Kim's CNN, forward only."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from domainvec.core.arrays import Arrays, Batch, Matrix, Memo, Numbers

WIDTHS = (3, 4, 5)
FILTERS = 100
WINDOWS_AT_ONCE = 1000  # their scores stay in the processor's cache
WORDS_AT_ONCE = 512
MEMO_BYTES = 64_000_000  # the projections of about 13,000 words

Weights = Mapping[str, Matrix]  # filters, bias, output.weight, output.bias


class Head(NamedTuple):
    coefficients: Matrix  # a row per feature, a column per class
    intercepts: Matrix

    @classmethod
    def of(cls, arrays: Arrays) -> "Head":
        return cls(arrays["coefficients"], arrays["intercepts"])

    def __call__(self, features: Any) -> Matrix:
        """Give the logits of a matrix of features, dense or sparse."""
        return features @ self.coefficients + self.intercepts


class Sparse(NamedTuple):
    """Features in compressed rows, since a server has no SciPy."""

    values: Matrix
    columns: NDArray[np.int64]
    starts: NDArray[np.int64]  # where each row starts, and then where the last one ends
    width: int

    def __matmul__(self, matrix: Matrix) -> Matrix:
        result = np.empty((len(self.starts) - 1, matrix.shape[1]), np.float32)
        for row, (start, stop) in zip(result, pairwise(self.starts.tolist()), strict=True):
            np.dot(self.values[start:stop], matrix.take(self.columns[start:stop], axis=0), out=row)
        return result


def output(weights: Weights) -> Head:
    return Head(weights["output.weight"].T, weights["output.bias"])


def _best_windows(projected: Matrix, ids: Numbers) -> Iterator[Matrix]:
    """Give the best window's score for each sentence and filter, one width after another.

    `ids` has a column per sentence. `projected` has a row per word and tap, and then rows of zeros.
    """
    blanks, tap = max(WIDTHS) - 1, 0
    padded = np.full((len(ids) + 2 * blanks, ids.shape[1]), -1)
    padded[blanks:-blanks] = ids
    padded *= sum(WIDTHS)
    for width in WIDTHS:
        best, end = np.full((ids.shape[1], FILTERS), -np.inf, np.float32), blanks + len(ids)
        for start in range(blanks + 1 - width, end, WINDOWS_AT_ONCE):  # each window overlaps the sentence
            stop = min(start + WINDOWS_AT_ONCE, end)
            scores = projected.take(padded[start:stop] + tap, axis=0)
            for k in range(1, width):
                scores += projected.take(padded[start + k : stop + k] + (tap + k), axis=0)
            np.maximum(best, scores.max(axis=0), out=best)
        yield best
        tap += width


class Forward:
    """A trained CNN in NumPy alone. `table` gives the vectors of words.

    A *tap* is one position in a filter. The vectors are static, so a word is projected once onto each tap, and a
    window's score is a sum of projections.
    """

    def __init__(self, weights: Weights, table: Callable[[Sequence[str]], Matrix]) -> None:
        self.weights, self.table, self._memo = weights, table, Memo[bytes](MEMO_BYTES)

    def _project(self, words: Sequence[str]) -> Iterator[bytes]:
        filters = self.weights["filters"]
        for start in range(0, len(words), WORDS_AT_ONCE):
            yield from map(np.ndarray.tobytes, self.table(words[start : start + WORDS_AT_ONCE]) @ filters.T)

    def logits(self, words: Sequence[str], batch: Batch) -> Matrix:
        """The batch's ids are places in `words`."""
        rows = b"".join([*self._memo(words, self._project), bytes(4 * sum(WIDTHS) * FILTERS)])
        projected = np.frombuffer(rows, np.float32).reshape(-1, FILTERS)
        pooled = np.empty((len(batch.lengths), len(WIDTHS) * FILTERS), np.float32)
        for which, ids in batch.blocks(WINDOWS_AT_ONCE):
            pooled[which] = np.concatenate([*_best_windows(projected, ids)], axis=1)
        pooled += self.weights["bias"]
        return output(self.weights)(np.maximum(pooled, 0, out=pooled))
