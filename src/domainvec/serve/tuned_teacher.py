"""The teacher after it has learned the labels: a transformer, and a cosine between its vector and each class's."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from domainvec.core.arrays import Matrix, unit
from domainvec.core.batch import Batch, Numbers
from domainvec.serve.splitter import token_ids

MOST_WINDOWS = 16  # a text gets at most so many, spread evenly over it


@dataclass(frozen=True)
class Windows:
    """The way to cut a text's tokens into stretches that the transformer can read. A cascade's card stores it."""

    tokeniser: str  # the content of a tokenizer.json
    before: list[int]  # the special tokens and the prompt
    after: list[int]
    room: int  # how many of the text's own tokens a window holds

    def _of(self, ids: list[int]) -> list[Numbers]:
        parts = np.array_split(np.array(ids, np.int64), max(-(-len(ids) // self.room), 1))
        kept = np.linspace(0, len(parts) - 1, min(len(parts), MOST_WINDOWS)).round().astype(int)
        return [np.array([*self.before, *parts[at], *self.after] or [0], np.int64) for at in kept]

    def __call__(self, texts: Sequence[str]) -> list[list[Numbers]]:
        return [*map(self._of, token_ids(self.tokeniser, texts))]


@dataclass(frozen=True)
class TunedTeacher:
    windows: Windows
    read: Callable[[Batch], Matrix]  # a vector for each window
    centre: Matrix
    classes: Matrix  # a row for each class, whose length is the scale of its logit

    def logits(self, texts: Sequence[str]) -> Matrix:
        """A text's vector is the mean of its windows'."""
        if not texts:
            return self.classes.T[:0]
        windows = self.windows(texts)
        vectors = unit(self.read(Batch.of([window for own in windows for window in own])))
        counts = np.array([*map(len, windows)])
        means = np.add.reduceat(vectors, counts.cumsum() - counts) / counts[:, None]
        return unit(means - self.centre) @ self.classes.T
