"""Sentences as ids into a table of static vectors."""

import itertools
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from domainvec.core.arrays import Matrix
from domainvec.core.batch import Batch, Numbers
from domainvec.core.memo import Memo
from domainvec.core.pieces import Pieces


class Vectors(Protocol):
    @property
    def dim(self) -> int: ...

    def __contains__(self, word: str) -> bool: ...

    def rows(self, words: Iterable[str]) -> Matrix: ...


class Sentences:
    """`words` has each word once, and `all` has the sentences as places in it."""

    def __init__(self, tokenised: Iterable[Sequence[str]]) -> None:
        rows, index = [*tokenised], defaultdict[str, int](itertools.count().__next__)
        lengths = np.fromiter(map(len, rows), np.int64, len(rows))
        ids = np.fromiter(map(index.__getitem__, itertools.chain.from_iterable(rows)), np.int64, lengths.sum())
        self.all, self.words = Batch(ids, lengths), list(index)

    @cached_property
    def ids(self) -> list[Numbers]:
        return self.all.rows()

    def batch(self, which: Sequence[int] | NDArray[np.intp]) -> Batch:
        return Batch.of([self.ids[at] for at in which])


def by_spelling(word: str, dim: int, scale: float) -> Matrix:
    """Draw a random vector that is the same wherever the word occurs."""
    return np.random.default_rng(zlib.crc32(word.encode())).normal(0, scale, dim).astype(np.float32)


def embed(words: Sequence[str], vectors: Vectors, scale: float, pieces: Pieces | None = None) -> Matrix:
    """Make a table with a row per word. An unknown word gets its vector from its pieces, or else a random one."""
    table = np.empty((len(words), vectors.dim), np.float32)
    known = np.array([word in vectors for word in words], bool)
    table[known] = vectors.rows(word for word, found in zip(words, known, strict=True) if found)
    if unknown := [word for word, found in zip(words, known, strict=True) if not found]:
        table[~known] = pieces.rows(unknown) if pieces else [by_spelling(word, vectors.dim, scale) for word in unknown]
    return table


@dataclass(frozen=True, eq=False)
class WordVectors:
    """A vector for any word."""

    known: Vectors
    scale: float  # the size of an entry in the random vector of an unknown word
    pieces: Pieces | None = None
    _memo: Memo[bytes] = field(default_factory=Memo, init=False, repr=False)

    def _rows(self, words: Sequence[str]) -> Iterator[bytes]:
        return map(np.ndarray.tobytes, embed(words, self.known, self.scale, self.pieces))

    def table(self, words: Sequence[str]) -> Matrix:
        return np.frombuffer(bytearray().join(self._memo(words, self._rows)), np.float32).reshape(-1, self.known.dim)


class VectorFile:
    """An export's `vectors.bin`, held as the bytes that it was read as."""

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
