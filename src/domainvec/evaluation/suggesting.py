"""Choose the texts that are most worth labelling next."""

import warnings
from collections.abc import Callable, Sequence

import numpy as np
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning

from domainvec.data.text.near_copies import near_copies
from domainvec.errors import InputError
from domainvec.model.arrays import Matrix, unit
from domainvec.model.classifier import Model
from domainvec.model.texts import fingerprints
from domainvec.vectors.fitted import FittedVectors

UNSURE, MOST_UNSURE = 8, 32  # candidates for each text that is chosen: half the number of classes, within these
CLUSTERED = 20_000  # texts at most, or as many as those candidates


def _candidates(texts: Sequence[str], labelled: Sequence[str], model: Model | None) -> list[int]:
    """The first of each cluster of near copies that is not blank and has no label."""
    both = [*texts, *labelled]
    copies, known = near_copies(both), np.isin(fingerprints(both), fingerprints(labelled))
    if model and (learned := model.has_learned(texts)) is not None:
        known[: len(texts)] |= learned
    taken = set(copies[known].tolist())
    return [at for at, text in enumerate(texts) if copies[at] == at and at not in taken and text.strip()]


def _margins(model: Model, texts: Sequence[str]) -> Matrix:
    """Between the two likeliest classes, or with several labels to a text, to the nearest threshold."""
    probabilities = model.probabilities(texts)
    if model.multilabel:
        return np.abs(probabilities - model.decision.thresholds).min(axis=1)
    return np.diff(np.sort(probabilities, axis=1)[:, -2:])[:, 0]


def _spread(vectors: Matrix, count: int, seed: int) -> list[int]:
    """The row nearest each centre of k-means, the largest cluster first."""
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # of rows that are alike
        means = KMeans(count, random_state=seed).fit(vectors)
    chosen: list[int] = []
    for cluster in np.argsort(-np.bincount(means.labels_, minlength=count), kind="stable"):
        distances = np.linalg.norm(vectors - means.cluster_centers_[cluster], axis=1)
        distances[chosen] = np.inf
        chosen.append(int(distances.argmin()))
    return chosen


def suggest(
    texts: Sequence[str],
    count: int,
    fitted: Callable[[], FittedVectors],
    model: Model | None = None,
    labelled: Sequence[str] = (),
    seed: int = 0,
) -> list[int]:
    """Positions in `texts`, spread over their topics: of all of them, or of those that a model is least sure of."""
    if count < 1:
        raise InputError(f"The count is {count}. Ask for one text or more.")
    free = np.array(_candidates(texts, labelled, model), np.intp)
    if count > len(free):
        raise InputError(
            f"{count:,} texts are asked for, but only {len(free):,} of the {len(texts):,} have no label and are no "
            "near copy of another. Ask for fewer, or give more texts."
        )
    if model:
        each = min(max(len(model.classes_) // 2, UNSURE), MOST_UNSURE)
        free = free[np.argsort(_margins(model, [texts[at] for at in free]), kind="stable")[: each * count]]
    else:
        free = np.random.default_rng(seed).permutation(free)[: max(CLUSTERED, UNSURE * count)]
    vectors = fitted()
    rows = (vectors.pairs or vectors.encoder.transform)([texts[at] for at in free])
    return free[_spread(unit(rows), count, seed)].tolist()
