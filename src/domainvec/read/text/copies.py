"""The detector of copies: a text is the set of its phrases, and it copies another if the two share enough of them.

Its callers choose the length of a phrase, and how many are enough.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Hashes = NDArray[np.uint64]

_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def phrases(ids: NDArray[np.integer], length: int) -> Hashes:
    """Hash each run of `length` word ids."""
    values = (ids + 2).astype(np.uint64)
    hashes = np.zeros(max(len(ids) - length + 1, 0), np.uint64)
    for offset in range(length):
        hashes = (hashes + values[offset : offset + len(hashes)]) * _MULTIPLIER
        hashes ^= hashes >> np.uint64(29)
    return hashes


def phrase_matrix(texts: Sequence[Hashes]) -> sparse.csr_array:
    """Give a matrix of 0 and 1, with a row per text and a column per phrase. The lowest hash comes first."""
    distinct, columns = np.unique(np.concatenate(texts), return_inverse=True)
    starts = np.cumsum([0, *map(len, texts)])
    held = sparse.csr_array((np.ones(len(columns), bool), columns, starts), shape=(len(texts), len(distinct)))
    held.sum_duplicates()
    return held.astype(np.int32)


def copies(
    texts: sparse.csr_array, originals: sparse.csr_array, needed: Callable[[Any, Any], Any], at_once: int = 500
) -> sparse.csr_array:
    """Tell which texts (the rows) copy which originals (the columns). Both are parts of one `phrase_matrix`.

    `needed` takes the numbers of phrases of a text and of an original, and gives how many the two must share.
    The texts are compared so many `at_once`, since a set phrase can link each of them to every original.
    """
    sizes, original_sizes = np.diff(texts.indptr), np.diff(originals.indptr)
    holders = originals.T.tocsr()
    blocks = []
    for start in range(0, texts.shape[0], at_once):
        shared = (texts[start : start + at_once] @ holders).tocoo()
        shared.data = shared.data >= needed(sizes[start + shared.row], original_sizes[shared.col])
        shared.eliminate_zeros()
        blocks.append(shared)
    return sparse.csr_array(sparse.vstack(blocks))
