"""Keyword search by BM25. It keeps counts and not scores, so that texts can be added and removed."""

import difflib
import threading
from array import array
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import compress, count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from domainvec.core.arrays import Arrays, Matrix, from_lines, to_lines
from domainvec.search.matching import term_finder

K1, B = 1.5, 0.75  # the constants of BM25, in Lucene's formula
SHORTEST_CORRECTED, LIKENESS = 6, 0.8  # the letters of a misspelt term, and the share of them that must be right


@lru_cache
def _term_finder_of_thread(language: str, thread: int) -> Callable[[str], list[str]]:
    """A finder is kept from query to query. Its stemmer has state, so each thread gets its own."""
    return term_finder(language)


def _rarity(holders: Any, texts: int) -> Matrix:
    return np.asarray(np.log1p((texts - holders + 0.5) / (holders + 0.5)), np.float32)


def _saturation(lengths: NDArray[np.int32], texts: int, total: int) -> Matrix:
    """`texts` and `total` are the number of texts in the whole collection, and the sum of their lengths."""
    return np.asarray(K1 * (1 - B + B * lengths * (texts / max(total, 1))), np.float32)


@dataclass(frozen=True, eq=False, repr=False)
class Keywords:
    """The texts that hold `terms[i]` are `texts[starts[i] : starts[i + 1]]`, and `counts` says how often."""

    language: str
    terms: list[str]  # sorted
    starts: NDArray[np.int64]
    texts: NDArray[np.int32]
    counts: NDArray[np.uint16]
    lengths: NDArray[np.int32]  # how many terms each text has

    @classmethod
    def of(cls, texts: Iterable[str], language: str) -> "Keywords":
        find = term_finder(language)
        numbers: dict[str, int] = defaultdict(count().__next__)
        rows = [array("i", map(numbers.__getitem__, find(text))) for text in texts]
        lengths = np.array([*map(len, rows)], np.int32)
        terms = sorted(numbers)
        ranks = np.argsort([numbers[term] for term in terms])
        # One number stands for a term and a text, so that sorting groups the texts by term.
        pairs = ranks[np.frombuffer(b"".join(rows), np.int32)] * len(rows)
        pairs += np.repeat(np.arange(len(rows), dtype=np.int32), lengths)
        pairs, counts = np.unique(pairs, return_counts=True)
        starts = np.searchsorted(pairs, np.arange(len(terms) + 1) * len(rows))
        return cls(language, terms, starts, (pairs % len(rows)).astype(np.int32), counts.astype(np.uint16), lengths)

    @classmethod
    def from_arrays(cls, arrays: Arrays, language: str) -> "Keywords":
        return cls(language, **{**arrays, "terms": from_lines(arrays["terms"])})  # type: ignore[arg-type]

    def arrays(self) -> dict[str, Any]:
        numbers = {name: getattr(self, name) for name in ("starts", "texts", "counts", "lengths")}
        return {"terms": to_lines(self.terms), **numbers}

    def only(self, kept: NDArray[np.bool_]) -> "Keywords":
        """Keep only these texts. A term that only the others had goes with them."""
        stays = kept[self.texts]
        sizes = np.add.reduceat(stays, self.starts[:-1], dtype=np.int64)
        starts = np.append(0, np.cumsum(sizes[sizes > 0]))
        texts = (np.cumsum(kept, dtype=np.int32) - 1)[self.texts[stays]]
        terms = list(compress(self.terms, sizes))
        return Keywords(self.language, terms, starts, texts, self.counts[stays], self.lengths[kept])

    def __add__(self, other: "Keywords") -> "Keywords":
        terms = list(dict.fromkeys(sorted(self.terms + other.terms)))
        ranks = dict(zip(terms, count()))
        own, theirs = (
            np.repeat(np.array([ranks[term] for term in side.terms], np.int32), np.diff(side.starts))
            for side in (self, other)
        )
        places = np.searchsorted(own, theirs, "right")
        starts = np.searchsorted(np.insert(own, places, theirs), np.arange(len(terms) + 1, dtype=np.int32))
        texts = np.insert(self.texts, places, other.texts + len(self.lengths))
        counts = np.insert(self.counts, places, other.counts)
        return Keywords(self.language, terms, starts, texts, counts, np.append(self.lengths, other.lengths))

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return dict(zip(self.terms, count()))

    def _span(self, term: str) -> slice:
        at = self._numbers.get(term)
        return slice(0) if at is None else slice(self.starts.item(at), self.starts.item(at + 1))

    def holding(self, term: str) -> NDArray[np.int32]:
        return self.texts[self._span(term)]

    def is_held(self, term: str, among: NDArray[np.bool_] | None = None) -> bool:
        """Whether any text has the term, or any of those `among`."""
        return term in self._numbers if among is None else bool(among[self.holding(term)].any())

    def terms_of(self, text: str) -> list[str]:
        return _term_finder_of_thread(self.language, threading.get_ident())(text)

    def _corrected(self, term: str, among: NDArray[np.bool_] | None) -> str:
        """A long word that no text has is taken for the likest term with the same first three letters."""
        if len(term) < SHORTEST_CORRECTED or not term.isalpha() or self.is_held(term, among):
            return term
        near = self.terms[bisect_left(self.terms, term[:3]) : bisect_left(self.terms, term[:3] + "\uffff")]
        alike = difflib.get_close_matches(term, filter(str.isalpha, near), len(near) or 1, LIKENESS)
        return next((other for other in alike if self.is_held(other, among)), term)

    def query_terms(self, query: str, among: NDArray[np.bool_] | None = None) -> list[str]:
        """A query of stop words alone means a name, such as IT."""
        return [self._corrected(term, among) for term in self.terms_of(query) or self.terms_of(query.upper())]

    @cached_property
    def _weights(self) -> Matrix:
        """What each entry of `texts` adds to the score of its text."""
        holders = np.diff(self.starts)
        rarity = _rarity(holders, len(self.lengths))
        saturation = _saturation(self.lengths, len(self.lengths), self.lengths.sum())
        return np.repeat(rarity, holders) * (self.counts / (self.counts + saturation[self.texts]))

    def _entries(self, spans: Iterable[slice], among: NDArray[np.bool_]) -> Iterator[tuple[NDArray[np.int32], Matrix]]:
        """Yield each term's texts and their weights, as if the collection held only those `among`."""
        lengths = self.lengths[among]
        size, total = len(lengths), lengths.sum()
        for span in spans:
            seen = np.flatnonzero(among[self.texts[span]])
            texts, counts = self.texts[span][seen], self.counts[span][seen]
            saturation = _saturation(self.lengths[texts], size, total)
            yield texts, _rarity(len(texts), size) * (counts / (counts + saturation))

    def scores(self, query: str, among: NDArray[np.bool_] | None = None) -> Matrix:
        """A text scores zero if it has none of the query's terms, or if `among` leaves it out."""
        spans = [*map(self._span, self.query_terms(query, among))]
        whole = ((self.texts[span], self._weights[span]) for span in spans)
        scores = np.zeros(len(self.lengths), np.float32)
        for texts, weights in whole if among is None else self._entries(spans, among):
            np.add.at(scores, texts, weights)
        return scores
