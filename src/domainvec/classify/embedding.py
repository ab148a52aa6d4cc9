"""Sentences as ids into a table of static vectors."""

import zlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from domainvec.vectors.space import Matrix, Space


class Batch(NamedTuple):
    """Sentences packed end to end, without padding."""

    ids: NDArray[np.int64]
    lengths: NDArray[np.int64]


class Sentences:
    def __init__(self, tokenised: Sequence[Sequence[str]]) -> None:
        index: dict[str, int] = {}
        self.ids = [np.array([index.setdefault(t, len(index)) for t in tokens], np.int64) for tokens in tokenised]
        self.words = list(index)

    def batch(self, which: Sequence[int] | NDArray[np.intp]) -> Batch:
        chosen = [self.ids[at] for at in which]
        return Batch(np.concatenate(chosen), np.array([len(ids) for ids in chosen]))

    def coverage(self, space: Space) -> dict[str, float]:
        known = np.array([word in space for word in self.words])
        return {"tokens": float(known[np.concatenate(self.ids)].mean()), "words": float(known.mean())}


def scale_of(space: Space) -> float:
    """The root mean square of the entries, which random vectors imitate."""
    return float(np.sqrt(np.mean(np.square(space.matrix, dtype=np.float64)))) if space.words else 0.25


def embed(words: Sequence[str], space: Space, scale: float) -> Matrix:
    """A row per word. An unknown word gets a random vector, seeded by its spelling."""
    table = np.empty((len(words), space.dim), np.float32)
    for at, word in enumerate(words):
        if word in space:
            table[at] = space.matrix[space.index[word]]
        else:
            table[at] = np.random.default_rng(zlib.crc32(word.encode())).normal(0, scale, space.dim)
    return table
