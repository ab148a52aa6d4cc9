"""The linear layer that ends every member, in training and in serving."""

from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from domainvec.core.arrays import Arrays, Matrix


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
