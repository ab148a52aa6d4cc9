"""Find the texts that copy or quote each other.

Its callers choose the length of a phrase, and how many are enough.
"""

import html
import zlib
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any

import numpy as np
import regex
from numpy.typing import NDArray
from scipy import sparse

from domainvec.core.texts import Sentences
from domainvec.core.tokeniser import SCRIPTS, UNSPACED, fold, is_word, tokenise, without_codes
from domainvec.read.text.sentences import sentences

Hashes = NDArray[np.uint64]

_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)

Positions = NDArray[np.int64]

SIMILARITY = 0.75  # the share of two texts' word pairs that both have
MIN_SHARED = 8  # word pairs; in a shorter text, one other word makes another statement
SKETCH = 128  # a longer text is known by this many of its word pairs, those with the lowest hashes
# What more texts share than this is a template, a footer or a set phrase. It says nothing of where a text came from.
COMMON_SHARE, COMMON_PAIR, COMMON_CLUSTER = 0.2, (5, 50), 20
BLOCK = 5000  # texts that are compared with all others at once

# This finds links, names and entity markers. In a script without spaces, the text goes on right after them.
_TRIMMING = regex.compile(rf"(?:https?://|www\.)[^\s{SCRIPTS}]+|(?<![^\W{SCRIPTS}])@[^\W{SCRIPTS}]+|[<\[]/?e\d[>\]]")
_FORWARDED = {"rt", "re", "fw", "fwd"}
_WORD = regex.compile(rf"[a-z0-9]+|\p{{So}}|[^\W_{SCRIPTS}]+|{UNSPACED}")  # emoji count as words

PHRASE = 5  # words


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


def firsts(keys: Iterable[Hashable]) -> Positions:
    """Give, for each key, the position of the first that equals it."""
    seen: dict[Hashable, int] = {}
    return np.array([seen.setdefault(key, at) for at, key in enumerate(keys)], np.int64)


def _words(text: str) -> list[str]:
    words = _WORD.findall(_TRIMMING.sub(" ", text))
    start = next((at for at, word in enumerate(words) if word not in _FORWARDED), 0)
    return words[start:]


def _pairs(words: Sequence[str]) -> Hashes:
    ids = np.fromiter(map(zlib.crc32, map(str.encode, words)), np.int64, len(words))
    return phrases(ids, 2)


def _similar(texts: Sequence[Hashes]) -> Positions:
    """Number the texts, so that those with most of their word pairs in common have the same number."""
    held = phrase_matrix(texts)
    common = np.bincount(held.indices) > np.clip(COMMON_SHARE * len(texts), *COMMON_PAIR)
    held.data[common[held.indices]] = 0
    held.eliminate_zeros()
    held.data[np.arange(held.nnz) - np.repeat(held.indptr[:-1], np.diff(held.indptr)) >= SKETCH] = 0
    held.eliminate_zeros()

    links = copies(held, held, lambda one, other: np.maximum(SIMILARITY * (one + other) / 2, MIN_SHARED), BLOCK)
    return sparse.csgraph.connected_components(links, directed=False)[1]


def near_copies(texts: Sequence[str]) -> Positions:
    """Give, for each text, the position of the first text of its cluster.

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
    """Give, for each text, the first document that has it or a near copy."""
    clusters = near_copies(texts)
    first = documents.copy()
    np.minimum.at(first, clusters, documents)
    return first[clusters]


def _indicators(numbers: NDArray[np.int64], width: int) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(numbers), bool), (np.arange(len(numbers)), numbers)), (len(numbers), width))


def quotes(sample: Sequence[str], texts: Sequence[str]) -> sparse.csr_array:
    """Tell which sentences of the sample (the rows) quote which texts (the columns).

    An entry is true for a near copy of the text or of one of its sentences, and where the two share half of the
    shorter one's phrases.
    """
    parts = [(part, owner) for owner, text in enumerate(texts) for part in dict.fromkeys([text, *sentences(text)])]
    clusters = near_copies([*sample, *(part for part, _ in parts)])
    ours, theirs = (_indicators(side, len(clusters)) for side in np.split(clusters, [len(sample)]))
    copied = ours @ (theirs.T @ _indicators(np.array([owner for _, owner in parts]), len(texts)))

    words = Sentences([*filter(is_word, tokenise(text))] for text in [*sample, *texts])
    held = phrase_matrix([phrases(ids, min(PHRASE, len(ids))) for ids in words.ids])  # a shorter text is one phrase
    return copied + copies(held[: len(sample)], held[len(sample) :], lambda one, other: np.minimum(one, other) / 2)
