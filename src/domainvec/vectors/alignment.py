"""Linear maps between the two spaces, fitted on the words that both know. Vectors are rows, so a map is `x @ W`."""

import logging
from collections.abc import Callable
from typing import Any

import numpy as np
import scipy.linalg
from numpy.typing import NDArray

from domainvec.vectors.space import Fit, Space, shared_words

log = logging.getLogger(__name__)

Array = NDArray[Any]

SGD_STEPS, SGD_BATCH, SGD_MOMENTUM = 20_000, 128, 0.98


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
Solver = Callable[[Array, Array], Array]


def _svd(domain: Array, general: Array, solve: Solver) -> Fit:
    """The principal components of CONCAT, as many as the domain space has dimensions."""
    both = np.hstack([domain, general])
    components = np.linalg.eigh(np.cov(both, rowvar=False))[1][:, ::-1][:, : domain.shape[1]]
    return {"mean": both.mean(axis=0), "matrix": components}


def _cca(domain: Array, general: Array, solve: Solver) -> Fit:
    """The mean of a word's two canonical projections (Sarma et al., ACL 2018), at the domain vectors' scale.

    scikit-learn's CCA iterates once per component, which is far slower than this closed form.
    """
    both, dim = np.hstack([domain, general]), domain.shape[1]
    covariance = np.cov(both, rowvar=False)
    covariance += 1e-6 * np.diag(np.diag(covariance))
    first, second = (
        scipy.linalg.inv(scipy.linalg.cholesky(c)) for c in (covariance[:dim, :dim], covariance[dim:, dim:])
    )
    left, _, right = np.linalg.svd(first.T @ covariance[:dim, dim:] @ second, full_matrices=False)
    matrix = np.vstack([first @ left, second @ right.T]) / 2
    return {"mean": both.mean(axis=0), "matrix": matrix * np.sqrt(np.diag(covariance)[:dim].mean())}


FITS: dict[str, Callable[[Array, Array, Solver], Fit]] = {
    "forward": lambda domain, general, solve: {"matrix": solve(general, domain)},
    "reverse": lambda domain, general, solve: {"matrix": solve(domain, general)},
    "svd": _svd,
    "cca": _cca,
}


def align(domain: Space, general: Space, fit: str = "forward", method: str = "lstsq", seed: int = 0) -> Fit:
    """Fit one of `FITS`. "forward" is the paper's W, which carries general vectors into the domain space."""
    words = shared_words(domain, general)
    log.info(f"Fitting {fit} on {len(words):,} shared words")
    rows = (space.rows(words).astype(np.float64) for space in (domain, general))
    fitted = FITS[fit](next(rows), next(rows), lambda source, target: SOLVERS[method](source, target, seed))
    return {name: array.astype(np.float32) for name, array in fitted.items()}
