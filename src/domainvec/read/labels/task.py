"""The prepared task: `task.csv`, its card, and each run's training, dev and test sentences."""

import csv
import json
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple, NotRequired, TypedDict

import numpy as np
from numpy.typing import NDArray

from domainvec.core.label_names import label_matrix
from domainvec.read.files.locate import SourceCard
from domainvec.read.spreadsheets import as_text, from_text
from domainvec.settings import FOLDS
from domainvec.stored import FileFormat


class TaskCard(TypedDict):
    sources: list[SourceCard]
    classes: dict[str, int]  # the number of sentences in each
    positive: str | None
    measure: str  # a sentence that says what is scored
    split: str
    repeated_across_folds: int
    folds: NotRequired[str]  # plain sentences on how the text was split, and what a score covers
    fold_count: NotRequired[int]  # under ten only where there are fewer groups
    labels_needed: NotRequired[int]  # about how many more would give a score; 0 if there can be one
    unlabelled: NotRequired[int]  # rows with a text but no label
    distinct: NotRequired[int]  # sentences, with near copies counted once
    multilabel: NotRequired[bool]
    suggested: NotRequired[bool]  # whether so many test sentences came from `suggest` that they are no fair sample
    left_out: NotRequired[dict[str, int]]  # rows that are no examples, by reason
    encodings: NotRequired[dict[str, int]]  # the files read in each guessed encoding, UTF-8 aside
    copies: NotRequired[list[list[int]]]  # in the file only: the rows of each cluster of near copies


TASK = FileFormat[TaskCard](2, {1: lambda card: card | {"suggested": False}})


def read_card(path: str | Path) -> TaskCard:
    """Read the card alone, without the long list of near copies that its file also holds."""
    card = TASK.read(path)
    card.pop("copies", None)
    return card


def _rows(table: str | Path) -> list[dict[str, str]]:
    csv.field_size_limit(2**31 - 1)
    with Path(table).open(encoding="utf-8", newline="") as stream:
        return list(csv.DictReader(stream))


def texts_in(table: Path) -> list[str]:
    """Read the texts of a study's `task.csv`. There are none if the file is missing, or another program's."""
    try:
        return [from_text(row["text"] or "") for row in _rows(table)]
    except (OSError, UnicodeError, KeyError):
        return []


class Split(NamedTuple):
    train: NDArray[np.intp]
    dev: NDArray[np.intp]
    test: NDArray[np.intp]


@dataclass(frozen=True)
class Task:
    texts: list[str]
    labels: NDArray[np.int64]  # positions in `classes`; if `multilabel`, a row of 0 and 1 for each sentence
    folds: NDArray[np.int64]
    card: TaskCard
    # For each sentence, the position of the first of its near copies. Left out, each sentence is its own.
    copies: NDArray[np.int64] = field(default_factory=lambda: np.empty(0, np.int64))
    unlabelled: Sequence[str] = ()  # the texts of rows with no label, which `save` leaves out
    weights: NDArray[np.float64] = field(default_factory=lambda: np.empty(0))  # their mean is 1; only Python sets them
    values: Sequence[Any] = ()  # the classes as a caller in Python gave them, where that differs

    def __post_init__(self) -> None:
        if not len(self.copies):
            object.__setattr__(self, "copies", np.arange(len(self.texts)))
        if not len(self.weights):
            object.__setattr__(self, "weights", np.ones(len(self.texts)))

    @property
    def classes(self) -> list[str]:
        return list(self.card["classes"])

    @property
    def multilabel(self) -> bool:
        return self.card.get("multilabel", False)

    @property
    def positive(self) -> int | None:
        """No class is positive where there are more than two, or several labels to a sentence."""
        return None if self.card["positive"] is None else self.classes.index(self.card["positive"])

    @property
    def fold_count(self) -> int:
        """More runs than this would test on the same sentences again."""
        return self.card.get("fold_count", FOLDS)

    def split(self, run: int) -> Split:
        """Run r tests on fold r and tunes on fold r + 1. The runs of a given split differ in their seed alone."""
        fold = 0 if self.card["split"] == "given" else run % self.fold_count
        test, dev = self.folds == fold, self.folds == (fold + 1) % self.fold_count
        return Split(np.flatnonzero(~test & ~dev), np.flatnonzero(dev), np.flatnonzero(test))

    def without(self, folds: Collection[int]) -> "Task":
        """Make a task of the other rows alone, with folds of its own. A group stays whole."""
        rows = np.flatnonzero(~np.isin(self.folds, list(folds)))
        _, firsts, owners = np.unique(self.copies[rows], return_index=True, return_inverse=True)
        copies, card = firsts[owners], self.card.copy()
        if card["split"] == "given":
            card["split"] = "random"
            own = np.random.default_rng(0).permutation(len(firsts))[owners] % FOLDS
        else:
            own = self.folds[rows]
        distinct, own = np.unique(own, return_inverse=True)
        card["fold_count"] = len(distinct)
        if len(distinct) < 3:  # too few to hold out any more
            card["labels_needed"] = 1
        texts, labels, weights = [self.texts[at] for at in rows], self.labels[rows], self.weights[rows]
        return replace(self, texts=texts, labels=labels, folds=own, card=card, copies=copies, weights=weights)

    def save(self, table: Path, card: Path) -> None:
        classes = self.classes
        if self.multilabel:  # as a JSON list, since a name may hold any mark that could join them
            labels = [json.dumps([classes[n] for n in np.flatnonzero(row)], ensure_ascii=False) for row in self.labels]
        else:
            labels = [as_text(classes[number]) for number in self.labels]
        with table.open("w", encoding="utf-8", newline="") as stream:
            writer = csv.writer(stream)
            writer.writerow(("text", "label", "fold"))
            writer.writerows(zip(map(as_text, self.texts), labels, self.folds, strict=True))
        clusters: dict[int, list[int]] = {}
        for at, first in enumerate(self.copies.tolist()):
            clusters.setdefault(first, []).append(at)
        TASK.write(card, {**self.card, "copies": [rows for rows in clusters.values() if len(rows) > 1]})

    def save_unlabelled(self, path: Path) -> None:
        with path.open("w", encoding="utf-8") as stream:
            stream.writelines(json.dumps({"text": text}) + "\n" for text in self.unlabelled)

    def with_unlabelled(self, path: str | Path) -> "Task":
        with Path(path).open(encoding="utf-8") as lines:
            return replace(self, unlabelled=[json.loads(line)["text"] for line in lines])

    @classmethod
    def load(cls, table: str | Path, card: str | Path) -> "Task":
        facts = TASK.read(card)
        rows = _rows(table)
        if facts.get("multilabel"):
            labels = label_matrix([json.loads(row["label"]) for row in rows], list(facts["classes"]))[:, :-1].copy()
        else:
            numbers = {name: number for number, name in enumerate(facts["classes"])}
            labels = np.array([numbers[from_text(row["label"])] for row in rows])
        copies = np.arange(len(rows))
        for cluster in facts.pop("copies", []):
            copies[cluster] = cluster[0]
        texts = [from_text(row["text"]) for row in rows]
        return cls(texts, labels, np.array([int(row["fold"]) for row in rows]), facts, copies)
