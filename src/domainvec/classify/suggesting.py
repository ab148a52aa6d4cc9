"""Choose the texts that are most worth labelling next."""

import warnings
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning

from domainvec.core.arrays import Matrix, unit
from domainvec.core.decision import to_logits, to_probabilities
from domainvec.core.texts import fingerprints
from domainvec.encode.fitted import FittedVectors
from domainvec.errors import InputError
from domainvec.read.text.copies import near_copies
from domainvec.serve.classifier import Classifier, Predictions

UNSURE, MOST_UNSURE = 8, 32  # candidates for each text that is chosen: half the number of classes, within these
ONE_STRANGE_IN = 5  # one text in so many is chosen as strange, so that a new class shows up
CLUSTERED = 20_000  # without a model, k-means gets so many texts, or more if the count needs it


def _candidates(texts: Sequence[str], labelled: Sequence[str], model: Classifier | None) -> list[int]:
    """Keep the first text of each cluster of near copies that is not blank and has no label."""
    both = [*texts, *labelled]
    copies, known = near_copies(both), np.isin(fingerprints(both), fingerprints(labelled))
    if model and (learned := model.has_learned(texts)) is not None:
        known[: len(texts)] |= learned
    taken = set(copies[known].tolist())
    return [at for at, text in enumerate(texts) if copies[at] == at and at not in taken and text.strip()]


def _margins(model: Classifier, found: Predictions) -> Matrix:
    """A margin is the gap between the two likeliest classes. If multilabel, it is that to the nearest threshold."""
    probabilities = to_probabilities(found.logits, model.multilabel)
    if model.multilabel:
        return np.abs(probabilities - model.decision.thresholds).min(axis=1)
    return np.diff(np.sort(probabilities, axis=1)[:, -2:])[:, 0]


def _familiarity(model: Classifier, found: Predictions) -> Matrix:
    """Give a number that is lower for a stranger text, and 0 for one that the model cannot read at all.

    A student does not tell it, but its probabilities of a strange text lie near those of a blank one.
    """
    if (found.familiarity < 1).any():
        return found.familiarity
    blank = to_logits(model.predict_proba([""]), model.multilabel)
    return np.abs(to_logits(found.probabilities, model.multilabel) - blank).max(axis=1)


def _spread(vectors: Matrix, count: int, seed: int) -> list[int]:
    """Choose the row nearest each centre of k-means, the largest cluster first."""
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # it warns of rows that are alike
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
    model: Classifier | None = None,
    labelled: Sequence[str] = (),
    seed: int = 0,
) -> list[int]:
    """Give positions in `texts`, spread over their topics. A model narrows them to unclear or strange texts."""
    if count < 1:
        raise InputError(f"The count is {count}. Ask for one text or more.")
    free = np.array(_candidates(texts, labelled, model), np.intp)
    if count > len(free):
        raise InputError(
            f"{count:,} texts are asked for, but only {len(free):,} of the {len(texts):,} have no label and are no "
            "near copy of another. Ask for fewer, or give more texts."
        )
    vectors = fitted()

    def spread(rows: NDArray[np.intp], count: int) -> list[int]:
        found = (vectors.pairs or vectors.encoder.transform)([texts[at] for at in rows])
        return rows[_spread(unit(found), count, seed)].tolist()

    if not model:
        return spread(np.random.default_rng(seed).permutation(free)[: max(CLUSTERED, UNSURE * count)], count)
    found = model.predictions(texts[at] for at in free)
    familiarity = _familiarity(model, found)
    is_unread = familiarity == 0  # no label of such a text would teach anything
    strange = []
    if wanted := count // ONE_STRANGE_IN:
        strange = spread(free[np.lexsort((familiarity, is_unread))[: UNSURE * wanted]], wanted)
    unsure = free[np.lexsort((_margins(model, found), is_unread))]
    each = min(max(len(model.classes_) // 2, UNSURE), MOST_UNSURE)
    return spread(unsure[~np.isin(unsure, strange)][: each * count], count - len(strange)) + strange
