"""Linear maps of vectors: from one space into another, and down to the width at which they work best."""

import logging
from typing import Any

import numpy as np
from numpy.typing import NDArray

from domainvec.read.vectors.space import Fit, Matrix, Space

log = logging.getLogger(__name__)

Array = NDArray[Any]

SGD_STEPS, SGD_BATCH, SGD_MOMENTUM = 20_000, 128, 0.98

ROWS_AT_ONCE = 10_000


def lstsq(source: Array, target: Array, seed: int = 0) -> Array:
    """Equation 3, solved exactly."""
    return np.linalg.lstsq(source, target)[0]


def sgd(source: Array, target: Array, seed: int = 0) -> Array:
    """Equation 3 by stochastic gradient descent, as in the paper, with momentum and a falling rate."""
    random = np.random.default_rng(seed)
    # The largest curvature bounds the rate, whatever the scale of the vectors.
    rate = 0.5 * len(source) / np.linalg.eigvalsh(source.T @ source)[-1]
    matrix = np.zeros((source.shape[1], target.shape[1]))
    velocity = np.zeros_like(matrix)
    for step in range(SGD_STEPS):
        batch = random.integers(len(source), size=SGD_BATCH)
        gradient = source[batch].T @ (source[batch] @ matrix - target[batch]) / SGD_BATCH
        velocity = SGD_MOMENTUM * velocity + gradient
        matrix -= rate * (1 - step / SGD_STEPS) ** 3 * velocity
    return matrix


def procrustes(source: Array, target: Array, seed: int = 0) -> Array:
    """Equation 3 with W held to a rotation: orthonormal rows or columns, whichever are fewer."""
    left, _, right = np.linalg.svd(source.T @ target, full_matrices=False)
    return left @ right


SOLVERS = {"lstsq": lstsq, "sgd": sgd, "procrustes": procrustes}


def shared_rows(first: Space, second: Space) -> tuple[Array, Array]:
    """The rows of the words that both know, in the order of `first`."""
    words = [word for word in first.words if word in second]
    log.info(f"Fitting on {len(words):,} shared words")
    return first.rows(words).astype(np.float64), second.rows(words).astype(np.float64)


def align(source: Space, target: Space, method: str = "lstsq", seed: int = 0) -> Fit:
    """The map that carries `source` into the space of `target`."""
    target_rows, source_rows = shared_rows(target, source)
    return {"matrix": SOLVERS[method](source_rows, target_rows, seed)}


def scale_at(dim: int) -> float:
    """The root mean square of the entries: 0.3 at dim 100 and 0.2 at dim 300, about as word2vec leaves them."""
    return 0.3 * (100 / dim) ** 0.37


def reduction(rows: Matrix, counts: NDArray[np.int64], dim: int) -> Fit:
    """Centre, keep `dim` principal components, and scale. Words weigh by the square root of their count.

    Vectors with fewer than `dim` dimensions are filled up with zeros.
    """
    weights = np.sqrt(counts) / np.sqrt(counts).sum()
    mean, covariance = weights.astype(np.float32) @ rows, np.zeros((rows.shape[1], rows.shape[1]))
    for start in range(0, len(rows), ROWS_AT_ONCE):
        centred = (rows[start : start + ROWS_AT_ONCE] - mean).astype(np.float64)
        covariance += centred.T @ (centred * weights[start : start + ROWS_AT_ONCE, None])
    variances, components = (array[..., ::-1][..., :dim] for array in np.linalg.eigh(covariance))
    matrix = np.pad(components, ((0, 0), (0, dim - len(variances))))
    matrix *= scale_at(dim) / np.sqrt(max(variances.sum(), 1e-12) / dim)
    return {"matrix": matrix.astype(np.float32), "shift": (-mean @ matrix).astype(np.float32)}
