"""Build a search index from passages and a domain's encoder, and add passages to one."""

from collections import Counter
from collections.abc import Callable

import numpy as np
import regex

from domainvec.core.arrays import Matrix
from domainvec.core.languages import language_of
from domainvec.core.texts import batches
from domainvec.core.tokeniser import tokenise
from domainvec.encode.scripts import script_of, unknown_scripts
from domainvec.search.index import Index
from domainvec.search.keywords import Keywords
from domainvec.search.passages import Passages
from domainvec.serve.static_encoder import StaticEncoder

TO_TELL_THE_LANGUAGE = 1000  # passages
OF_A_SCRIPT = 0.2  # a passage is in each script that has this share of its letters
_NOT_LATIN = regex.compile(r"[^\P{L}\p{Latin}]")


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
