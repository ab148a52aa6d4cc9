"""A vector space: words, most frequent first, and a row for each.

On disk it is a folder of `matrix.f32`, `words.txt` and `card.json`. The matrix is memory-mapped, so a job
that needs a few rows reads only those.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from domainvec.stored import read_json, write_json

Matrix = NDArray[np.float32]
Fit = dict[str, NDArray[Any]]  # a linear map's `matrix`, and for some a `mean` to subtract first


@dataclass(frozen=True)
class Space:
    words: list[str]
    matrix: Matrix

    @property
    def dim(self) -> int:
        return self.matrix.shape[1]

    @cached_property
    def index(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self.words)}

    def __contains__(self, word: str) -> bool:
        return word in self.index

    def rows(self, words: Iterable[str]) -> Matrix:
        return self.matrix[np.fromiter(map(self.index.__getitem__, words), np.intp)]

    def save(self, folder: Path) -> None:
        folder.mkdir()
        (folder / "matrix.f32").write_bytes(np.ascontiguousarray(self.matrix, np.float32).data)
        save_words(folder, self.words, self.dim)

    @classmethod
    def load(cls, folder: str | Path) -> "Space":
        dim = read_json(Path(folder, "card.json"))["dim"]
        words = Path(folder, "words.txt").read_text(encoding="utf-8").split("\n")
        return cls(words, np.asarray(np.memmap(Path(folder, "matrix.f32"), np.float32, "r", shape=(len(words), dim))))


def save_words(folder: Path, words: Sequence[str], dim: int, **facts: Any) -> None:
    (folder / "words.txt").write_text("\n".join(words), encoding="utf-8")
    write_json(folder / "card.json", {"dim": dim, "words": len(words), **facts})


def shared_words(first: Space, second: Space) -> list[str]:
    return [word for word in first.words if word in second]
