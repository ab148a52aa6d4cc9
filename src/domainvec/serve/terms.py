"""TF-IDF of words, word pairs, and the character n-grams within words.

In a script without spaces the n-grams span the tokens, since those are smaller than its words.
"""

import itertools
from array import array
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from domainvec.core.arrays import Arrays, Batch, Matrix, Memo, Numbers, from_lines, to_lines
from domainvec.core.layers import Sparse
from domainvec.core.sharing import shared_ids
from domainvec.core.texts import Sentences, Texts
from domainvec.core.tokeniser import is_unspaced, rejoined

GRAM_LENGTHS = (2, 3, 4, 5)
MAX_WEIGHTS = 15_000_000  # terms × classes; beyond that, the rarest terms are left out


def _pairs(sentences: Sentences) -> tuple[Iterator[str], Batch]:
    """Give each pair of neighbouring words once, and the sentences as places among those."""
    (ids, lengths), owners, words = sentences.all, sentences.all.owners, np.array(sentences.words, object)
    keys, places = np.unique((ids[:-1] * len(words) + ids[1:])[owners[:-1] == owners[1:]], return_inverse=True)
    first, second = (words[at].tolist() for at in np.divmod(keys, max(len(words), 1)))
    return map(" ".join, zip(first, second, strict=True)), Batch(places, np.maximum(lengths - 1, 0))


def _spelled(texts: Texts) -> Sentences:
    """Give the words within which the n-grams lie."""
    return Sentences(map(rejoined, texts.tokens)) if any(map(is_unspaced, texts.sentences.words)) else texts.sentences


def _grams(word: str) -> list[str]:
    word = f" {word} "
    return [word[at : at + length] for length in GRAM_LENGTHS for at in range(len(word) - length + 1)]


class Terms:
    """A term weighs (1 + log count) × idf. A text's words and pairs have length 1, and so have its n-grams."""

    def __init__(self, words: Sequence[str], grams: Sequence[str], idf: Matrix) -> None:
        self.words = {term: at for at, term in enumerate(words)}
        self.grams = {gram: at for at, gram in enumerate(grams, len(words))}
        self.idf = idf
        self._memo = Memo[bytes]()  # it keeps the columns of each word's n-grams

    @classmethod
    def fit(cls, texts: Texts, classes: int, sources: Numbers | None = None) -> "Terms":
        """Collect the terms of these texts. With `sources`, a number for each text, a term needs three sources."""
        words = sorted([*texts.sentences.words, *_pairs(texts.sentences)[0]])
        grams = sorted({gram for word in _spelled(texts).words for gram in _grams(word)})
        size = len(words) + len(grams)
        halves = cls(words, grams, np.ones(size, np.float32))._counts(texts)[0]
        rows, columns = halves.owners // 2, halves.ids
        frequency = np.bincount(columns, minlength=size)
        if sources is not None:
            frequency *= np.isin(np.arange(size), shared_ids(columns, sources[rows]))
        kept = np.sort(
            np.argsort(-frequency, kind="stable")[: min(np.count_nonzero(frequency), MAX_WEIGHTS // classes)]
        )
        idf = np.log((1 + len(texts)) / (1 + frequency[kept])) + 1
        first, second = np.split(kept, [np.searchsorted(kept, len(words))])
        return cls([words[at] for at in first], [grams[at - len(words)] for at in second], idf.astype(np.float32))

    @classmethod
    def of(cls, arrays: Arrays) -> "Terms":
        return cls(from_lines(arrays["terms"]), from_lines(arrays["grams"]), arrays["idf"])

    def arrays(self) -> Arrays:
        return {"terms": to_lines(self.words), "grams": to_lines(self.grams), "idf": self.idf}

    def _gram_columns(self, words: Sequence[str]) -> Iterator[bytes]:
        for word in words:
            yield array("i", [at for at in map(self.grams.get, _grams(word)) if at is not None]).tobytes()

    def _word_columns(self, terms: Iterable[str], places: Batch) -> Batch:
        columns: Numbers = np.fromiter(map(self.words.get, terms, itertools.repeat(-1)), np.int32)[places.ids]
        return Batch(columns[columns >= 0], np.bincount(places.owners[columns >= 0], minlength=len(places.lengths)))

    def _counts(self, texts: Texts) -> tuple[Batch, Numbers]:
        """Count each text's terms. A text gets two rows of columns: its words and pairs, and then its n-grams."""
        spelled, width = _spelled(texts), len(self.idf)
        found = (
            self._word_columns(texts.sentences.words, texts.sentences.all),
            self._word_columns(*_pairs(texts.sentences)),
            spelled.all.spelled(Batch.of_bytes(self._memo(spelled.words, self._gram_columns))),
        )
        # A key stands for a text and a column. Narrow ones are sorted sooner.
        firsts: Numbers = np.arange(len(texts), dtype=np.int32 if len(texts) * width < 2**31 else np.int64) * width
        keys = np.concatenate([firsts.repeat(lengths) + columns for columns, lengths in found])
        keys, counts = np.unique(keys, return_counts=True)
        starts = keys.searchsorted(np.column_stack([firsts, firsts + len(self.words)]).ravel())
        lengths = np.diff(starts, append=len(keys))
        return Batch(np.subtract(keys, firsts.repeat(2).repeat(lengths), dtype=np.int64), lengths), counts

    def features(self, texts: Texts) -> Sparse:
        halves, counts = self._counts(texts)
        values, used = np.log(counts, dtype=np.float32), halves.lengths > 0
        values += 1
        values *= self.idf.take(halves.ids)
        values /= np.sqrt(np.add.reduceat(values**2, halves.starts[used])).repeat(halves.lengths[used])
        return Sparse(values, halves.ids, np.append(halves.starts[::2], len(values)), len(self.idf))
