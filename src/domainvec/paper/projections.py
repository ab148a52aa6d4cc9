"""Two rivals that project CONCAT onto as many dimensions as the domain space has."""

from collections.abc import Mapping

import numpy as np

from domainvec.paper.equations import shared_rows
from domainvec.paper.method import Map, Method, Parts, Settings
from domainvec.paper.methods import join
from domainvec.read.vectors.space import Fit, Space


def fit_svd(spaces: Mapping[str, Space], _: Settings) -> Fit:
    """The principal components."""
    both = np.hstack(shared_rows(spaces["domain"], spaces["general"]))
    components = np.linalg.eigh(np.cov(both, rowvar=False))[1][:, ::-1][:, : spaces["domain"].dim]
    return {"mean": both.mean(axis=0), "matrix": components}


def project(parts: Parts, words: list[str]) -> Space:
    both = join(parts, words)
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
