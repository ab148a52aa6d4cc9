"""A search index and its folder. It scores every passage, by BM25 and by the cosine of a table's vectors."""

import io
import itertools
import string
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, TypedDict

import numpy as np
from numpy.typing import NDArray

from domainvec.core.arrays import Matrix, parse_arrays, unit
from domainvec.core.tokeniser import stop_words, tokenise
from domainvec.errors import InputError
from domainvec.search import old_indexes
from domainvec.search.keywords import Keywords, Phrase, quoted_phrases, unquoted_if_prose
from domainvec.search.passages import DOCUMENTS, LINES, Id, Passages
from domainvec.serve.requirements import REQUIREMENTS, search_requirements
from domainvec.serve.splitter import token_ids
from domainvec.serve.static_encoder import TOKENISER, StaticEncoder, own_words, without_words
from domainvec.stored import FileFormat, digests, read_own, read_whole

CARD, TABLE, VECTORS, KEYWORDS = "index.json", "table.npy", "vectors.npy", "keywords.npz"
MAX_COUNT = 2**31 - 1
LEAST_SPREAD = 0.05  # cosines that differ by less are not stretched over the whole scale


class IndexCard(TypedDict):
    documents: int
    passages: int
    language: str
    spent: int  # no number below this is given as an id
    files: dict[str, str]  # the SHA-256 of each


INDEX = FileFormat[IndexCard](3, old_indexes.UPGRADES, tuple(IndexCard.__annotations__), sealed=True)
SHOWN = 80  # characters of its passage, in a printed hit


class _Pair(NamedTuple):
    id: Id
    score: float


@dataclass(init=False, repr=False, eq=False)
class Hit(_Pair):  # type: ignore[misc]
    """The pair (id, score), which also has its document's best `passage`, and that passage's `place`."""

    id: Id
    score: float
    place: str
    passage: str

    ndim = 0  # pandas makes a column of each field of a dataclass, unless it takes that for a sequence

    def __repr__(self) -> str:
        passage = self.passage if len(self.passage) <= SHOWN else self.passage[:SHOWN] + "…"
        return f"Hit(id={self.id!r}, score={self.score:.3f}, place={self.place!r}, passage={passage!r})"


def best_passages(scores: Matrix, documents: NDArray[np.int32], count: int, above: float = -np.inf) -> NDArray[np.intp]:
    """Find the best passage of the `count` best documents that score over `above`. In a tie, the earlier wins."""
    wanted = count
    sample = scores[::16]  # its n-th best is a floor that at least n of all the scores reach
    while True:
        least = np.partition(sample, -wanted)[-wanted] if wanted < len(sample) else -np.inf
        found = np.flatnonzero(scores >= least if least > above else scores > above)
        found = found[np.argsort(-scores[found], kind="stable")]
        firsts = np.sort(np.unique(documents[found], return_index=True)[1])
        if len(firsts) >= count or least <= above:
            return found[firsts[:count]]
        wanted *= 8


def _read_files(folder: Path) -> tuple[IndexCard, dict[str, bytes]]:
    card = INDEX.read(folder / CARD)
    return card, {name: read_own(folder, name, card["files"]) for name in card["files"] if name != REQUIREMENTS}


def _number_after(ids: Iterable[Id]) -> int:
    return max(map(int, filter(str.isdecimal, map(str, ids))), default=-1) + 1


