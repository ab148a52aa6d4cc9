"""Clean a corpus: drop duplicates and copies of the task, filter, sample and shuffle."""

import hashlib
import itertools
import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypedDict

import numpy as np
from datasketch import MinHash
from numpy.typing import NDArray
from scipy import sparse

from domainvec.core.texts import batched
from domainvec.core.tokeniser import is_word, tokenise
from domainvec.errors import InputError
from domainvec.progress import Progress
from domainvec.read.text.copies import Hashes, copies, phrase_matrix, phrases
from domainvec.read.text.corpus import END, Amount, Corpus, CorpusCard, Ids, append, finish
from domainvec.stored import FileFormat

log = logging.getLogger(__name__)

SHINGLE = 3  # words
THRESHOLD = 0.75  # Jaccard similarity; changing 2% of the words leaves about 0.89
MIN_WORDS = 20  # in a shorter text, one other word makes another statement
BANDS, ROWS = 16, 4  # a pair at the threshold shares a band 99.8% of the time

PHRASE = 8  # words; a shorter sentence is never counted as copied

BATCH_TOKENS = 1 << 20

PERCENTILES = (0, 5, 10, 25, 50, 75, 90, 95, 100)


def _first_with_same(keys: NDArray) -> NDArray[np.intp]:
    _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
    return first[inverse]


def exact_duplicates(corpus: Corpus, among: NDArray[np.intp]) -> NDArray[np.bool_]:
    """Tell for each document in `among` whether an earlier one has the same tokens."""
    digests = np.fromiter((hashlib.blake2b(corpus[at].tobytes(), digest_size=16).digest() for at in among), "S16")
    return _first_with_same(digests) != np.arange(len(among))


def near_duplicates(corpus: Corpus, among: NDArray[np.intp]) -> NDArray[np.bool_]:
    """Tell for each document in `among` whether a kept, earlier one shares most of its phrases.

    A corpus is too large for a `phrase_matrix`, so MinHash proposes the pairs to compare. The true similarity decides,
    so chance never costs a document.
    """

    def phrase_set(position: int) -> Hashes:
        return np.unique(phrases(corpus.word_ids(among[position]), SHINGLE))

    long = np.flatnonzero([len(corpus.word_ids(at)) >= MIN_WORDS for at in among])
    # The bands are plain arrays: datasketch's own index would take kilobytes per document.
    bands = np.empty((BANDS, len(long)), np.uint64)
    sketch = MinHash(BANDS * ROWS, hashfunc=int)
    progress = Progress("documents sketched", len(long))
    for column, position in enumerate(long.tolist()):
        sketch.clear()
        values = (phrase_set(position) >> np.uint64(32)).tolist()
        for start in range(0, len(values), 4096):
            sketch.update_batch(values[start : start + 4096])
        bands[:, column] = phrases(sketch.hashvalues.astype(np.int64), ROWS)[::ROWS]
        progress.add()

    keeper = np.arange(len(among))
    candidates = np.stack([long[_first_with_same(band)] for band in bands], axis=1)
    for column in np.flatnonzero((candidates != long[:, None]).any(axis=1)).tolist():
        position = int(long[column])
        own = phrase_set(position)
        for earlier in sorted(set(keeper[candidates[column]]) - {position}):
            other = phrase_set(earlier)
            common = len(np.intersect1d(own, other, assume_unique=True))
            if common >= THRESHOLD * (len(own) + len(other) - common):
                keeper[position] = earlier
                break
    return keeper != np.arange(len(among))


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


