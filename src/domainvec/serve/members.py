"""The members of the blend: Kim's CNN, and a linear head on each of four kinds of features."""

import itertools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from domainvec.core.arrays import Arrays, Matrix, from_lines, ungrouped, unit
from domainvec.core.cnn_forward import Forward
from domainvec.core.decision import to_logits, to_probabilities
from domainvec.core.embedding import WordVectors
from domainvec.core.head import Head, Sparse
from domainvec.core.texts import Texts
from domainvec.serve.pair_encoder import PairEncoder
from domainvec.serve.terms import Terms

# Each member has this factor on its logits, until held-out texts show a better one.
MEMBERS = {"cnn": 0.35, "mean": 0.35, "tfidf": 0.2, "distilled": 0.8, "encoder": 0.8}

Encoder = Callable[[Sequence[str]], Matrix]


@dataclass(frozen=True, eq=False, repr=False)
class Members:
    """The vectors that were learned without labels, and the arrays that each member has learned from the labels."""

    multilabel: bool
    words: WordVectors
    pairs: PairEncoder | None  # DISTILLED's table for classifying
    encoder: Encoder | None  # the whole base model
    arrays: Mapping[str, Arrays] = field(default_factory=dict)

    @property
    def defaults(self) -> dict[str, float]:
        """The default factor of each member that these vectors allow."""
        needs = {"distilled": self.pairs, "encoder": self.encoder}
        return {name: factor for name, factor in MEMBERS.items() if needs.get(name, True)}

    @cached_property
    def _cnn(self) -> Forward:
        return Forward(ungrouped(self.arrays["cnn"])["0"], self.words.table)

    @cached_property
    def _terms(self) -> Terms:
        return Terms.of(self.arrays["tfidf"])

    @cached_property
    def _word_weights(self) -> dict[str, float]:
        listed = self.arrays["mean"]
        return dict(zip(from_lines(listed["words"]), listed["weights"].tolist(), strict=True))

    def word_means(self, texts: Texts) -> Matrix:
        """Give the weighted mean of each text's word vectors. A word that is not listed weighs 1."""
        words, batch = texts.sentences.words, texts.sentences.all
        weights = np.fromiter(map(self._word_weights.get, words, itertools.repeat(1)), np.float32, len(words))
        table = self.words.table(words)
        table *= weights[:, None]
        totals = np.bincount(batch.owners, weights[batch.ids], len(texts))
        return np.divide(batch.sums(table), np.where(totals > 0, totals, 1)[:, None], dtype=np.float32)

    def features(self, name: str, texts: Texts) -> Matrix | Sparse:
        """Give what a linear member's head reads, with a row for each text."""
        if name == "mean":
            return unit(self.word_means(texts) - self.arrays["mean"]["centre"])
        if name == "tfidf":
            return self._terms.features(texts)
        if name == "distilled":
            assert self.pairs
            return self.pairs.vectors(texts)
        assert self.encoder
        return self.encoder(texts.raw)

    def logits(self, name: str, texts: Texts) -> Matrix:
        """Give a member's logits. They take all classes to be of one size."""
        if name != "cnn":
            return Head.of(self.arrays[name])(self.features(name, texts))
        logits = self._cnn.logits(texts.sentences.words, texts.sentences.all)
        # The round trip bounds the logits, so that a CNN that is sure and wrong cannot outvote the others.
        return to_logits(to_probabilities(logits, self.multilabel), self.multilabel)
