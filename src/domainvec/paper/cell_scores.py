"""What a scored cell stores: `cells/CELL.json`, and its probabilities in `cells/CELL.npz`."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NotRequired, TypedDict

import numpy as np

from domainvec.core.decision import Labels, Probabilities
from domainvec.paper.cell import Cell
from domainvec.paper.learner import Coverage
from domainvec.stored import FileFormat

# A run has its number and, for each measure M, `dev_M`, `test_M`, and under M the choices and the test fold's results.
RunCard = dict[str, Any]


class CellCard(TypedDict):
    cell: str
    width: int | None
    coverage: Coverage | None
    classes: list[str]
    runs: list[RunCard]
    students: NotRequired[int]  # how many the runs share; only the student and the cascade have this and the next two
    learned_from: NotRequired[float]  # the share of the labels that it was trained on
    per_second: NotRequired[float]  # the held-out texts that it labels in a second, on one core


CELL = FileFormat[CellCard](2, {1: dict})  # Formats 1 and 2 differ only in a blend's key `export`, which nothing reads.


def key(run: int, measure: str, fold: str) -> str:
    """The name of an array of probabilities. `fold` is dev or test."""
    return f"{run}/{measure}/{fold}"


@dataclass(frozen=True)
class Scored:
    card: CellCard
    probabilities: Mapping[str, Probabilities]

    def save(self, card: Path, probabilities: Path) -> None:
        CELL.write(card, self.card)
        np.savez_compressed(probabilities, allow_pickle=False, **self.probabilities)


def read_cells(paths: Iterable[str | Path]) -> dict[Cell, CellCard]:
    return {Cell.parse(card["cell"]): card for card in map(CELL.read, paths)}


def predictions(card: CellCard, run: int, measure: str) -> Labels:
    """The labels that a run gave its test sentences."""
    chosen = card["runs"][run][measure]
    labels = np.array(chosen["test_predictions"].split(), np.int64)
    return labels.reshape(-1, len(card["classes"])) if "thresholds" in chosen else labels
