"""Keyword search: our tokens as terms, scored by the BM25 of bm25s."""

import logging
import tempfile
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import count, pairwise
from pathlib import Path
from typing import Any

import bm25s
import numpy as np
import regex
import Stemmer

from domainvec.model.arrays import Matrix
from domainvec.model.languages import STEMMED, stop_words
from domainvec.model.tokeniser import tokenise
from domainvec.model.unspaced import is_unspaced

logging.getLogger("bm25s").setLevel(logging.NOTSET)  # it sets DEBUG, which would show in any program's log

REMEMBERED = 500_000  # tokens, whose terms are worked out once per collection
_SEARCHABLE, _JOINT = regex.compile(r"[\w\p{So}\p{Sc}]"), regex.compile(r"[.\-_]+")


def _token_terms(stem: Callable[[str], str], stop: frozenset[str], token: str) -> tuple[str, ...]:
    """A compound such as il-6 gives its parts. A code such as 10.0.0.1, whose parts say little, is a term as well."""
    if not _SEARCHABLE.match(token):
        return ()
    parts = [part for part in _JOINT.split(token) if part]
    code = [token] if len(parts) > 2 and any(map(str.isdigit, token)) else []
    return (*(stem(part) for part in parts if part not in stop), *code)


def term_finder(language: str) -> Callable[[str], list[str]]:
    """A function from a text to its terms. A stemmer has state, so each thread needs its own."""
    stem = Stemmer.Stemmer(language, 0).stemWord if language in STEMMED.values() else str
    of_token = lru_cache(REMEMBERED)(partial(_token_terms, stem, stop_words(language)))

    def terms(text: str) -> list[str]:
        tokens = tokenise(text)
        found = [term for token in tokens for term in of_token(token)]
        if not text.isascii():  # in a script without spaces, most words are two tokens
            found += [a + b for a, b in pairwise(tokens) if is_unspaced(a) and is_unspaced(b)]
        return found

    return terms


@dataclass(frozen=True, eq=False, repr=False)
class Keywords:
    language: str
    bm25: Any

    @classmethod
    def of(cls, texts: Iterable[str], language: str) -> "Keywords":
        terms = term_finder(language)
        numbers: dict[str, int] = defaultdict(count().__next__)
        rows = [array("i", map(numbers.__getitem__, terms(text))) for text in texts]
        if not numbers:  # bm25s needs a term, and no query has this one
            rows[0].append(numbers[""])
        bm25 = bm25s.BM25()
        bm25.index(bm25s.tokenization.Tokenized(rows, dict(numbers)), create_empty_token=False, show_progress=False)
        return cls(language, bm25)

    @classmethod
    def parse(cls, files: Mapping[str, bytes], language: str) -> "Keywords":
        with tempfile.TemporaryDirectory() as folder:  # bm25s reads only from a folder
            for name, content in files.items():
                Path(folder, name).write_bytes(content)
            return cls(language, bm25s.BM25.load(folder, show_progress=False))

    def save(self, folder: Path) -> None:
        self.bm25.save(folder, show_progress=False)

    def scores(self, query: str) -> Matrix:
        """Of each text. It is zero for one that has none of the query's terms."""
        numbers = self.bm25.get_tokens_ids(term_finder(self.language)(query))
        return np.asarray(self.bm25.get_scores_from_ids(numbers))
