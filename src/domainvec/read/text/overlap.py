"""Find the task's sentences in a corpus, by their phrases, so that line breaks do not matter."""

from collections.abc import Sequence
from typing import TypedDict

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from domainvec.core.texts import batched
from domainvec.core.tokeniser import is_word, tokenise
from domainvec.progress import Progress
from domainvec.read.text.copies import copies, phrase_matrix, phrases
from domainvec.read.text.corpus import Corpus
from domainvec.stored import FileFormat

PHRASE = 8  # words; a shorter sentence is never counted as copied


class Overlap(TypedDict):
    documents: int
    sentences: int
    too_short_to_tell: int


OVERLAP = FileFormat[dict[str, Overlap]]()  # by role


def _words(sentence: str) -> list[str]:
    return [*filter(is_word, tokenise(sentence))]


def task_copies(corpus: Corpus, among: NDArray[np.intp], sentences: Sequence[str]) -> sparse.csr_array:
    """Tell which documents in `among` (the rows) have more than half of the phrases of which sentences."""
    index = {word: at for at, word in enumerate(corpus.words)}
    task = [phrases(np.array([index.get(word, -1) for word in _words(text)], np.int64), PHRASE) for text in sentences]
    documents = (phrases(corpus.word_ids(document), PHRASE) for document in among)
    progress = Progress("documents compared with the task", len(among))
    found = []
    # Each batch is sorted together with the task, so it is several times as large.
    for batch in batched(documents, size=max(4 * sum(map(len, task)), 100_000)):
        held = phrase_matrix([*batch, *task])
        found.append(copies(held[: len(batch)], held[len(batch) :], lambda _, size: size // 2 + 1))
        progress.add(len(batch))
    return sparse.vstack(found, format="csr")


def count_overlap(corpus: Corpus, sentences: Sequence[str]) -> Overlap:
    """Count the documents that copy the task's text, and the sentences that they copy."""
    documents, copied = task_copies(corpus, np.arange(len(corpus)), sentences).nonzero()
    too_short = sum(len(_words(sentence)) < PHRASE for sentence in sentences)
    return {"documents": len(set(documents)), "sentences": len(set(copied)), "too_short_to_tell": too_short}
