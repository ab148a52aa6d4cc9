"""TF-IDF of words, word pairs, and the character n-grams within words.

In a script without spaces the n-grams span the tokens, since those are smaller than its words.
"""

import itertools
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from domainvec.model.arrays import Arrays, Matrix, from_lines, to_lines
from domainvec.model.head import Sparse
from domainvec.model.texts import Texts
from domainvec.model.unspaced import rejoined

Numbers = NDArray[np.int64]

GRAM_LENGTHS = (2, 3, 4, 5)
MAX_WEIGHTS = 15_000_000  # terms × classes; beyond that, the rarest terms are left out
CACHED_WORDS, CACHED_LETTERS = 100_000, 20


def _words_and_pairs(tokens: Sequence[str]) -> list[str]:
    return [*tokens, *map(" ".join, itertools.pairwise(tokens))]


def _grams(word: str) -> Iterator[str]:
    word = f" {word} "
    return (word[at : at + length] for length in GRAM_LENGTHS for at in range(len(word) - length + 1))


class Terms:
    """A term weighs (1 + log count) × idf. A text's words and pairs have length 1, and so have its n-grams."""

    def __init__(self, words: Sequence[str], grams: Sequence[str], idf: Matrix) -> None:
        self.words = {term: at for at, term in enumerate(words)}
        self.grams = {gram: at for at, gram in enumerate(grams, len(words))}
        self.idf = idf
        self._grams_of: dict[str, list[int]] = {}

    @classmethod
    def fit(cls, texts: Texts, classes: int, sources: Numbers | None = None) -> "Terms":
        """The terms of these texts. With `sources`, a number for each text, only the terms that two sources have."""
        words = sorted({term for tokens in texts.tokens for term in _words_and_pairs(tokens)})
        spelled = {word for tokens in texts.tokens for word in rejoined(tokens)}
        grams = sorted({gram for word in spelled for gram in _grams(word)})
        size = len(words) + len(grams)
        rows, columns, _ = cls(words, grams, np.ones(size, np.float32))._counts(texts)
        frequency = np.bincount(columns, minlength=size)
        if sources is not None:
            least, most = np.full(size, sources.max()), np.full(size, sources.min())
            np.minimum.at(least, columns, sources[rows])
            np.maximum.at(most, columns, sources[rows])
            frequency[least == most] = 0
        kept = np.sort(
            np.argsort(-frequency, kind="stable")[: min(np.count_nonzero(frequency), MAX_WEIGHTS // classes)]
        )
        idf = np.log((1 + len(texts)) / (1 + frequency[kept])) + 1
        first, second = np.split(kept, [np.searchsorted(kept, len(words))])
        return cls([words[at] for at in first], [grams[at - len(words)] for at in second], idf.astype(np.float32))

    @classmethod
    def of(cls, arrays: Arrays) -> "Terms":
        """Format 2 has no n-grams."""
        return cls(from_lines(arrays["terms"]), from_lines(arrays["grams"]) if "grams" in arrays else [], arrays["idf"])

    def arrays(self) -> Arrays:
        return {"terms": to_lines(self.words), "grams": to_lines(self.grams), "idf": self.idf}

    def _columns(self, tokens: Sequence[str]) -> list[int]:
        found = [at for at in map(self.words.get, _words_and_pairs(tokens)) if at is not None]
        for word in rejoined(tokens):
            if (known := self._grams_of.get(word)) is None:
                known = [at for at in map(self.grams.get, _grams(word)) if at is not None]
                if len(self._grams_of) < CACHED_WORDS and len(word) <= CACHED_LETTERS:
                    self._grams_of[word] = known
            found += known
        return found

    def _counts(self, texts: Texts) -> tuple[Numbers, Numbers, Numbers]:
        """Each text with each of its terms, and how often it has that."""
        width = max(len(self.idf), 1)
        each = [np.array(self._columns(tokens), np.int64) + row * width for row, tokens in enumerate(texts.tokens)]
        keys, counts = np.unique(np.concatenate([np.empty(0, np.int64), *each]), return_counts=True)
        return *np.divmod(keys, width), counts

    def features(self, texts: Texts) -> Sparse:
        rows, columns, counts = self._counts(texts)
        values, halves = (1 + np.log(counts)) * self.idf[columns], 2 * rows + (columns >= len(self.words))
        values /= np.sqrt(np.bincount(halves, values**2))[halves]
        starts = np.searchsorted(rows, np.arange(len(texts) + 1))
        return Sparse(values.astype(np.float32), columns, starts, len(self.idf))
