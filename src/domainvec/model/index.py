"""A search index and its folder. It scores every passage, by BM25 and by the cosine of a table's vectors."""

import io
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, TypedDict

import numpy as np
from numpy.typing import NDArray

from domainvec.errors import InputError, whole_number
from domainvec.model.arrays import Matrix
from domainvec.model.keywords import Keywords
from domainvec.model.passages import DOCUMENTS, LINES, Id, Passages
from domainvec.model.requirements import REQUIREMENTS, search_requirements
from domainvec.model.static_encoder import TOKENISER, StaticEncoder
from domainvec.model.texts import checked
from domainvec.model.tokeniser import is_word, tokenise
from domainvec.stored import FileFormat, digests, read_own

CARD, TABLE, VECTORS, BM25 = "index.json", "table.npy", "vectors.npy", "bm25"
MAX_COUNT = 2**31 - 1


class IndexCard(TypedDict):
    documents: int
    passages: int
    language: str
    files: dict[str, str]  # the SHA-256 of each


INDEX = FileFormat[IndexCard](keys=tuple(IndexCard.__annotations__), sealed=True)


SHOWN = 80  # characters of its passage, in a printed hit


class _Pair(NamedTuple):
    id: Id
    score: float


@dataclass(init=False, repr=False, eq=False)  # so that pandas makes a column of each of the four
class Hit(_Pair):
    """The pair (id, score), which also has its document's best `passage`, and that passage's `place`."""

    id: Id
    score: float
    place: str
    passage: str

    def __repr__(self) -> str:
        passage = self.passage if len(self.passage) <= SHOWN else self.passage[:SHOWN] + "…"
        return f"Hit(id={self.id!r}, score={self.score:.3f}, place={self.place!r}, passage={passage!r})"


def _scaled(scores: Matrix) -> Matrix:
    """From 0 for the worst to 1 for the best, in place. Equal scores say nothing, unless there is only one."""
    low, high = scores.min(), scores.max()
    if high == low:
        return np.full_like(scores, high > 0)
    scores -= low
    scores /= high - low
    return scores


def best_passages(scores: Matrix, documents: NDArray[np.int32], count: int, above: float = -np.inf) -> NDArray[np.intp]:
    """The best passage of each of the `count` best documents, of those `above` a score. In a tie, the earlier wins."""
    wanted = count
    while True:
        least = np.partition(scores, -wanted)[-wanted] if wanted < len(scores) else -np.inf
        found = np.flatnonzero(scores >= least if least > above else scores > above)
        found = found[np.argsort(-scores[found], kind="stable")]
        firsts = np.sort(np.unique(documents[found], return_index=True)[1])
        if len(firsts) >= count or least <= above:
            return found[firsts[:count]]
        wanted *= 8


def _read_whole(folder: Path) -> tuple[IndexCard, dict[str, bytes]]:
    """A card and the content of its own files. If another save lands in the meantime, that one is read."""
    while True:
        before = (folder / CARD).stat()
        card = INDEX.read(folder / CARD)
        try:
            return card, {name: read_own(folder, name, card["files"]) for name in card["files"] if name != REQUIREMENTS}
        except (InputError, FileNotFoundError):
            after = (folder / CARD).stat()
            if (after.st_ino, after.st_ctime_ns) == (before.st_ino, before.st_ctime_ns):
                raise


@dataclass(frozen=True, eq=False, repr=False)
class Index:
    passages: Passages
    keywords: Keywords
    encoder: StaticEncoder
    vectors: Matrix  # a row per passage

    @classmethod
    def load(cls, folder: Path) -> "Index":
        """Open a saved index.

        Args:
            folder: A study's `index`, or what `SearchIndex.save` wrote.

        Returns:
            The index.
        """
        if not (folder / CARD).is_file():
            raise InputError(f"{folder} has no {CARD}. Give a study's folder index, or what SearchIndex.save wrote.")
        card, files = _read_whole(folder)
        encoder = StaticEncoder(files[TOKENISER].decode(), np.load(io.BytesIO(files[TABLE])))
        bm25 = {Path(name).name: content for name, content in files.items() if name.startswith(f"{BM25}/")}
        passages = Passages(files[LINES], np.load(io.BytesIO(files[DOCUMENTS])))
        return cls(passages, Keywords.parse(bm25, card["language"]), encoder, np.load(io.BytesIO(files[VECTORS])))

    def write(self, folder: Path) -> None:
        """Write the index's files.

        Args:
            folder: A new, empty folder, which the caller then moves into place.
        """
        self.passages.save(folder)
        self.keywords.save(folder / BM25)
        np.save(folder / TABLE, self.encoder.table)
        np.save(folder / VECTORS, self.vectors)
        (folder / TOKENISER).write_text(self.encoder.tokeniser, encoding="utf-8")
        (folder / REQUIREMENTS).write_text(search_requirements(), encoding="utf-8")
        card: IndexCard = {
            "documents": int(self.passages.documents.max()) + 1,
            "passages": len(self.passages),
            "language": self.keywords.language,
            "files": digests(folder),
        }
        INDEX.write(folder / CARD, card)

    def transform(self, texts: Iterable[str]) -> Matrix:
        """Turn texts into the vectors that the index searches by, for use in another engine.

        Args:
            texts: Documents or queries.

        Returns:
            A row of length 1 for each text. A text without a known token gets zeros.
        """
        return self.encoder.transform(texts)

    def _hits(self, query: str, count: int) -> list[Hit]:
        scores, vector = self.keywords.scores(query), self.transform([query])[0]
        scores /= scores.max() or 1
        if has_meaning := vector.any() and any(map(is_word, tokenise(query))):  # punctuation has a vector too
            scores += _scaled(self.vectors @ vector)
        hits = []
        for at in best_passages(scores, self.passages.documents, count, -np.inf if has_meaning else 0):
            passage = self.passages[at]
            hits.append(hit := Hit(passage.id, float(scores[at]) / 2))
            hit.place, hit.passage = passage.place, passage.text
        return hits

    def search(self, query: str | Iterable[str], count: int = 10) -> Any:
        """Find the documents that best match a query.

        Args:
            query: One query, or a list of them.
            count: How many hits to give at most.

        Returns:
            The hits, best first, or a list of hits for each query. A hit is the pair (id, score), with a score from
            0 to 1. It also has the document's best `passage`, and that passage's `place`. A query has no hits if it
            is empty, or if the index knows no part of it.
        """
        count = whole_number("count", count, 1, MAX_COUNT)
        found = [self._hits(text, count) for text in checked(query)]
        return found[0] if isinstance(query, str) else found
