"""Build an index, and search and change it."""

import threading
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, Self

import numpy as np
import regex

from domainvec.core.arrays import Matrix
from domainvec.core.texts import batches, checked
from domainvec.core.tokeniser import language_of, tokenise
from domainvec.encode.scripts import script_of, unknown_scripts
from domainvec.errors import InputError, whole_number
from domainvec.saving import barriers, save_folder
from domainvec.search.index import CARD, MAX_COUNT, Index
from domainvec.search.keywords import Keywords
from domainvec.search.passages import Id, Passages, checked_ids, passages_of_texts
from domainvec.serve.static_encoder import StaticEncoder

TO_TELL_THE_LANGUAGE = 1000  # passages
OF_A_SCRIPT = 0.2  # a passage is in each script that has this share of its letters
_NOT_LATIN = regex.compile(r"[^\P{L}\p{Latin}]")

_CHANGING = threading.Lock()  # so that no thread's change is lost; a search never waits


def passage_vectors(transform: Callable[[list[str]], Matrix], passages: Passages) -> Matrix:
    """The matrix is stored column by column, which is quicker to multiply by a query."""
    dim = transform([passages[0].text]).shape[1]
    vectors = np.empty((len(passages), dim), np.float32, order="F")
    done = 0
    for batch in batches(passage.searched for passage in passages):
        vectors[done : done + len(batch)] = transform(batch)
        done += len(batch)
    return vectors


def _unreadable(tokeniser: str, passages: Passages) -> list[int]:
    """The passages in a script that the tokeniser does not know."""
    written: dict[int, set[str | None]] = {}
    words: Counter[str] = Counter()
    for at, text in enumerate(passages.texts()):
        if not text.isascii() and _NOT_LATIN.search(text):
            letters = Counter(filter(None, map(script_of, text)))
            written[at] = {script for script in letters if letters[script] >= OF_A_SCRIPT * letters.total()}
            words.update(tokenise(text))
    unknown = unknown_scripts(tokeniser, words, may_be_cut=True)
    return [at for at, scripts in written.items() if not scripts.isdisjoint(unknown)]


def indexed(passages: Passages, encoder: StaticEncoder, language: str) -> Index:
    """Index passages without training the encoder on them."""
    keywords = Keywords.of((passage.searched for passage in passages), language)
    vectors = passage_vectors(encoder.transform, passages) if len(passages) else encoder.table[:0].copy()
    vectors[_unreadable(encoder.tokeniser, passages)] = 0
    return Index(passages, keywords, encoder, vectors)


def build_index(passages: Passages, encoder: StaticEncoder, taught: bool, language: str | None, seed: int) -> Index:
    """`taught` says whether the encoder had a teacher. Without a `language`, the passages tell it."""
    from domainvec.search.crops import SAMPLE, trained_on_crops  # a server that adds documents lacks SciPy

    language = language or language_of(passage.text for passage in passages.sample(TO_TELL_THE_LANGUAGE))
    return indexed(passages, trained_on_crops(encoder, passages.sample(SAMPLE), taught, seed), language)


def passages_given(documents: Iterable[str] | str | Path, ids: Any, beside: Index | None = None) -> Passages:
    """Cut a caller's texts, or the files at a path. They get their ids as the documents of the index `beside` did."""
    if not isinstance(documents, str | Path):
        return passages_of_texts(documents, ids, beside.next_id() if beside and ids is None else 0)
    from domainvec.read.files.locate import source_at  # a server may lack what reads files
    from domainvec.search.cutting import read_passages

    source = source_at(documents)
    if ids is not None:
        raise InputError("Files bring their own ids: a table's column id, or else their names. Leave out ids.")
    whole_files = beside is not None and any(passage.is_of_a_file for passage in beside.passages.sample(1000))
    return read_passages([source], whole_files=whole_files)


def files_given(documents: Iterable[str] | str | Path) -> list[Path]:
    if not isinstance(documents, str | Path):
        return []
    from domainvec.read.files.locate import visible_files

    return visible_files(str(Path(documents).expanduser()))


class Searcher:
    """A search index. A change replaces `_index` in one step, so a search in another thread sees none or all of it."""

    def __init__(self, index: Index, folder: Path) -> None:
        self._index = index
        self._barriers = barriers([folder / CARD])

    def _current(self) -> Index:
        return self._index

    def search(self, query: str | Iterable[str], count: int = 10, among: Iterable[Id] | None = None) -> Any:
        """Find the documents that best match a query.

        Args:
            query: One query, or a list of them. In a short one, a phrase in double quotes must occur in each hit.
            count: How many hits to give at most.
            among: The ids of the only documents that may be hits. They are scored as if the index had no others.
                Ids that the index lacks are ignored.

        Returns:
            The hits, best first, or a list of hits for each query. A hit is the pair (id, score), with a score from
            0 to 1. It also has the document's best `passage`, and that passage's `place`. A query has no hits if it
            is empty, or if the index knows no part of it.
        """
        index = self._current()
        count = whole_number("count", count, 1, MAX_COUNT)
        allowed = None if among is None else index.passages.named(checked_ids(among))
        found = [index.search(text, count, allowed) for text in checked(query)]
        return found[0] if isinstance(query, str) else found

    def add(self, documents: Iterable[str] | str | Path, ids: Iterable[Id] | None = None) -> Self:
        """Index more documents. One with a known id replaces the old one. The vectors learn nothing from them.

        Args:
            documents: A list of texts, or the path of a file or folder. Each file replaces all that it gave before.
            ids: A string or whole number for each text. By default they count on from the highest ever used.

        Returns:
            This index.
        """
        with _CHANGING:
            index = self._current()
            passages = passages_given(documents, ids, index)
            files = files_given(documents)
            replaced = passages.ids + (index.passages.read_from(files) if files else [])
            self._barriers = self._barriers | barriers(files)
            self._index = index.changed(replaced, indexed(passages, index.encoder, index.keywords.language))
        return self

    def remove(self, ids: Iterable[Id] | Id) -> Self:
        """Take documents out. The next `save` leaves nothing of their text.

        Args:
            ids: Their ids. If the index lacks one, nothing is removed.

        Returns:
            This index.
        """
        names = checked_ids(ids)
        with _CHANGING:
            index = self._current()
            if unknown := [name for name in names if str(name) not in index.passages.numbers]:
                raise InputError(f"The index has no document with the id {unknown[0]!r}, so nothing is removed.")
            self._index = index.changed(names)
        return self

    def transform(self, X: Iterable[str]) -> Matrix:
        """Turn texts into the vectors that the index searches by, for use in another engine.

        Args:
            X: Documents or queries.

        Returns:
            A row of length 1 for each text. A text without a known token gets zeros.
        """
        return self._current().encoder.transform(X)

    def save(self, folder: str | Path) -> None:
        """Write the index, for `domainvec.load` and `domainvec search`. It holds the documents' whole text.

        It is as private as the files that it was read from.

        Args:
            folder: Where to write. An earlier save there is replaced.
        """
        save_folder(Path(folder).expanduser(), CARD, self._current().write, self._barriers)
