"""What a method declares, and the axes along which its cells differ.

The Snakefile imports every method, so one that needs a slow library imports it inside its function.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from domainvec.core.pieces import Pieces
from domainvec.paper.measures import Learner
from domainvec.read.space import Fit, Matrix, Space
from domainvec.read.text.corpus import Corpus
from domainvec.settings import Study

Settings = Mapping[str, Any]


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


@dataclass(frozen=True)
class Parts:
    """All that one cell is made from."""

    point: Point
    spaces: Mapping[str, Space] = field(default_factory=dict)  # by the name of their method
    fit: Fit = field(default_factory=dict)  # the arrays of the method's fitted map
    settings: Settings = field(default_factory=dict)
    model: Path | None = None  # the folder of the base model, or of the distilled tables


@dataclass(frozen=True)
class Training:
    """All that a method's own space is made from."""

    words: list[str]  # the vocabulary of the method's texts, most frequent first
    counts: NDArray[np.int64]
    dim: int
    word2vec: Callable[[Matrix | None], Space]  # trains on its texts, from random vectors or from these
    start: Space | None = None
    table: Pieces | None = None  # the base model's
    corpus: Corpus | None = None  # the domain's


@dataclass(frozen=True)
class Map:
    """A linear map that is fitted to a method's spaces. Methods that share a map share its file."""

    name: str
    fit: Callable[[Mapping[str, Space], Settings], Fit]
    settings: Callable[[Study], Settings] = lambda _: {}


class Side(NamedTuple):
    """One side of a claim: the cell that each run chooses on dev among these of a method, or else their mean."""

    method: str
    where: Callable[[Point], bool] = lambda _: True
    averaged: bool = False


class Alias(NamedTuple):
    """At this value of this axis, a method is that other one."""

    axis: Axis
    value: float
    method: str


@dataclass(frozen=True)
class Method:
    """One way to get vectors, or to do without them. It has `texts`, `build`, `learner` or `blends`."""

    title: str
    summary: str  # completes a sentence that starts with the title
    axes: tuple[Axis, ...] = (DIM,)
    rival: bool = True  # runs only if `rivals` lists it; the paper's methods always run
    settings: Callable[[Study], Settings] = lambda _: {}  # what else it reads from the study
    alias: Alias | None = None
    base_model: Literal["table", "whole"] | None = None  # what it needs of the study's base model
    teacher: bool = False  # it needs the tables that are distilled from the study's teacher
    curves: bool = False  # the target `curves` follows it

    # A space of its own: word2vec on these texts, each read so often in an epoch. The default is once.
    texts: tuple[str, ...] = ()
    passes: Callable[[Point], Mapping[str, int]] = lambda _: {}
    start: tuple[str, ...] = ()  # it starts from the space of the first of these methods that the study allows
    train: Callable[[Training], Space] = lambda training: training.word2vec(None)
    seeded: bool = True  # False if `train` calls no word2vec, so that one space serves every run

    # Vectors from other methods' spaces. `build` gives those of the words that it knows.
    spaces: tuple[str, ...] = ()
    map: Map | None = None
    build: Callable[[Parts, list[str]], Space] | None = None

    # A whole model, in the place of vectors and the CNN. It is given the task's texts and its number of classes.
    learner: Callable[[Sequence[str], int, Parts], Learner] | None = None

    blends: bool = False  # a study can export it. It has rules of its own, and stays out of the paper's tables.

    # Its claims: that it beats each of these methods, and any further comparisons by name.
    beats: Sequence[str] = ("general", "domain")
    claims: Mapping[str, tuple[Side, Side]] = field(default_factory=dict)
