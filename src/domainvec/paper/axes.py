"""The axes along which cells differ."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from domainvec.settings import Study


@dataclass(frozen=True, eq=False)
class Axis:
    """A tuned axis has `values`, and runs choose among them on dev. A condition has a `default`, and is not chosen."""

    column: str  # in scores.csv
    letter: str  # in a cell's name
    symbol: str  # in tables
    meaning: str
    values: Callable[[Study], Sequence[float]] = lambda _: ()
    default: float | None = None  # is left out of a cell's name
    limits: tuple[float, float] = (0, float("inf"))
    whole: bool = True  # else it has up to six decimals, and figures show it to scale

    def __post_init__(self) -> None:
        _BY_COLUMN[self.column] = self

    def __reduce__(self) -> tuple[Any, ...]:
        """An axis is known by its identity, so a pickled estimator must get the very same one back."""
        return _named, (self.column,)

    def show(self, value: float) -> str:
        return str(int(value)) if self.whole else re.sub(r"(?<=\d)0+$", "", f"{value:.6f}")

    def parse(self, text: str) -> float:
        if not re.fullmatch(r"\d+" if self.whole else r"\d+(\.\d{1,6})?", text):
            raise ValueError(text)
        value = int(text) if self.whole else float(text)
        if not self.limits[0] <= value <= self.limits[1]:
            raise ValueError(text)
        return value


_BY_COLUMN: dict[str, Axis] = {}


def _named(column: str) -> Axis:
    return _BY_COLUMN[column]


Point = Mapping[Axis, float]

DIM = Axis("dim", "d", "dim", "the number of dimensions", limits=(1, 4096))
LAMBDA = Axis(
    "lambda", "l", "λ", "the weight of the general vectors", lambda study: study.lambdas, limits=(0, 1), whole=False
)
REPEATS = Axis("n", "n", "N", "the repeats of the domain text", lambda study: study.repeats)

ALWAYS_LISTED = (DIM, LAMBDA, REPEATS)  # scores.csv has these columns in every study

TRAINING = Axis("training", "s", "seed", "which training of word2vec", default=0, limits=(0, 9))
TEXT = Axis("text", "w", "% text", "the percentage of the domain text", default=100, limits=(1, 100))
LABELS = Axis("labels", "k", "% labels", "the percentage of the training labels", default=100, limits=(1, 100))
CONDITIONS = (TEXT, LABELS, TRAINING)
