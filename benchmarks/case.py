"""What a reader gives, and what a method gets."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.model_selection import train_test_split

Line = dict[str, Any]  # of a row's file: the name of a `model`, and what was measured of it


class Part(NamedTuple):
    texts: NDArray[Any]
    labels: NDArray[Any]

    @classmethod
    def of(cls, texts: Sequence[str], labels: Sequence[str]) -> "Part":
        return cls(np.array(texts, object), np.array(labels))

    def take(self, rows: Any) -> "Part":
        return Part(self.texts[rows], self.labels[rows])


class Task(NamedTuple):
    train: Part
    test: Part
    unlabelled: list[str]
    measure: str
    usual_draws: tuple[Part, ...] = ()  # those that the data set comes with
    strange: tuple[str, ...] = ()  # texts of no class


class Collection(NamedTuple):
    documents: dict[str, str]  # by id, as the queries
    queries: dict[str, str]
    grades: dict[str, dict[str, int]]  # by query and document


class Case(NamedTuple):
    data: Any  # a task, a collection or a list of passages
    labels: str  # their number, or "all"
    draw: int
    teacher: str | None
    vectors: Path | None

    @property
    def train(self) -> Part:
        """The labelled texts: a usual draw of that size, or else a random one with the classes in their true shares."""
        whole = self.data.train
        if self.labels == "all":
            return whole
        size = int(self.labels)
        for part in self.data.usual_draws:
            if len(part.texts) == size:
                return part
        rows = np.arange(len(whole.texts))
        return whole.take(train_test_split(rows, train_size=size, stratify=whole.labels, random_state=self.draw)[0])
