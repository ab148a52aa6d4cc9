"""`scores.csv`, and the choices made on it. Whatever is scored is chosen per run, on that run's dev fold."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from domainvec.paper.cell import METHODS, Cell
from domainvec.paper.judging import CellCard
from domainvec.paper.measures import MEASURE
from domainvec.paper.method import ALWAYS_LISTED, Axis

COLUMNS = ("dev_f1", "test_f1", "dev_tuned_f1", "test_tuned_f1")
BEST = "best"

Picks = list[Cell]  # one for each run


@dataclass(frozen=True)
class Scores:
    """The scores of every cell, aliases included. Each of COLUMNS has a value per run."""

    values: Mapping[Cell, Mapping[str, NDArray[np.float64]]]

    @classmethod
    def collect(cls, cells: Mapping[Cell, CellCard], aliases: Mapping[str, str]) -> "Scores":
        values = {
            cell: {column: np.array([round(run[column], 6) for run in content["runs"]]) for column in COLUMNS}
            for cell, content in cells.items()
        }
        values |= {Cell.parse(alias): values[Cell.parse(cell)] for alias, cell in aliases.items()}
        return cls.ordered(values)

    @classmethod
    def ordered(cls, values: Mapping[Cell, Mapping[str, NDArray[np.float64]]]) -> "Scores":
        return cls({cell: values[cell] for cell in sorted(values, key=lambda cell: cell.order)})

    @classmethod
    def read(cls, path: str | Path) -> "Scores":
        frame = pd.read_csv(path, dtype=str, keep_default_na=False)
        key = list(frame.columns[: frame.columns.get_loc("run")])
        values = {}
        for (method, *_), runs in frame[frame["method"] != BEST].groupby(key, sort=False):
            point = {axis: axis.parse(runs[axis.column].iloc[0]) for axis in METHODS[method].axes}
            values[Cell.of(method, point)] = {column: runs[column].to_numpy(float) for column in COLUMNS}
        return cls(values)

    def write(self, path: Path) -> None:
        def key(cell: Cell) -> tuple[str, ...]:
            return cell.method, *(axis.show(cell.point[axis]) if axis in cell.point else "" for axis in axes)

        axes = self.axes
        groups = [(key(cell), [cell] * self.runs) for cell in self.values]
        if self.with_vectors:
            groups.append(((BEST, *("" for _ in axes)), self.best()))
        rows = [
            (*names, run, *(self.values[cell][column][run] for column in COLUMNS))
            for names, picks in groups
            for run, cell in enumerate(picks)
        ]
        header = ["method", *(axis.column for axis in axes), "run", *COLUMNS]
        pd.DataFrame(rows, columns=header).to_csv(path, index=False, float_format="%.6f")

    @property
    def axes(self) -> list[Axis]:
        return list(dict.fromkeys([*ALWAYS_LISTED, *(axis for cell in self.values for axis in cell.point)]))

    @property
    def methods(self) -> list[str]:
        return [name for name in METHODS if self.candidates(name)]

    @property
    def runs(self) -> int:
        return len(next(iter(self.values.values()))[COLUMNS[0]])

    @property
    def dims(self) -> list[int]:
        return sorted(cell.dim for cell in self.values if cell.method == "domain" and cell.dim)

    def series(self, method: str, dim: int | None = None) -> list[Cell]:
        """Give a method's cells with its aliases, at one dim or at all. Pretrained vectors and TF-IDF serve any dim."""
        cells = [cell for cell in self.values if cell.method == method]
        return [cell for cell in cells if cell.dim == dim] or cells

    def candidates(self, method: str, dim: int | None = None) -> list[Cell]:
        """Give the cells that may stand for a method: all but its aliases."""
        return [cell for cell in self.series(method, dim) if not cell.is_alias]

    def choose(self, cells: Sequence[Cell], measure: str) -> Picks:
        """Choose for each run the cell with the best score on its dev fold. The first wins a tie."""
        return [cells[at] for at in np.argmax([self.values[cell][f"dev_{measure}"] for cell in cells], axis=0)]

    def of(self, picks: Picks, column: str) -> NDArray[np.float64]:
        return np.array([self.values[cell][column][run] for run, cell in enumerate(picks)])

    @property
    def with_vectors(self) -> list[Cell]:
        return [cell for cell in self.values if cell.has_vectors and not cell.is_alias]

    def best(self) -> Picks:
        """Let each run choose among all the cells that have vectors. This is the method `best`."""
        return self.choose(self.with_vectors, MEASURE)

    def recommended(self, without: Sequence[int] = ()) -> Cell:
        """Choose the cell to export by its scores on the dev folds, less those of the runs in `without`."""
        runs = [run for run in range(self.runs) if run not in without]
        return max(self.with_vectors, key=lambda cell: self.values[cell][f"dev_{MEASURE}"][runs].sum())
