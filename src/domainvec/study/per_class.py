"""How a model does class by class."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from domainvec.core.decision import Labels
from domainvec.paper.layout import Table


def held(labels: Labels, classes: int) -> NDArray[np.bool_]:
    """Mark the classes that each sentence has, with a row per sentence and a column per class."""
    return labels == 1 if labels.ndim == 2 else labels[:, None] == np.arange(classes)


def _share(part: int, whole: int) -> str:
    return f"{part / whole:.3f}" if whole else "–"


def per_class(truth: Labels, predicted: Labels, classes: Sequence[str]) -> Table:
    has, given = held(truth, len(classes)), held(predicted, len(classes))
    counts = zip(classes, (has & given).sum(axis=0), has.sum(axis=0), given.sum(axis=0), strict=True)
    rows = [
        [name, f"{real:,}", _share(hits, claimed), _share(hits, real), _share(2 * hits, real + claimed)]
        for name, hits, real, claimed in counts
    ]
    note = "Precision: how many of the sentences given a class have it. Recall: how many that have it are given it."
    return Table("Each class.", ("Class", "Sentences", "Precision", "Recall", "F1"), [rows], [note])
