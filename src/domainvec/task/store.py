"""The prepared task: `task.csv`, its card, and each run's training, dev and test sentences."""

import csv
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from domainvec.stored import as_cell, from_cell, read_json, write_json
from domainvec.study import FOLDS


class Split(NamedTuple):
    train: NDArray[np.intp]
    dev: NDArray[np.intp]
    test: NDArray[np.intp]


@dataclass(frozen=True)
class Task:
    texts: list[str]
    labels: NDArray[np.int64]  # positions in `classes`
    folds: NDArray[np.int64]
    card: dict[str, Any]

    @property
    def classes(self) -> list[str]:
        return list(self.card["classes"])

    @property
    def positive(self) -> int | None:
        """None where there are more than two classes."""
        return None if self.card["positive"] is None else self.classes.index(self.card["positive"])

    def split(self, run: int) -> Split:
        """Run r tests on fold r and tunes on fold r + 1. The runs of a given split differ in their seed alone."""
        fold = 0 if self.card["split"] == "given" else run
        test, dev = self.folds == fold, self.folds == (fold + 1) % FOLDS
        return Split(np.flatnonzero(~test & ~dev), np.flatnonzero(dev), np.flatnonzero(test))

    def save(self, table: Path, card: Path) -> None:
        classes = [as_cell(name) for name in self.classes]
        with table.open("w", encoding="utf-8", newline="") as stream:
            writer = csv.writer(stream)
            writer.writerow(("text", "label", "fold"))
            writer.writerows(zip(map(as_cell, self.texts), (classes[n] for n in self.labels), self.folds, strict=True))
        write_json(card, self.card)

    @classmethod
    def load(cls, table: str | Path, card: str | Path) -> "Task":
        facts = read_json(card)
        numbers = {name: number for number, name in enumerate(facts["classes"])}
        csv.field_size_limit(2**31 - 1)
        with Path(table).open(encoding="utf-8", newline="") as stream:
            rows = list(csv.DictReader(stream))
        return cls(
            [from_cell(row["text"]) for row in rows],
            np.array([numbers[from_cell(row["label"])] for row in rows]),
            np.array([int(row["fold"]) for row in rows]),
            facts,
        )
