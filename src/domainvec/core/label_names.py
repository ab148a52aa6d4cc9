"""When two labels name the same class."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from domainvec.core.tokeniser import fold

YES, NO = ("1", "true", "yes"), ("0", "false", "no")
# Marks count only in pairs and around something else, so A* is not A, and three stars are not one.
_MARKS = zip("\"'*`“\u2018„«「", "\"'*`”\u2019“»」", strict=True)
_WRAPPED = re.compile("|".join(rf"[{left}]+([^{left}{right}]+)[{right}]+[.。]?" for left, right in _MARKS))
_FULL_STOP = re.compile(r"(?<=[^.\s])[.。।]$")


def unwrapped(label: str) -> str:
    """Take off the quotes, asterisks or backticks around a label."""
    while (found := _WRAPPED.fullmatch(label)) and (inner := "".join(found.groups("")).strip()):
        label = inner
    return label


def bare(label: str) -> str:
    """Take off what a language model puts around its answer: quotes, Markdown and a full stop."""
    return _FULL_STOP.sub("", unwrapped(label.strip()))


@lru_cache(maxsize=10_000)
def spelling(label: str) -> str:
    """Labels of one class have the same spelling, as `Yes.` and `yes ` do, or `1` and `1.00`."""
    folded = " ".join(bare(fold(label)).casefold().split())
    return re.sub(r"^(-?\d+)(\.0+|,00?|(\.0+)?e\+00)$", r"\1", folded)


def class_names(labels: Iterable[str]) -> dict[str, str]:
    """Name each class, by its spelling. The name is the form that was written most often, and a bare one if any is."""
    names: dict[str, str] = {}
    counts = Counter(labels)
    for label in sorted(counts, key=lambda label: (bare(label) != label, -counts[label], label.swapcase())):
        key = spelling(label)
        names.setdefault(key, key if re.fullmatch(r"-?\d+", key) else " ".join(label.split()))
    return dict(sorted(names.items()))


def label_matrix(labels: Sequence[Iterable[str]], classes: Sequence[str]) -> NDArray[np.int64]:
    """Make a row of 0 and 1 from each text's labels. A last column marks the texts with a label outside `classes`."""
    columns = {spelling(name): at for at, name in enumerate(classes)}
    exact = {name: at for at, name in enumerate(classes)}  # a stored model may have two classes of one spelling
    matrix = np.zeros((len(labels), len(classes) + 1), np.int64)
    for row, own in enumerate(labels):
        for label in own:
            matrix[row, exact.get(label, columns.get(spelling(label), -1))] = 1
    return matrix
