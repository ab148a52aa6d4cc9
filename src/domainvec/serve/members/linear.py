"""The members that put a linear head on a text's features. A study's linear rivals take the same features."""

import itertools
from abc import abstractmethod
from collections import Counter
from functools import cached_property
from typing import Self

import numpy as np

from domainvec.core.arrays import Arrays, Matrix, from_lines, to_lines, unit
from domainvec.core.batch import Numbers
from domainvec.core.head import Head, Sparse
from domainvec.core.sharing import shared_words
from domainvec.core.texts import Texts
from domainvec.serve.members.member import Embeddings, Member, Trainer
from domainvec.serve.terms import Terms

LEAST_C, MOST_C = 2, 30
USUAL_C, SHRINKAGE = 10, 0.3  # a head's logits grow about as this power of C
TFIDF_C = 5
COMMON = 0.01  # in the mean of a text's word vectors, a word with this share of the labelled text weighs a half
LISTED = 1000  # any rarer word weighs 1


class LinearMember(Member):
    @classmethod
    def prepare(cls, texts: Texts, embeddings: Embeddings, classes: int, sources: Numbers | None) -> Arrays:
        """What `features` needs to know of the training texts. What is never saved needs no `sources`."""
        return {}

    @abstractmethod
    def features(self, texts: Texts) -> Matrix | Sparse:
        """A row per text."""

    @classmethod
    def penalty(cls, trainer: Trainer) -> tuple[float, float]:
        """scikit-learn's C, and a factor on the head. More classes need a weaker penalty, which the factor undoes."""
        c = LEAST_C if trainer.multilabel else min(max(trainer.classes, LEAST_C), MOST_C)
        return c, (USUAL_C / c) ** SHRINKAGE

    @classmethod
    def fit(cls, texts: Texts, embeddings: Embeddings, trainer: Trainer) -> Self:
        prepared = cls.prepare(texts, embeddings, trainer.classes, trainer.sources)
        c, factor = cls.penalty(trainer)
        head = trainer.linear(cls(prepared, embeddings).features(texts), c)
        return cls({**prepared, **{name: factor * array for name, array in head._asdict().items()}}, embeddings)

    def logits(self, texts: Texts) -> Matrix:
        return Head.of(self.arrays)(self.features(texts))


class TfidfHead(LinearMember):
    title = "TF-IDF"

    @classmethod
    def prepare(cls, texts: Texts, embeddings: Embeddings, classes: int, sources: Numbers | None) -> Arrays:
        return Terms.fit(texts, classes, sources).arrays()

    @classmethod
    def penalty(cls, trainer: Trainer) -> tuple[float, float]:
        return TFIDF_C, 1

    @cached_property
    def _terms(self) -> Terms:
        return Terms.of(self.arrays)

    def features(self, texts: Texts) -> Sparse:
        return self._terms.features(texts)


class MeanHead(LinearMember):
    title = "the mean of the word vectors"

    @classmethod
    def weight(cls, embeddings: Embeddings) -> float:
        return 0.35

    @classmethod
    def prepare(cls, texts: Texts, embeddings: Embeddings, classes: int, sources: Numbers | None) -> Arrays:
        counts = Counter(word for tokens in texts.tokens for word in tokens)
        shared = counts if sources is None else shared_words(texts.tokens, sources)
        words = [word for word, _ in counts.most_common(LISTED) if word in shared]
        shares = np.array([counts[word] for word in words], np.float32) / max(counts.total(), 1)
        arrays: Arrays = {"words": to_lines(words), "weights": COMMON / (COMMON + shares)}
        return {**arrays, "centre": cls(arrays, embeddings)._means(texts).mean(axis=0)}

    @cached_property
    def _weights(self) -> dict[str, float]:
        return dict(zip(from_lines(self.arrays["words"]), self.arrays["weights"].tolist(), strict=True))

    def _means(self, texts: Texts) -> Matrix:
        assert self.embeddings.words
        words, batch = texts.sentences.words, texts.sentences.all
        weights = np.fromiter(map(self._weights.get, words, itertools.repeat(1)), np.float32, len(words))
        table = self.embeddings.words.table(words)
        table *= weights[:, None]
        totals = np.bincount(batch.owners, weights[batch.ids], len(texts))
        return np.divide(batch.sums(table), np.where(totals > 0, totals, 1)[:, None], dtype=np.float32)

    def features(self, texts: Texts) -> Matrix:
        return unit(self._means(texts) - self.arrays["centre"])


class DistilledHead(LinearMember):
    title = "DISTILLED"

    @classmethod
    def weight(cls, embeddings: Embeddings) -> float:
        return 0.8 if embeddings.pairs else 0

    def features(self, texts: Texts) -> Matrix:
        assert self.embeddings.pairs
        return self.embeddings.pairs.vectors(texts)


class TransformerHead(LinearMember):
    title = "the encoder"

    @classmethod
    def weight(cls, embeddings: Embeddings) -> float:
        return 0.8 if embeddings.transformer else 0

    def features(self, texts: Texts) -> Matrix:
        assert self.embeddings.transformer
        return self.embeddings.transformer(texts.raw)
