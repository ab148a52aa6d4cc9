"""Three rivals that need only the paper's two spaces: REVERSE, which is its footnote, and two projections of CONCAT."""

from collections.abc import Mapping

import numpy as np

from domainvec.paper.equations import SOLVERS, interpolate, shared_rows
from domainvec.paper.method import DIM, LAMBDA, Alias, Map, Method, Parts, Settings
from domainvec.paper.methods import build_concat, known_words, solver, vocabulary
from domainvec.read.space import Fit, Space


def fit_reverse(spaces: Mapping[str, Space], settings: Settings) -> Fit:
    domain, general = shared_rows(spaces["domain"], spaces["general"])
    return {"matrix": SOLVERS[settings["method"]](domain, general, settings["seed"])}


def build_reverse(parts: Parts, words: list[str]) -> Space:
    """Equation 4 with the two spaces swapped. λ still weighs the general vectors."""
    domain, general = parts.spaces["domain"], parts.spaces["general"]
    return interpolate(general, domain, parts.fit["matrix"], 1 - parts.point[LAMBDA], known_words(parts, words))


def fit_svd(spaces: Mapping[str, Space], _: Settings) -> Fit:
    """The principal components."""
    both = np.hstack(shared_rows(spaces["domain"], spaces["general"]))
    components = np.linalg.eigh(np.cov(both, rowvar=False))[1][:, ::-1][:, : spaces["domain"].dim]
    return {"mean": both.mean(axis=0), "matrix": components}


def project(parts: Parts, words: list[str]) -> Space:
    both = build_concat(parts, words)
    return Space(both.words, (both.matrix - parts.fit["mean"]) @ parts.fit["matrix"])


def fit_cca(spaces: Mapping[str, Space], _: Settings) -> Fit:
    """The mean of a word's two canonical projections (Sarma et al., ACL 2018), at the domain vectors' scale.

    scikit-learn's CCA iterates once per component, which is far slower than this closed form.
    """
    from scipy.linalg import cholesky, inv

    both, dim = np.hstack(shared_rows(spaces["domain"], spaces["general"])), spaces["domain"].dim
    covariance = np.cov(both, rowvar=False)
    covariance += 1e-6 * np.diag(np.diag(covariance))
    first, second = (inv(cholesky(c)) for c in (covariance[:dim, :dim], covariance[dim:, dim:]))
    left, _singular, right = np.linalg.svd(first.T @ covariance[:dim, dim:] @ second, full_matrices=False)
    matrix = np.vstack([first @ left, second @ right.T]) / 2
    return {"mean": both.mean(axis=0), "matrix": matrix * np.sqrt(np.diag(covariance)[:dim].mean())}


METHODS = {
    "reverse": Method(
        "REVERSE",
        "is INTERPOL in the general space",
        axes=(DIM, LAMBDA),
        settings=vocabulary,
        alias=Alias(LAMBDA, 1, "general"),
        spaces=("domain", "general"),
        map=Map("reverse", fit_reverse, solver),
        build=build_reverse,
    ),
    "svd": Method(
        "SVD",
        "is CONCAT, reduced to its principal components",
        spaces=("domain", "general"),
        map=Map("svd", fit_svd),
        build=project,
    ),
    "cca": Method(
        "CCA",
        "keeps what a word's domain and general vectors have in common",
        spaces=("domain", "general"),
        map=Map("cca", fit_cca),
        build=project,
    ),
}
