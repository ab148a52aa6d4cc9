"""Sentences as ids into a table of static vectors."""

import zlib
from collections.abc import Iterable, Sequence
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from domainvec.model.arrays import Matrix
from domainvec.model.pieces import Pieces


class Vectors(Protocol):
    @property
    def dim(self) -> int: ...

    def __contains__(self, word: str) -> bool: ...

    def rows(self, words: Iterable[str]) -> Matrix: ...


class Batch(NamedTuple):
    """Sentences packed end to end, without padding."""

    ids: NDArray[np.int64]
    lengths: NDArray[np.int64]


class Sentences:
    def __init__(self, tokenised: Iterable[Sequence[str]]) -> None:
        index: dict[str, int] = {}
        self.ids = [np.array([index.setdefault(t, len(index)) for t in tokens], np.int64) for tokens in tokenised]
        self.words = list(index)

    def batch(self, which: Sequence[int] | NDArray[np.intp]) -> Batch:
        chosen = [self.ids[at] for at in which]
        return Batch(np.concatenate(chosen), np.array([len(ids) for ids in chosen]))


def by_spelling(word: str, dim: int, scale: float) -> Matrix:
    """A random vector that is the same wherever the word occurs."""
    return np.random.default_rng(zlib.crc32(word.encode())).normal(0, scale, dim).astype(np.float32)


def embed(words: Sequence[str], vectors: Vectors, scale: float, pieces: Pieces | None = None) -> Matrix:
    """A row per word. An unknown word gets its vector from its pieces, or else a random one."""
    table = np.empty((len(words), vectors.dim), np.float32)
    known = np.array([word in vectors for word in words], bool)
    table[known] = vectors.rows(word for word, found in zip(words, known, strict=True) if found)
    if unknown := [word for word, found in zip(words, known, strict=True) if not found]:
        table[~known] = pieces.rows(unknown) if pieces else [by_spelling(word, vectors.dim, scale) for word in unknown]
    return table


class WordVectors(NamedTuple):
    """A vector for any word."""

    known: Vectors
    scale: float  # of the random ones
    pieces: Pieces | None = None

    def table(self, words: Sequence[str]) -> Matrix:
        return embed(words, self.known, self.scale, self.pieces)
