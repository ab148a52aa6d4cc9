"""Search by words: a query's terms and phrases, and BM25."""

import difflib
import threading
import unicodedata
from array import array
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import accumulate, compress, count, pairwise
from typing import Any

import numpy as np
import regex
import Stemmer
from numpy.typing import NDArray

from domainvec.core.arrays import Arrays, Matrix, from_lines, to_lines
from domainvec.core.tokeniser import SCRIPTS, STEMMED, fold, is_unspaced, is_word, stop_words, tokenise

REMEMBERED = 500_000  # tokens, whose terms are worked out once per collection
BESIDE_A_PHRASE, BESIDE_IT_IN_A_QUESTION = 6, 3  # words outside the quotes; a query with more is prose

_SEARCHABLE = regex.compile(r"[\w\p{So}\p{Sc}]")
_ACCENTS = regex.compile(r"(?<=[\p{Latin}\p{Greek}])\p{Mn}+")
_PLAIN_LETTERS = str.maketrans({"ß": "ss", "æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "\u0131": "i"})
_PART = regex.compile(r"(?P<number>\d+(?:\.\d+)*)|(?P<korean>\p{Hangul}+)|[^\d\p{Hangul}.\-_]+")
_JOINT = regex.compile(r"(?<!\d)[.\-_]+|[.\-_]+(?!\d)")  # a mark between digits stays, or 1.3 would be 13
_CAMEL_CASE = regex.compile(r"\b\w+\p{Lu}\w+")
_HUMP = regex.compile(r"(?<=\p{Ll}{2})(?=\p{Lu}\p{L})|(?<=\p{Lu}{2})(?=\p{Lu}\p{Ll}{2})")
_CAPITALS = regex.compile(r"\b\p{Lu}{2,}\b")
_QUOTE = regex.compile('["“”„«»「」]')
_QUOTED = regex.compile(r'(?<![a-zA-Z\d])["“„«「]([^"“”„«»「」]+)["“”»」]')  # after a digit, " means inches
_SPACED_LETTER = rf"[^\W_\p{{Hangul}}{SCRIPTS}]"

K1, B = 1.5, 0.75  # the constants of BM25, in Lucene's formula
SHORTEST_CORRECTED, LIKENESS = 6, 0.8  # the letters of a misspelt term, and the share of them that must be right


def without_accents(text: str) -> str:
    """Only Latin and Greek letters lose theirs, since in other scripts a mark makes another letter."""
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFD", text))).translate(_PLAIN_LETTERS)


def _words(token: str) -> Iterator[str]:
    """Yield the parts of a token such as covid-19, and then the parts joined."""
    parts = list(_PART.finditer(token))
    for part in parts:
        if part["number"]:  # 6.8.2 is a version of 6 and of 6.8
            yield from accumulate(part[0].split("."), "{}.{}".format)
        elif part["korean"]:  # a particle joins its noun, so a word is its first syllable and each pair of them
            yield part[0][0]
            yield from map("".join, pairwise(part[0]))
        else:
            yield part[0]
    if len(parts) > 1:
        yield _JOINT.sub("", token)


def term_finder(language: str) -> Callable[[str], list[str]]:
    """Make a function from a text to its terms. A stemmer has state, so each thread needs its own."""
    stem = Stemmer.Stemmer(language, 0).stemWord if language in STEMMED.values() else str
    stop = stop_words(language)
    stop_letters = {word for word in stop if len(word) == 1}

    @lru_cache(REMEMBERED)
    def of_token(token: str) -> tuple[str, ...]:
        """A word with accents gives a term without them too."""
        if token.isascii() and token.isalpha():  # most tokens are plain letters, and this is five times quicker
            return () if token in stop else (stem(token),)
        words = _words(token) if _SEARCHABLE.match(token) else ()
        spellings = (spelling for word in words if word not in stop for spelling in (word, without_accents(word)))
        return tuple(dict.fromkeys(stem(spelling) for spelling in spellings if spelling not in stop))

    def terms(text: str) -> list[str]:
        tokens = tokenise(text.replace("\xad", "-"))  # a soft hyphen may be one that belongs to its word
        found = [term for token in tokens for term in of_token(token)]
        for word in _CAMEL_CASE.findall(text):
            if len(parts := _HUMP.split(word)) > 1:
                found += [term for part in parts for term in of_token(fold(part))]
        # A stop word counts as the A of "vitamin A", and as a name such as IT, unless all is in capitals.
        found += [f"{word} {b}" for a, b in pairwise(tokens) if b in stop_letters for word in of_token(a)[-1:]]
        if len(tokens) < 3 or not text.isupper():
            found += [word for word in _CAPITALS.findall(text) if word.lower() in stop]
        if not text.isascii():  # in a script without spaces, most words are two tokens
            found += [a + b for a, b in pairwise(tokens) if is_unspaced(a) and is_unspaced(b)]
        return found

    return terms


def plain(text: str) -> str:
    return without_accents(fold(text))


class Phrase:
    """Words that must stand in this order, whatever their case, their accents and the marks between them."""

    def __init__(self, text: str) -> None:
        self.words = [word for word in regex.split(r"\.?[\s\-,;:!?]+", plain(text)) if word]
        edge = rf"(?:(?<!{_SPACED_LETTER})|(?!{_SPACED_LETTER}))"
        inner = r"[\W_]*".join(map(regex.escape, self.words))
        self._pattern = regex.compile(rf"{edge}(?<!\d\.(?=\d)){inner}{edge}")

    def terms(self, language: str) -> list[str]:
        """Give the terms that every text with the phrase has. "fur" may be the stop word "für", which has none."""
        find, stop = term_finder(language), set(map(plain, stop_words(language)))
        return [term for word in self.words if word not in stop for term in find(word)]

    def is_in(self, text: str) -> bool:
        return self._pattern.search(plain(text)) is not None


def _is_prose(query: str) -> bool:
    outside = tokenise(_QUOTED.sub(" ", query).replace("'", ""))
    words = sum(0.5 if is_unspaced(token) else 1 for token in filter(is_word, outside))
    return words > (BESIDE_IT_IN_A_QUESTION if outside[-1:] in (["?"], ["؟"]) else BESIDE_A_PHRASE)


def unquoted_if_prose(query: str) -> str:
    """A pasted question or abstract loses its quotes, since its author did not mean them to demand a phrase."""
    return _QUOTE.sub(" ", query) if _QUOTED.search(query) and _is_prose(query) else query


def quoted_phrases(query: str) -> list[Phrase]:
    return [Phrase(text.strip(" .,;:!?")) for text in _QUOTED.findall(query) if _SEARCHABLE.search(text)]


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
