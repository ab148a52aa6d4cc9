"""Labels as a caller in Python gives them, which may be numbers, booleans, lists of them, or a matrix."""

import logging
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from domainvec.core.label_names import YES, label_matrix, spelling
from domainvec.core.texts import checked, column
from domainvec.errors import InputError
from domainvec.read.files.columns import Row, as_string
from domainvec.read.labels.annotations import NO_TEXT, Annotation, Labelled, group_by
from domainvec.read.labels.cells import are_indicators
from domainvec.read.labels.labelled import is_answer

log = logging.getLogger(__name__)

GivenLabels = list[Any] | NDArray[np.int64]
SEVERAL = (list, set, frozenset)  # any of these can hold the labels of one text


def _one_for_each(given: Any, name: str) -> list[Any]:
    """List values that pair with the texts by their order, as Python's own types."""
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
    labels = _one_for_each(given, "labels")
    if any(isinstance(label, Mapping) or is_answer(label) for label in labels):
        raise InputError("A text has a dict or JSON object as its label. Give a label, or a list of those that hold.")
    if all(isinstance(label, list) for label in labels) and are_indicators(labels):
        return _marks(labels)
    return labels


def _marks(rows: list[list[Any]]) -> NDArray[np.int64]:
    holds = {value: spelling(as_string(value)) in YES for value in set().union(*rows)}
    return np.array([[holds[value] for value in row] for row in rows], np.int64)


def _labels_in(entry: Any) -> list[Any]:
    """List the labels of one text. A missing value or a blank is none, but "NA" and "null" are labels."""
    return [label for label in (entry if isinstance(entry, SEVERAL) else [entry]) if as_string(label)]


def _checked_weights(weights: Iterable[float]) -> list[float]:
    try:
        found = [float(weight) for weight in _one_for_each(weights, "weights")]
    except (TypeError, ValueError):
        found = [-1]
    if not all(0 <= weight < np.inf for weight in found):
        raise InputError("sample_weight should have a number of 0 or more for each text.")
    return found


def read_lists(
    texts: Iterable[str], labels: GivenLabels, groups: Iterable[Any] | None, weights: Iterable[float] | None
) -> tuple[Labelled, list[float]]:
    """Make an annotation of each text that has a label, and list the weights of those."""
    texts = list(checked(texts))
    if isinstance(labels, np.ndarray):
        labels = [np.flatnonzero(row).tolist() for row in labels]
    names = [""] * len(texts) if groups is None else list(map(as_string, _one_for_each(groups, "groups")))
    counts = _checked_weights([1] * len(texts) if weights is None else weights)
    for what, given in (("label", labels), ("group", names), ("weight", counts)):
        if len(given) != len(texts):
            raise InputError(f"There are {len(texts):,} texts but {len(given):,} {what}s. Give one for each text.")
    labelled = Labelled(multilabel=any(isinstance(label, SEVERAL) for label in labels))
    kept = []
    for number, (text, label, group, weight) in enumerate(zip(texts, labels, names, counts, strict=True), 1):
        held = tuple(map(as_string, _labels_in(label)))
        if not text.strip():
            labelled.left_out[NO_TEXT] += 1
        elif (held or isinstance(label, SEVERAL)) and weight:
            labelled.examples.append(Annotation(Row(f"Text {number}", {"text": text, "group": group}), labels=held))
            kept.append(weight)
        else:
            labelled.unlabelled.append(text)
    labelled.warn()
    return labelled, kept


def values(labels: Any, classes: list[str]) -> list[Any]:
    """Give each class as the caller wrote it, so that numbers and booleans come back as such."""
    labels = given_labels(labels)
    if isinstance(labels, np.ndarray):
        return [int(name) for name in classes]
    written = (label for entry in labels for label in _labels_in(entry))
    given = group_by(written, lambda label: spelling(as_string(label)))
    found = []
    for name in classes:
        forms = Counter(map(_plain, given[spelling(name)]))
        usual = forms.most_common(1)[0][0]
        found.append(name if isinstance(usual, str) and name in forms else usual)
    alike = any(all(isinstance(value, kind) for value in found) for kind in (str, int | float))
    return found if alike else classes


def indicators(given: Any, classes: Sequence[Any]) -> NDArray[np.int64]:
    """Make a row of 0 and 1 for each text. A last column says that it has a label outside `classes`."""
    labels = given_labels(given)
    if isinstance(labels, np.ndarray):
        return np.pad(labels, ((0, 0), (0, 1)))
    return label_matrix([map(as_string, _labels_in(entry)) for entry in labels], list(map(as_string, classes)))


def positive_among(labels: Any, positive: Any) -> str | None:
    """scikit-learn's `cross_val_predict` and ensembles hand on the classes as 0 and 1, so a name no longer fits."""
    encoded = isinstance(labels, np.ndarray) and labels.dtype.kind == "i" and np.isin(labels, (0, 1)).all()
    return None if positive is None or (encoded and as_string(positive) not in ("0", "1")) else as_string(positive)
