"""The text of one word2vec epoch: each corpus some number of times, mixed, and never copied."""

import heapq
import itertools
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from domainvec.errors import InputError
from domainvec.read.text.corpus import END, Corpus, Ids

BLOCK = 10_000  # tokens; gensim drops what is longer
RARE = -2  # stands for a word below min_count


class TrainingText:
    """GENERAL and DOMAIN are one corpus once. FUSION is the general corpus once and the domain corpus N times."""

    def __init__(self, parts: Sequence[tuple[Corpus, int]], min_count: int) -> None:
        self.parts = parts
        counts: Counter[str] = Counter()
        for corpus, repeats in parts:
            counts.update(dict(zip(corpus.words, (corpus.counts * repeats).tolist(), strict=True)))
        frequent = [(word, count) for word, count in counts.most_common() if count >= min_count]
        if len(frequent) < 2:
            name = parts[0][0].card["sources"][0]["name"]
            raise InputError(
                f"Hardly a word of {name} occurs {min_count} times. Add text, or lower word2vec.min_count."
            )
        self.words = [word for word, _ in frequent]
        self.counts = np.array([count for _, count in frequent])
        index = {word: at for at, word in enumerate(self.words)}
        self._ids = [np.array([*(index.get(w, RARE) for w in corpus.words), END], np.int32) for corpus, _ in parts]

    def __len__(self) -> int:
        """Count the blocks of an epoch."""
        return sum(self._length(part) for part in range(len(self.parts)))

    def blocks(self, first: int = 0) -> Iterator[Ids]:
        """Give one epoch from its block `first`, as ids into `words` with END between documents.

        The corpora are stored shuffled, so taking from each at an even pace is like shuffling them together.
        """
        for _, part, start in itertools.islice(heapq.merge(*map(self._schedule, range(len(self.parts)))), first, None):
            ids = self._ids[part].take(self.parts[part][0].tokens[start : start + BLOCK])
            yield ids[ids != RARE]

    def endless(self, first: int) -> Iterator[Ids]:
        """Give epoch after epoch, less the `first` blocks."""
        yield from self.blocks(first % len(self))
        while True:
            yield from self.blocks()

    def _starts(self, part: int) -> range:
        return range(0, len(self.parts[part][0].tokens), BLOCK)

    def _length(self, part: int) -> int:
        return len(self._starts(part)) * self.parts[part][1]

    def _schedule(self, part: int) -> Iterator[tuple[float, int, int]]:
        starts, length = self._starts(part), self._length(part)
        return (((step + 0.5) / length, part, starts[step % len(starts)]) for step in range(length))
