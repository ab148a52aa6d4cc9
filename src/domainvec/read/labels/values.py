"""Labels as a caller in Python gives them, which may be numbers, booleans, lists of them, or a matrix."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from domainvec.core.texts import column
from domainvec.errors import InputError
from domainvec.read.files.columns import as_string
from domainvec.read.labels.cells import are_indicators
from domainvec.read.labels.classes import YES, spelling
from domainvec.read.labels.objects import is_answer

GivenLabels = list[Any] | NDArray[np.int64]
SEVERAL = (list, set, frozenset)  # what can hold the labels of one text


def one_for_each(given: Any, name: str) -> list[Any]:
    """Values that pair with the texts by their order, as Python's own types."""
    if isinstance(given, set | frozenset):
        raise InputError(f"The {name} are a set, which has no order. Give a list.")
    return [_plain(value) for value in column(given, name)]


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):  # NumPy's, pandas' or torch's
        return value.tolist()
    if hasattr(value, "to_list"):  # Polars'
        return value.to_list()
    return [*map(_plain, value)] if isinstance(value, list | tuple) else value


def given_labels(given: Any) -> GivenLabels:
    """Labels with a column for each class become a matrix of 0 and 1, and all others a list."""
    if hasattr(given, "toarray"):  # a sparse matrix
        given = given.toarray()
    shape: Sequence[int] = getattr(given, "shape", ())
    if len(shape) == 2 and shape[1] > 1:
        rows = np.asarray(given).tolist()
        if not are_indicators(rows):
            raise InputError("A matrix of labels may hold only 0 and 1. Give a list of labels for each text instead.")
        return _marks(rows)
    labels = one_for_each(given, "labels")
    if any(isinstance(label, Mapping) or is_answer(label) for label in labels):
        raise InputError("A text has a dict or JSON object as its label. Give a label, or a list of those that hold.")
    if all(isinstance(label, list) for label in labels) and are_indicators(labels):
        return _marks(labels)
    return labels


def _marks(rows: list[list[Any]]) -> NDArray[np.int64]:
    holds = {value: spelling(as_string(value)) in YES for value in set().union(*rows)}
    return np.array([[holds[value] for value in row] for row in rows], np.int64)


def labels_in(entry: Any) -> list[Any]:
    """The labels of one text. A missing value or a blank is none, but "NA" and "null" are labels."""
    return [label for label in (entry if isinstance(entry, SEVERAL) else [entry]) if as_string(label)]


def values(labels: Any, classes: list[str]) -> list[Any]:
    """Each class as the caller wrote it, so that numbers and booleans come back as such."""
    labels = given_labels(labels)
    if isinstance(labels, np.ndarray):
        return [int(name) for name in classes]
    given: dict[str, Counter[Any]] = defaultdict(Counter)
    for entry in labels:
        for label in labels_in(entry):
            given[spelling(as_string(label))][_plain(label)] += 1
    found = []
    for name in classes:
        forms = given[spelling(name)]
        usual = forms.most_common(1)[0][0]
        found.append(name if isinstance(usual, str) and name in forms else usual)
    alike = any(all(isinstance(value, kind) for value in found) for kind in (str, int | float))
    return found if alike else classes


def indicators(given: Any, classes: Sequence[Any]) -> NDArray[np.int64]:
    """A row of 0 and 1 for each text. A last column says that it has a label outside `classes`."""
    labels = given_labels(given)
    if isinstance(labels, np.ndarray):
        return np.pad(labels, ((0, 0), (0, 1)))
    columns = {spelling(as_string(name)): at for at, name in enumerate(classes)}
    matrix = np.zeros((len(labels), len(classes) + 1), np.int64)
    for row, entry in zip(matrix, labels, strict=True):
        row[[columns.get(spelling(as_string(label)), -1) for label in labels_in(entry)]] = 1
    return matrix


def positive_among(labels: Any, positive: Any) -> str | None:
    """scikit-learn's `cross_val_predict` and ensembles hand on the classes as 0 and 1, so a name no longer fits."""
    encoded = isinstance(labels, np.ndarray) and labels.dtype.kind == "i" and np.isin(labels, (0, 1)).all()
    return None if positive is None or (encoded and as_string(positive) not in ("0", "1")) else as_string(positive)
