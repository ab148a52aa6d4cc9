"""From all that was read to the corpus that word2vec sees: filter, sample, shuffle, store."""

import itertools
import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from domainvec.core.texts import batched
from domainvec.core.tokeniser import tokenise
from domainvec.errors import InputError
from domainvec.read.text.corpus import END, Amount, Corpus, CorpusCard, Ids, append, finish
from domainvec.read.text.duplicates import exact_duplicates, near_duplicates
from domainvec.read.text.overlap import task_copies

log = logging.getLogger(__name__)

BATCH_TOKENS = 1 << 20

PERCENTILES = (0, 5, 10, 25, 50, 75, 90, 95, 100)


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