@dataclass(frozen=True, eq=False, repr=False)
class Index:
    passages: Passages
    keywords: Keywords
    encoder: StaticEncoder
    vectors: Matrix  # a row per passage; it is zero for one that the encoder cannot read
    spent: int = 0  # no number below this is given as an id, since a removed document may have had it

    @classmethod
    def load(cls, folder: Path) -> "Index":
        if not (folder / CARD).is_file():
            raise InputError(f"{folder} has no {CARD}. Give a study's folder index, or what SearchIndex.save wrote.")
        card, files = read_whole(folder / CARD, _read_files)
        vectors = np.load(io.BytesIO(files.pop(VECTORS)))  # popped, so that the large files are not all held twice
        if DOCUMENTS in files:
            passages = Passages.parse(files[LINES], files[DOCUMENTS])
            keywords = Keywords.from_arrays(parse_arrays(files.pop(KEYWORDS)), card["language"])
        else:
            passages, keywords = old_indexes.passages_and_keywords(files[LINES], card["language"])
        encoder = StaticEncoder(files[TOKENISER].decode(), np.load(io.BytesIO(files[TABLE])))
        return cls(passages, keywords, encoder, vectors, card["spent"])

    def write(self, folder: Path) -> None:
        """The folder must be new and empty. The caller then moves it into place."""
        self.passages.save(folder)
        np.savez(folder / KEYWORDS, allow_pickle=False, **self.keywords.arrays())
        np.save(folder / TABLE, self.encoder.table)
        np.save(folder / VECTORS, self.vectors)
        (folder / TOKENISER).write_text(self.encoder.tokeniser, encoding="utf-8")
        (folder / REQUIREMENTS).write_text(search_requirements(), encoding="utf-8")
        card: IndexCard = {
            "documents": len(self.passages.ids),
            "passages": len(self.passages),
            "language": self.keywords.language,
            "spent": self.spent,
            "files": digests(folder),
        }
        INDEX.write(folder / CARD, card)

    def next_id(self) -> int:
        """Give a number above every id that the index has or had."""
        return max(self.spent, _number_after(self.passages.ids))

    def changed(self, removed: Collection[Id], added: "Index | None" = None) -> "Index":
        """Give a copy without the `removed` documents. Those `added` must have the same encoder and language."""
        passages, keywords, columns = self.passages, self.keywords, self.vectors.T
        kept = ~passages.named(removed)
        rows = kept[passages.documents]
        if not kept.all():
            passages, keywords, columns = passages.only(kept), keywords.only(rows), columns.compress(rows, axis=1)
        if added:
            passages, keywords = passages + added.passages, keywords + added.keywords
            columns = np.hstack([columns, added.vectors.T])
        spent = max(self.spent, _number_after(removed))
        index = Index(passages, keywords, self.encoder, np.asfortranarray(columns.T), spent)
        return index if rows.all() else index._forgetting(self.passages[at].text for at in np.flatnonzero(~rows))

    def _forgetting(self, removed: Iterable[str]) -> "Index":
        """The tokeniser loses its own words that only these texts had. Gaps among public words would spell them."""
        if not (own := own_words(self.encoder)):
            return self

        def is_gone(word: str) -> bool:
            terms = self.keywords.terms_of(word)
            holders = min(map(self.keywords.holding, terms), key=len, default=())
            return bool(terms) and not any(word in tokenise(self.passages[at].text) for at in holders)

        gone = set(filter(is_gone, own.keys() & itertools.chain.from_iterable(map(tokenise, removed))))
        return replace(self, encoder=without_words(self.encoder, gone))

    @cached_property
    def _fillers(self) -> set[int]:
        """The tokens of stop words and of punctuation."""
        found = token_ids(self.encoder.tokeniser, [*stop_words(self.keywords.language), *string.punctuation])
        return {ids[0] for ids in found if len(ids) == 1 and self.encoder.table[ids].any()}

    @cached_property
    def _unread(self) -> NDArray[np.intp]:
        return np.flatnonzero(~self.vectors.any(axis=1))

    @cached_property
    def _own_words(self) -> dict[int, str]:
        return {row: word for word, row in own_words(self.encoder).items()}

    def _is_hidden(self, token: int, allowed: NDArray[np.bool_]) -> bool:
        """Whether a token is an own word that no allowed passage has. Its vector would show that others have it."""
        terms = self.keywords.terms_of(self._own_words.get(token, ""))
        return not all(self.keywords.is_held(term, allowed) for term in terms)

    def _add_meaning(self, query: str, scores: Matrix, allowed: NDArray[np.bool_] | None) -> bool:
        """Add each passage's likeness to the query to its score, and say whether the vectors know the query at all.

        The least alike of the `allowed` passages gains 0. The most alike gains the share of the words that are known.
        """
        (ids,) = token_ids(self.encoder.tokeniser, [query])
        rows = self.encoder.table[ids]
        if allowed is not None:
            rows[[self._is_hidden(at, allowed) for at in ids]] = 0
        known = rows[[at not in self._fillers for at in ids]].any(axis=1)
        if not (known.any() and any(map(str.isalnum, query))):  # a symbol has a vector too
            return False
        weight = int(np.count_nonzero(known)) / known.size
        meaning = self.vectors @ unit(rows.sum(axis=0))
        seen = meaning if allowed is None else meaning[allowed]
        low, high = seen.min(), seen.max()
        meaning -= high
        meaning *= weight / max(high - low, LEAST_SPREAD)
        meaning += weight
        meaning[self._unread] = weight * (scores[self._unread] > 0)  # so they rank no worse than by their words alone
        scores += meaning
        return True

    def _quoting(self, phrases: Sequence[Phrase], scores: Matrix) -> Iterator[int]:
        """Yield each document's best passage among those that have all the phrases, best first."""
        found = np.flatnonzero(scores > -np.inf)
        for term in (term for phrase in phrases for term in phrase.terms(self.keywords.language)):
            found = found[np.isin(found, self.keywords.holding(term), kind="table")]
        seen = set()
        for at in found[np.argsort(-scores[found], kind="stable")]:
            passage = self.passages[at]
            if passage.id not in seen and all(phrase.is_in(passage.text) for phrase in phrases):
                seen.add(passage.id)
                yield at

    def search(self, query: str, count: int, among: NDArray[np.bool_] | None = None) -> list[Hit]:
        """`among` says of each document whether it may be a hit. The others count for nothing in any score."""
        documents = self.passages.documents
        allowed = None if among is None else among[documents]
        if not (len(documents) if allowed is None else allowed.any()):
            return []
        query = unquoted_if_prose(query)
        scores = self.keywords.scores(query, allowed)
        scores /= scores.max() or 1
        above = -np.inf if self._add_meaning(query, scores, allowed) else 0
        if allowed is not None:
            scores = np.where(allowed, scores, -np.inf)
        best: Iterable[int]
        if phrases := quoted_phrases(query):
            best = itertools.islice(self._quoting(phrases, scores), count)
        else:
            best = best_passages(scores, documents, count, above)
        hits = []
        for at in best:
            passage = self.passages[at]
            hit = Hit(passage.id, max(float(scores[at]), 0) / 2)
            hit.place, hit.passage = passage.place, passage.text
            hits.append(hit)
        return hits
