"""A linear head on the mean of a text's word vectors, in which common words weigh less."""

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
        table = self.body.words.table(texts.sentences.words)
        weights = np.array([self._weights.get(word, 1) for word in texts.sentences.words], np.float32)
        means = np.zeros((len(texts), table.shape[1]), np.float32)
        for mean, ids in zip(means, texts.sentences.ids, strict=True):
            if len(ids):
                mean[:] = weights[ids] @ table[ids] / weights[ids].sum()
        return means

    def vectors(self, texts: Texts) -> Matrix:
        return unit(self._means(texts) - self.arrays["centre"])


MEMBER = Mean
