"""Find the texts that say the same thing again: a retweet, another link, other punctuation, a changed word or two."""

import html
import zlib
from collections.abc import Hashable, Iterable, Sequence

import numpy as np
import regex
from numpy.typing import NDArray
from scipy import sparse

from domainvec.core.tokeniser import fold, without_codes
from domainvec.core.unspaced import SCRIPTS, UNSPACED

Positions = NDArray[np.int64]

SIMILARITY = 0.75  # the share of two texts' word pairs that both have
MIN_SHARED = 8  # word pairs; in a shorter text, one other word makes another statement
SKETCH = 128  # a longer text is known by this many of its word pairs, those with the lowest hashes
# What more texts share than this is a template, a footer or a set phrase. It says nothing of where a text came from.
COMMON_SHARE, COMMON_PAIR, COMMON_CLUSTER = 0.2, (5, 50), 20
BLOCK = 5000  # texts that are compared with all others at once

# Links, names and entity markers. In a script without spaces, the text goes on right after them.
_TRIMMING = regex.compile(rf"(?:https?://|www\.)[^\s{SCRIPTS}]+|(?<![^\W{SCRIPTS}])@[^\W{SCRIPTS}]+|[<\[]/?e\d[>\]]")
_FORWARDED = {"rt", "re", "fw", "fwd"}
_WORD = regex.compile(rf"[a-z0-9]+|\p{{So}}|[^\W_{SCRIPTS}]+|{UNSPACED}")  # emoji count as words

Hashes = NDArray[np.uint64]

_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def shingles(ids: NDArray[np.integer], length: int) -> Hashes:
    """One hash for each n-gram of `length` ids, which matches text whatever its line breaks and punctuation."""
    values = (ids + 2).astype(np.uint64)
    hashes = np.zeros(max(len(ids) - length + 1, 0), np.uint64)
    for offset in range(length):
        hashes = (hashes + values[offset : offset + len(hashes)]) * _MULTIPLIER
        hashes ^= hashes >> np.uint64(29)
    return hashes


def firsts(keys: Iterable[Hashable]) -> Positions:
    """For each key, the position of the first that equals it."""
    seen: dict[Hashable, int] = {}
    return np.array([seen.setdefault(key, at) for at, key in enumerate(keys)], np.int64)


def _words(text: str) -> list[str]:
    words = _WORD.findall(_TRIMMING.sub(" ", text))
    start = next((at for at, word in enumerate(words) if word not in _FORWARDED), 0)
    return words[start:]


def _pairs(words: Sequence[str]) -> Hashes:
    ids = np.fromiter(map(zlib.crc32, map(str.encode, words)), np.int64, len(words))
    return shingles(ids, 2)


def _similar(texts: Sequence[Hashes]) -> Positions:
    """A number for each text, which it shares with those that have most of its word pairs."""
    pairs, columns = np.unique(np.concatenate(texts), return_inverse=True)
    starts = np.cumsum([0, *map(len, texts)])
    held = sparse.csr_array((np.ones(len(columns), bool), columns, starts), shape=(len(texts), len(pairs)))
    held.sum_duplicates()
    common = np.bincount(held.indices) > np.clip(COMMON_SHARE * len(texts), *COMMON_PAIR)
    held.data[common[held.indices]] = False
    held.eliminate_zeros()
    held.data[np.arange(held.nnz) - np.repeat(held.indptr[:-1], np.diff(held.indptr)) >= SKETCH] = False
    held.eliminate_zeros()

    held = held.astype(np.int32)
    sizes, holders, links = np.diff(held.indptr), held.T.tocsr(), []
    for start in range(0, len(texts), BLOCK):
        shared = (held[start : start + BLOCK] @ holders).tocoo()
        needed = SIMILARITY * (sizes[shared.row + start] + sizes[shared.col]) / 2
        shared.data = shared.data >= np.maximum(needed, MIN_SHARED)
        shared.eliminate_zeros()
        links.append(shared)
    return sparse.csgraph.connected_components(sparse.vstack(links), directed=False)[1]


def near_copies(texts: Sequence[str]) -> Positions:
    """For each text, the position of the first text of its cluster.

    Texts are near copies if they have the same words, whatever their punctuation, links, @names and "RT". Longer ones
    also are if they share most of their word pairs. A cluster that would hold much of the list is a template, so its
    texts are told apart by the next stricter rule.
    """
    if not len(texts):
        return np.empty(0, np.int64)
    spellings, wordings, pairs = [], [], []
    for text in texts:
        words = _words(folded := fold(html.unescape(without_codes(text))))
        spellings.append("".join(folded.split()))
        wordings.append("".join(words) or spellings[-1])  # an entity marker may stand within a word
        pairs.append(_pairs(words))
    same_text = firsts(spellings)
    same_words = firsts(wordings[at] for at in same_text)
    different, owner = np.unique(same_words, return_inverse=True)
    similar = firsts(_similar([pairs[at] for at in different])[owner].tolist())

    clusters, distinct = same_text, np.unique(same_text)
    for looser in (same_words, similar):
        sizes = np.bincount(looser[distinct])[looser]
        clusters = np.where(sizes <= max(COMMON_SHARE * len(distinct), COMMON_CLUSTER), looser, clusters)
    return clusters


def first_sources(texts: Sequence[str], documents: Positions) -> Positions:
    """For each text, the first document that has it or a near copy."""
    copies = near_copies(texts)
    first = documents.copy()
    np.minimum.at(first, copies, documents)
    return first[copies]
