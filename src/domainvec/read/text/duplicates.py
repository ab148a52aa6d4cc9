"""Find documents that repeat an earlier one, exactly or nearly."""

import hashlib

import numpy as np
from datasketch import MinHash
from numpy.typing import NDArray

from domainvec.progress import Progress
from domainvec.read.text.copies import Hashes, phrases
from domainvec.read.text.corpus import Corpus

PHRASE = 3  # words
THRESHOLD = 0.75  # Jaccard similarity; changing 2% of the words leaves about 0.89
MIN_WORDS = 20  # in a shorter text, one other word makes another statement
BANDS, ROWS = 16, 4  # a pair at the threshold shares a band 99.8% of the time


def _first_with_same(keys: NDArray) -> NDArray[np.intp]:
    _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
    return first[inverse]


def exact_duplicates(corpus: Corpus, among: NDArray[np.intp]) -> NDArray[np.bool_]:
    """Tell for each document in `among` whether an earlier one has the same tokens."""
    digests = np.fromiter((hashlib.blake2b(corpus[at].tobytes(), digest_size=16).digest() for at in among), "S16")
    return _first_with_same(digests) != np.arange(len(among))


def near_duplicates(corpus: Corpus, among: NDArray[np.intp]) -> NDArray[np.bool_]:
    """Tell for each document in `among` whether a kept, earlier one shares most of its phrases.

    A corpus is too large for a `phrase_matrix`, so MinHash proposes the pairs to compare. The true similarity decides,
    so chance never costs a document.
    """

    def phrase_set(position: int) -> Hashes:
        return np.unique(phrases(corpus.word_ids(among[position]), PHRASE))

    long = np.flatnonzero([len(corpus.word_ids(at)) >= MIN_WORDS for at in among])
    # The bands are plain arrays: datasketch's own index would take kilobytes per document.
    bands = np.empty((BANDS, len(long)), np.uint64)
    sketch = MinHash(BANDS * ROWS, hashfunc=int)
    progress = Progress("documents sketched", len(long))
    for column, position in enumerate(long.tolist()):
        sketch.clear()
        values = (phrase_set(position) >> np.uint64(32)).tolist()
        for start in range(0, len(values), 4096):
            sketch.update_batch(values[start : start + 4096])
        bands[:, column] = phrases(sketch.hashvalues.astype(np.int64), ROWS)[::ROWS]
        progress.add()

    keeper = np.arange(len(among))
    candidates = np.stack([long[_first_with_same(band)] for band in bands], axis=1)
    for column in np.flatnonzero((candidates != long[:, None]).any(axis=1)).tolist():
        position = int(long[column])
        own = phrase_set(position)
        for earlier in sorted(set(keeper[candidates[column]]) - {position}):
            other = phrase_set(earlier)
            common = len(np.intersect1d(own, other, assume_unique=True))
            if common >= THRESHOLD * (len(own) + len(other) - common):
                keeper[position] = earlier
                break
    return keeper != np.arange(len(among))
