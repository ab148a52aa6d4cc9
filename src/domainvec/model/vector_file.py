"""An export's `vectors.bin`, held as the bytes that it was read as."""

from collections.abc import Iterable

import numpy as np

from domainvec.model.arrays import Matrix


class VectorFile:
    def __init__(self, content: bytes) -> None:
        self.content, at = content, content.index(b"\n") + 1
        count, self.dim = map(int, content[:at].split())
        self.offsets: dict[str, int] = {}
        for _ in range(count):
            space = content.find(b" ", at)
            self.offsets[content[at:space].decode()] = space + 1
            at = space + 2 + 4 * self.dim

    def __contains__(self, word: str) -> bool:
        return word in self.offsets

    def rows(self, words: Iterable[str]) -> Matrix:
        rows = b"".join(self.content[at : at + 4 * self.dim] for at in map(self.offsets.__getitem__, words))
        return np.frombuffer(rows, "<f4").reshape(-1, self.dim)
