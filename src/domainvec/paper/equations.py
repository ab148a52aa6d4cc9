"""The paper's Equations 1 to 5, in its order. A word is a row, so the map W multiplies from the right."""

import logging
from typing import Any

import numpy as np
from numpy.typing import NDArray

from domainvec.core.arrays import Matrix
from domainvec.read.space import Fit, Space

log = logging.getLogger(__name__)

Array = NDArray[Any]

SGD_STEPS, SGD_BATCH, SGD_MOMENTUM = 20_000, 128, 0.98


def mix(domain: Matrix, general: Matrix, weight: float) -> Matrix:
    """Equation 1: smooth the domain vectors with the general ones, by the weight λ."""
    return (1 - weight) * domain + weight * general


def carry(general: Matrix, w: Matrix) -> Matrix:
    """Equation 2: W carries general vectors into the domain space."""
    return general @ w


def align(general: Space, domain: Space, method: str = "lstsq", seed: int = 0) -> Fit:
    """Equation 3: W brings each shared word's general vector as close as it can to its domain vector."""
    domain_rows, general_rows = shared_rows(domain, general)
    return {"matrix": SOLVERS[method](general_rows, domain_rows, seed)}


def interpolate(domain: Space, general: Space, w: Matrix, weight: float, words: list[str]) -> Space:
    """Equation 4, INTERPOL: (1 − λ) × domain + λ × general × W.

    A word that only one space knows takes that space's vector.
    """
    in_domain = np.array([word in domain for word in words], bool)
    in_general = np.array([word in general for word in words], bool)
    in_both = in_domain & in_general
    carried = carry(general.rows(word for word in words if word in general), w)

    result = np.empty((len(words), domain.dim), np.float32)
    result[in_general] = carried
    result[in_domain] = domain.rows(word for word in words if word in domain)
    carried_shared = carried[in_domain[in_general]]
    result[in_both] = mix(result[in_both], carried_shared, weight)
    return Space(words, result)


def concatenate(domain: Space, general: Space, words: list[str]) -> Space:
    """Equation 5, CONCAT: a word's two vectors end to end, for the words that have both."""
    words = [word for word in words if word in domain and word in general]
    return Space(words, np.hstack([domain.rows(words), general.rows(words)]))


# Three ways to solve Equation 3.


def shared_rows(first: Space, second: Space) -> tuple[Array, Array]:
    """The rows of the words that both know, in the order of `first`."""
    words = [word for word in first.words if word in second]
    log.info(f"Fitting on {len(words):,} shared words")
    return first.rows(words).astype(np.float64), second.rows(words).astype(np.float64)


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
