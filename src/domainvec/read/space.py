"""A vector space: words, most frequent first, and a row for each.

On disk it is a folder of `matrix.f32`, `words.txt` and `card.json`. The matrix is memory-mapped, so a job
that needs a few rows reads only those. A space with pieces also has `pieces.npz`.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NotRequired, TypedDict

import numpy as np
from numpy.typing import NDArray

from domainvec.core.arrays import Matrix
from domainvec.core.pieces import Pieces
from domainvec.errors import InputError
from domainvec.read.files.locate import SourceCard
from domainvec.saving import save_file
from domainvec.stored import FileFormat

Fit = dict[str, NDArray[Any]]  # a linear map's `matrix`, and for some a `mean` to subtract first or a `shift` to add


class SpaceCard(TypedDict):
    dim: int
    words: int
    sources: NotRequired[list[SourceCard]]  # only an imported space has this and the keys below
    entries: NotRequired[int]
    encodings: NotRequired[dict[str, int]]  # the encoding that was guessed, unless it is UTF-8


SPACE = FileFormat[SpaceCard]()


@dataclass(frozen=True)
class Space:
    words: list[str]
    matrix: Matrix
    pieces: Pieces | None = None  # they give every other word its vector
    public: frozenset[str] = frozenset()  # the words that a saved space has whatever the domain text holds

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

    def subset(self, words: Iterable[str]) -> "Space":
        """Keep those of `words` that the space knows. A space with pieces knows them all."""
        words = [word for word in words if self.pieces or word in self]
        listed = np.array([word in self for word in words], bool)
        matrix = np.empty((len(words), self.dim), np.float32)
        matrix[listed] = self.rows(word for word in words if word in self)
        if self.pieces:
            matrix[~listed] = self.pieces.rows([word for word in words if word not in self])
        return Space(words, matrix, self.pieces)

    def mapped(self, fit: Fit) -> "Space":
        """Multiply every vector by the fit's `matrix`, and add its `shift` if it has one."""
        matrix, shift = fit["matrix"], fit.get("shift", np.zeros(1, np.float32))
        pieces = self.pieces and self.pieces.mapped(matrix, shift)
        return Space(self.words, (self.matrix @ matrix + shift).astype(np.float32), pieces)

    def save(self, folder: Path) -> None:
        folder.mkdir()
        (folder / "matrix.f32").write_bytes(np.ascontiguousarray(self.matrix, np.float32).data)
        if self.pieces:
            np.savez(folder / "pieces.npz", allow_pickle=False, **self.pieces.arrays())
        save_words(folder, self.words, {"dim": self.dim, "words": len(self.words)})

    @classmethod
    def load(cls, folder: str | Path) -> "Space":
        dim = SPACE.read(Path(folder, "card.json"))["dim"]
        words = Path(folder, "words.txt").read_text(encoding="utf-8").split("\n")
        matrix = np.asarray(np.memmap(Path(folder, "matrix.f32"), np.float32, "r", shape=(len(words), dim)))
        pieces = Path(folder, "pieces.npz")
        return cls(words, matrix, Pieces.of(np.load(pieces)) if pieces.exists() else None)


def save_words(folder: Path, words: Sequence[str], card: SpaceCard) -> None:
    (folder / "words.txt").write_text("\n".join(words), encoding="utf-8")
    SPACE.write(folder / "card.json", card)


def write_word2vec(space: Space, path: Path) -> None:
    """The file is binary if its name ends in .bin, and else text. Nine digits give back every float32."""
    numbers = " ".join(["%.9g"] * space.dim)
    with path.open("wb") as stream:
        stream.write(f"{len(space.words)} {space.dim}\n".encode())
        for word, row in zip(space.words, space.matrix, strict=True):
            values = row.astype("<f4").tobytes() if path.suffix == ".bin" else (numbers % tuple(row.tolist())).encode()
            stream.write(word.encode() + b" " + values + b"\n")


def save_word2vec(space: Space, path: Path) -> None:
    """Write the file whole or not at all. It may replace only other word vectors."""
    if path.is_dir():
        raise InputError(f"{path} is a folder. Give the name of a file, or use save_pretrained.")
    if path.is_file():
        with path.open("rb") as stream:
            if not re.fullmatch(rb"(\d+ \d+\n)?", stream.readline(100)):
                raise InputError(
                    f"{path} holds something other than word vectors, so nothing is saved. Choose another name."
                )
    save_file(path, lambda new: write_word2vec(space, new))
