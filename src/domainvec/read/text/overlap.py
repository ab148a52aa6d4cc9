"""Find the task's sentences in a corpus, by their phrases, so that line breaks do not matter."""

from collections.abc import Sequence
from typing import TypedDict

import numpy as np
from numpy.typing import NDArray

from domainvec.core.tokeniser import is_word, tokenise
from domainvec.progress import Progress
from domainvec.read.text.corpus import Corpus
from domainvec.read.text.near_copies import shingles
from domainvec.stored import FileFormat

PHRASE = 8  # words; a shorter sentence is never counted as copied


class Overlap(TypedDict):
    documents: int
    sentences: int
    too_short_to_tell: int


OVERLAP = FileFormat[dict[str, Overlap]]()  # by role


class TaskText:
    """A document copies a sentence if it has more than half of that sentence's phrases."""

    def __init__(self, corpus: Corpus, sentences: Sequence[str]) -> None:
        self.corpus = corpus
        index = {word: at for at, word in enumerate(corpus.words)}
        phrases = [
            np.unique(shingles(np.array([index.get(t, -1) for t in tokenise(s) if is_word(t)], np.int64), PHRASE))
            for s in sentences
        ]
        self.sizes = np.array([len(sentence) for sentence in phrases])
        hashes = np.concatenate(phrases)
        order = np.argsort(hashes)
        self.hashes, self.owners = hashes[order], np.repeat(np.arange(len(phrases)), self.sizes)[order]

    def copied_by(self, document: int) -> NDArray[np.intp]:
        """The sentences that a document copies."""
        phrases = np.unique(shingles(self.corpus.word_ids(document), PHRASE))
        starts = np.searchsorted(self.hashes, phrases)
        found = starts < len(self.hashes)
        found[found] = self.hashes[starts[found]] == phrases[found]
        if not found.any():
            return np.zeros(0, np.intp)
        stops = np.searchsorted(self.hashes, phrases[found], "right")
        owners = np.concatenate([self.owners[a:b] for a, b in zip(starts[found], stops, strict=True)])
        sentences, shared = np.unique(owners, return_counts=True)
        return sentences[2 * shared > self.sizes[sentences]]


def copies_task(corpus: Corpus, among: NDArray[np.intp], sentences: Sequence[str]) -> NDArray[np.bool_]:
    """For each document in `among`, whether it copies one of the sentences."""
    task, progress = TaskText(corpus, sentences), Progress("documents compared with the task", len(among))
    copies = np.zeros(len(among), bool)
    for position, document in enumerate(among):
        copies[position] = len(task.copied_by(document))
        progress.add()
    return copies


def count_overlap(corpus: Corpus, sentences: Sequence[str]) -> Overlap:
    """How many documents copy the task's text, and how many of its sentences they copy."""
    task = TaskText(corpus, sentences)
    documents, copied = 0, set()
    for document in range(len(corpus)):
        found = task.copied_by(document)
        documents += bool(len(found))
        copied.update(found.tolist())
    return {"documents": documents, "sentences": len(copied), "too_short_to_tell": int(np.sum(task.sizes == 0))}
