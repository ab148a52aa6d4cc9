"""Hashes of word n-grams, which match text whatever its line breaks and punctuation."""

import numpy as np
from numpy.typing import NDArray

Hashes = NDArray[np.uint64]

_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def shingles(ids: NDArray[np.integer], length: int) -> Hashes:
    """One hash for each n-gram of `length` ids."""
    values = (ids + 2).astype(np.uint64)
    hashes = np.zeros(max(len(ids) - length + 1, 0), np.uint64)
    for offset in range(length):
        hashes = (hashes + values[offset : offset + len(hashes)]) * _MULTIPLIER
        hashes ^= hashes >> np.uint64(29)
    return hashes
