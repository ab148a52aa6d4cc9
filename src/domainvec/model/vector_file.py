"""An export's `vectors.bin`, mapped into memory, so that a prediction reads only the rows of its words."""

import mmap
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from domainvec.model.embedding import Matrix


class VectorFile:
    def __init__(self, path: Path) -> None:
        self.path = path.absolute()
        with path.open("rb") as stream:
            self.content = mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ)
        count, self.dim = map(int, self.content.readline().split())
        self.offsets: dict[str, int] = {}
        at = self.content.tell()
        for _ in range(count):
            space = self.content.find(b" ", at)
            self.offsets[self.content[at:space].decode()] = space + 1
            at = space + 2 + 4 * self.dim

    def __reduce__(self) -> tuple[type, tuple[Path]]:
        """A memory map cannot be sent to another process, but that process can map the file."""
        return VectorFile, (self.path,)

    def __contains__(self, word: str) -> bool:
        return word in self.offsets

    def rows(self, words: Iterable[str]) -> Matrix:
        rows = b"".join(self.content[at : at + 4 * self.dim] for at in map(self.offsets.__getitem__, words))
        return np.frombuffer(rows, "<f4").reshape(-1, self.dim)
