"""A piece of the benchmark: the labelled texts that it takes, and the rows of scores that it gives."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.model_selection import train_test_split

KEYS = ("dataset", "labels", "method", "draw")


class Part(NamedTuple):
    texts: NDArray[Any]
    labels: NDArray[Any]

    def take(self, rows: NDArray[np.intp] | list[int]) -> "Part":
        return Part(self.texts[rows], self.labels[rows])

    def draws(self, size: int, count: int) -> list["Part"]:
        """With the classes in their true shares."""
        rows = np.arange(len(self.texts))
        drawn = (train_test_split(rows, train_size=size, stratify=self.labels, random_state=n)[0] for n in range(count))
        return [*map(self.take, drawn)]


def write_piece(rows: Iterable[Mapping[str, Any]], path: Path) -> None:
    pd.DataFrame(list(rows)).round(4).to_csv(path, index=False)


def join_pieces(pieces: Sequence[Path], table: Path) -> None:
    """A piece's rows replace the table's rows of the same data set, labels, method and draw."""
    rows = pd.concat(map(pd.read_csv, [table, *pieces] if table.exists() else pieces))
    keys = [key for key in KEYS if key in rows]
    table.parent.mkdir(parents=True, exist_ok=True)
    rows.drop_duplicates(keys, keep="last").sort_values(keys).to_csv(table, index=False)
