"""A linear head on the mean of a text's word vectors, in which common words weigh less."""

import itertools
from collections import Counter
from functools import cached_property

import numpy as np

from domainvec.model.arrays import Arrays, Matrix, from_lines, to_lines, unit
from domainvec.model.members.member import Body, Trainer
from domainvec.model.members.vector_head import VectorHead
from domainvec.model.texts import Texts

COMMON = 0.01  # a word with this share of the labelled text weighs a half
LISTED = 1000  # any rarer word weighs 1


class Mean(VectorHead):
    title = "the mean of the word vectors"

    @classmethod
    def weight(cls, body: Body) -> float:
        return 0.35

    @classmethod
    def prepare(cls, texts: Texts, body: Body, trainer: Trainer) -> Arrays:
        counts = Counter(word for tokens in texts.tokens for word in tokens)
        uses = {(word, source) for tokens, source in zip(texts.tokens, trainer.sources, strict=True) for word in tokens}
        sources = Counter(word for word, _ in uses)
        words = [word for word, _ in counts.most_common(LISTED) if sources[word] > 1]
        shares = np.array([counts[word] for word in words], np.float32) / max(counts.total(), 1)
        arrays: Arrays = {"words": to_lines(words), "weights": COMMON / (COMMON + shares)}
        return {**arrays, "centre": cls(arrays, body)._means(texts).mean(axis=0)}

    @cached_property
    def _weights(self) -> dict[str, float]:
        return dict(zip(from_lines(self.arrays["words"]), self.arrays["weights"].tolist(), strict=True))

    def _means(self, texts: Texts) -> Matrix:
        words, batch = texts.sentences.words, texts.sentences.all
        weights = np.fromiter(map(self._weights.get, words, itertools.repeat(1)), np.float32, len(words))
        table = self.body.words.table(words)
        table *= weights[:, None]
        totals = np.bincount(batch.owners, weights[batch.ids], len(texts))
        return np.divide(batch.sums(table), np.where(totals > 0, totals, 1)[:, None], dtype=np.float32)

    def vectors(self, texts: Texts) -> Matrix:
        return unit(self._means(texts) - self.arrays["centre"])


MEMBER = Mean
