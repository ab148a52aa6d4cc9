"""Labels as a caller in Python gives them, which may be numbers, booleans, lists of them, or a matrix."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from domainvec.data.files.columns import as_string
from domainvec.data.labels.cells import are_indicators, is_gap
from domainvec.data.labels.classes import YES, spelling

SEVERAL = (list, tuple, set, frozenset, np.ndarray)  # what can hold the labels of one text


def as_matrix(labels: Any) -> NDArray[Any] | None:
    """The labels, if they have a column for each class: as an array, or as lists of 0 and 1."""
    if getattr(labels, "ndim", 1) == 2:
        return np.asarray(labels.toarray() if hasattr(labels, "toarray") else labels) if labels.shape[1] > 1 else None
    if all(isinstance(row, list | tuple | np.ndarray) for row in labels) and are_indicators(rows := label_rows(labels)):
        return np.array([[spelling(as_string(value)) in YES for value in row] for row in rows], np.int64)
    return None


def label_rows(labels: Any) -> list[list[Any]]:
    entries = np.asarray(labels, object).ravel().tolist() if hasattr(labels, "ndim") else labels
    rows = (entry if isinstance(entry, SEVERAL) else [entry] for entry in entries)
    return [[label.item() if isinstance(label, np.generic) else label for label in row] for row in rows]


def values(labels: Any, classes: list[str]) -> list[Any]:
    """Each class as the caller wrote it, so that numbers and booleans come back as such."""
    if as_matrix(labels) is not None:
        return [int(name) for name in classes]
    given: dict[str, Counter[Any]] = defaultdict(Counter)
    for row in label_rows(labels):
        for label in row:
            given[spelling(as_string(label))][label] += 1
    found = [given[spelling(name)].most_common(1)[0][0] for name in classes]
    alike = any(all(isinstance(value, kind) for value in found) for kind in (str, int | float))
    return found if alike else classes


def indicators(labels: Any, classes: Sequence[Any]) -> NDArray[np.int64]:
    """A row of 0 and 1 for each text. A last column says that it has a label outside `classes`."""
    if (given := as_matrix(labels)) is not None:
        return np.pad(given.astype(np.int64), ((0, 0), (0, 1)))
    columns, rows = {spelling(as_string(name)): at for at, name in enumerate(classes)}, label_rows(labels)
    matrix = np.zeros((len(rows), len(classes) + 1), np.int64)
    for held, row in zip(matrix, rows, strict=True):
        held[[columns.get(spelling(name), -1) for name in map(as_string, row) if not is_gap(name)]] = 1
    return matrix


def positive_among(labels: Any, positive: Any) -> str | None:
    """scikit-learn's `cross_val_predict` and ensembles hand on the classes as 0 and 1, so a name no longer fits."""
    encoded = isinstance(labels, np.ndarray) and labels.dtype.kind == "i" and np.isin(labels, (0, 1)).all()
    return None if positive is None or (encoded and as_string(positive) not in ("0", "1")) else as_string(positive)
