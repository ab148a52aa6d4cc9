"""How a model does class by class."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from domainvec.core.decision import Labels
from domainvec.paper.layout import Table, entries

CONFUSIONS = 10  # pairs of classes that are listed
IN_THE_MATRIX = 25  # classes at most


def held(labels: Labels, classes: int) -> NDArray[np.bool_]:
    """A row per sentence and a column per class."""
    return labels == 1 if labels.ndim == 2 else labels[:, None] == np.arange(classes)


def _share(part: int, whole: int) -> str:
    return f"{part / whole:.3f}" if whole else "–"


def per_class(truth: Labels, predicted: Labels, classes: Sequence[str]) -> Table:
    has, given = held(truth, len(classes)), held(predicted, len(classes))
    counts = zip(classes, (has & given).sum(axis=0), has.sum(axis=0), given.sum(axis=0), strict=True)
    rows = [
        entries(name, f"{real:,}", _share(hits, claimed), _share(hits, real), _share(2 * hits, real + claimed))
        for name, hits, real, claimed in counts
    ]
    note = "Precision: how many of the sentences given a class have it. Recall: how many that have it are given it."
    return Table("Each class.", ("Class", "Sentences", "Precision", "Recall", "F1"), [rows], [note])


def confusion(truth: Labels, predicted: Labels, classes: int) -> NDArray[np.intp]:
    """A row for each true class, and a column for each predicted one."""
    return np.bincount(truth * classes + predicted, minlength=classes**2).reshape(classes, classes)


def _wrong(counts: NDArray[np.intp]) -> NDArray[np.intp]:
    return counts - np.diag(np.diag(counts))


def matrix(counts: NDArray[np.intp], classes: Sequence[str]) -> dict[str, list[tuple[int, float]]]:
    """By true class, each count with its share of that class. Of many classes, those with the most mistakes."""
    mistakes = _wrong(counts).sum(axis=0) + _wrong(counts).sum(axis=1)
    shown = sorted(np.argsort(-mistakes, kind="stable")[:IN_THE_MATRIX])
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    return {classes[true]: [(counts[true, taken], shares[true, taken]) for taken in shown] for true in shown}


def most_confused(counts: NDArray[np.intp], classes: Sequence[str]) -> Table:
    wrong = _wrong(counts)
    pairs = (divmod(at, len(wrong)) for at in np.argsort(-wrong, axis=None, kind="stable")[:CONFUSIONS])
    rows = [entries(classes[true], classes[taken], wrong[true, taken]) for true, taken in pairs if wrong[true, taken]]
    return Table("The commonest mistakes.", ("Class", "Taken for", "Sentences"), [rows] if rows else [])