def similarities(corpus: Corpus, among: NDArray[np.intp], sentences: Sequence[str]) -> NDArray[np.float64]:
    """Score each document in `among` as the paper's filter does: by its TF-IDF cosine to all the sentences together."""
    frequency = np.zeros(len(corpus.words))
    for document in among:
        frequency[np.unique(corpus.word_ids(document))] += 1
    rarity = np.log((1 + len(among)) / (1 + frequency)) + 1

    seen = Counter(token for sentence in sentences for token in tokenise(sentence))
    task = np.array([seen[word] for word in corpus.words]) * corpus.is_word * rarity
    task /= np.linalg.norm(task) or 1

    scores = np.empty(len(among))
    for position, document in enumerate(among):
        ids, counts = np.unique(corpus.word_ids(document), return_counts=True)
        weights = counts * rarity[ids]
        scores[position] = weights @ task[ids] / np.linalg.norm(weights)
    spread = zip(PERCENTILES, np.percentile(scores, PERCENTILES), strict=True)
    log.info("Similarity to the task, by percentile: " + ", ".join(f"{p}%: {value:.3f}" for p, value in spread))
    return scores


@dataclass(frozen=True)
class Steps:
    seed: int = 0
    deduplicate: bool = False
    min_similarity: float | None = None
    exclude_task: bool = False
    max_words: int | None = None


def clean(read: Corpus, steps: Steps, folder: Path, training: Sequence[str] = (), task: Sequence[str] = ()) -> None:
    """Store the documents that pass `steps`, and a card of what each step dropped.

    `training` holds the first run's training sentences, and `task` all of them.
    """
    sizes = np.fromiter((len(read.word_ids(at)) for at in range(len(read))), np.int64)
    kept = np.arange(len(read))
    dropped: dict[str, Amount] = {}

    def drop(step: str, which: NDArray[np.bool_], way_out: str = "") -> NDArray[np.intp]:
        dropped[step] = {"documents": int(which.sum()), "words": int(sizes[kept[which]].sum())}
        log.info(f"Dropped as {step}: {dropped[step]}")
        if which.all():
            raise InputError(f"No document of {read.card['sources'][0]['name']} is left. {way_out}")
        return kept[~which]

    if steps.deduplicate:
        kept = drop("exact_duplicates", exact_duplicates(read, kept))
        kept = drop("near_duplicates", near_duplicates(read, kept))
    if steps.min_similarity is not None:
        scores = similarities(read, kept, training)
        way_out = f"Lower corpus.min_similarity: the best score is {scores.max():.3f}."
        kept = drop("dissimilar", scores < steps.min_similarity, way_out)
    if steps.exclude_task:
        is_copy = task_copies(read, kept, task).sum(axis=1) > 0
        kept = drop("task_copies", is_copy, "Each copies the task; unset corpus.exclude_task.")

    kept = np.random.default_rng(steps.seed).permutation(kept)
    words = int(sizes[kept].sum())
    if steps.max_words and steps.max_words < words:
        before = np.cumsum(sizes[kept]) - sizes[kept]
        kept = drop("over_the_cap", before >= steps.max_words)
        dropped["over_the_cap"]["words"] = words - steps.max_words  # the last document is cut to fit
        words = steps.max_words

    card: CorpusCard = {**read.card, "dropped": dropped, "kept": {"documents": len(kept), "words": words}}
    log.info(f"Kept: {card['kept']}")
    last_words = words - int(sizes[kept[:-1]].sum())
    counts = np.zeros(len(read.words), np.int64)
    for tokens in _batches(read, kept, last_words):
        np.add.at(counts, tokens[tokens != END], 1)
    by_count = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    renumbered = np.full(len(counts) + 1, END, np.int32)  # the extra entry maps END to itself
    renumbered[by_count] = np.arange(len(by_count))

    folder.mkdir()
    for tokens in _batches(read, kept, last_words):
        append(folder, renumbered[tokens])
    finish(folder, [read.words[at] for at in by_count], counts[by_count], card)


def _batches(read: Corpus, kept: NDArray[np.intp], last_words: int) -> Iterator[Ids]:
    """Give the kept documents, each closed by END, and the last one cut to `last_words`."""
    last = read[kept[-1]]
    documents = itertools.chain(map(read.__getitem__, kept[:-1]), [last[np.cumsum(read.is_word[last]) <= last_words]])
    end = np.array([END], np.int32)
    for batch in batched(documents, BATCH_TOKENS):
        yield np.concatenate([part for document in batch for part in (document, end)])
