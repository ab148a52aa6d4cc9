"""TF-IDF and its logistic regression."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import Self

import numpy as np

from domainvec.model.arrays import Arrays, Matrix, from_bytes
from domainvec.model.members.member import Body, Member, Texts, Trainer


def terms(tokens: Sequence[str]) -> list[str]:
    """The words and word pairs."""
    return [*tokens, *map(" ".join, pairwise(tokens))]


class Tfidf(Member):
    title = "TF-IDF"

    @classmethod
    def fit(cls, texts: Texts, body: Body, trainer: Trainer, setting: float) -> Self:
        return cls(trainer.tfidf(texts.raw, setting), body)

    def __init__(self, arrays: Arrays, body: Body) -> None:
        super().__init__(arrays, body)
        self.index = {term: at for at, term in enumerate(from_bytes(arrays["terms"]).split("\n"))}
        self.idf, self.coefficients, self.intercepts = arrays["idf"], arrays["coefficients"], arrays["intercepts"]

    def logits(self, texts: Texts) -> Matrix:
        """A term weighs (1 + log count) × idf, and each sentence's weights have length 1."""
        found = [Counter(map(self.index.get, terms(tokens))) for tokens in texts.tokens]
        for counts in found:
            del counts[None]
        ids = np.fromiter((at for counts in found for at in counts), np.intp)
        repeats = np.fromiter((n for counts in found for n in counts.values()), np.float32)
        weights = (1 + np.log(repeats)) * self.idf[ids]
        sizes = np.array([len(counts) for counts in found])
        starts, result = (np.cumsum(sizes) - sizes)[sizes > 0], np.tile(self.intercepts, (len(found), 1))
        if len(starts):
            sums = np.add.reduceat(self.coefficients[ids] * weights[:, None], starts)
            result[sizes > 0] += sums / np.sqrt(np.add.reduceat(weights**2, starts))[:, None]
        return result


MEMBER = Tfidf
