"""The joined rows, and how a table shows those that are not published yet."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks import plan
from domainvec.paper.layout import Table, bold_if, markdown

DASH = "–"
KEY = ["dataset", "method", "labels", "draw"]


def datasets(*groups: str) -> list[str]:
    return [name for name, data in plan.DATASETS.items() if data["group"] in groups]


def title(dataset: str) -> str:
    return plan.DATASETS[dataset].get("title", dataset)


class Rows:
    def __init__(self, file: Path) -> None:
        self.table = pd.read_csv(file, dtype={"labels": str, "commit": str, "code": str})
        self._by_row = {"-".join(map(str, key)): lines for key, lines in self.table.groupby(KEY)}

    def has(self, row: plan.Row) -> bool:
        return row.name in self._by_row

    def lines(self, method: str, dataset: str | None = None, size: str | None = None) -> pd.DataFrame:
        """The lines of those rows. There are none until every draw is published, so no mean is of fewer."""
        wanted = [row for row in plan.ROWS.values() if row.method == method]
        wanted = [row for row in wanted if dataset in (None, row.dataset) and size in (None, row.size)]
        if not wanted or not all(map(self.has, wanted)):
            return self.table.iloc[:0]
        return pd.concat(self._by_row[row.name] for row in wanted)

    def mean(self, source: tuple[str, str], names: Iterable[str], size: str, column: str = "score") -> float:
        """Of a method's model, over the draws and then over these data sets. It is NaN if any of them is missing."""
        method, model = source
        each = (self.lines(method, dataset, size) for dataset in names)
        return float(
            np.mean([lines[lines["model"] == model].reindex(columns=[column])[column].mean() for lines in each])
        )


def spelled(value: float, form: str = ".3f") -> str:
    return DASH if np.isnan(value) else format(value, form)


def two_digits(value: float) -> str:
    """A time moves between runs, so more digits would be noise."""
    rounded = float(f"{value:.2g}")
    return spelled(rounded, ",.0f" if rounded >= 10 else ".2g")


def ranked(scores: Sequence[float]) -> list[str]:
    """The best is bold, once all of them are known."""
    return [bold_if(score == np.max(scores), spelled(score)) for score in scores]


def not_yet(only: str) -> str:
    return f'This part has no published rows yet. `make benchmark ONLY="{only}"` measures them.'


def shown(caption: str, header: Sequence[str], lines: Sequence[Sequence[object]], only: str, keys: int = 1) -> str:
    """A table whose first `keys` columns are no measurements."""
    entries = [entry for line in lines for entry in line[keys:]]
    if set(entries) <= {DASH, ""}:
        return not_yet(only)
    notes = ["A dash stands for rows that are not published yet."] if DASH in entries else []
    return markdown(Table(caption, header, [lines], notes))
