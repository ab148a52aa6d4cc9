"""Sublinear TF-IDF over words and word pairs, and logistic regression."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer

from domainvec.classifiers.learner import Coverage, Examples, Indices, OnPredictor
from domainvec.classifiers.logistic import path
from domainvec.model.arrays import Arrays, to_bytes
from domainvec.model.decision import Labels
from domainvec.model.members.tfidf import terms
from domainvec.model.tokeniser import tokenise

MAX_WEIGHTS = 15_000_000  # terms × classes; beyond that, the rarest terms are left out


class TfidfLearner:
    setting = "C"
    width: int | None = None
    coverage: Coverage | None = None

    def __init__(self, examples: Examples) -> None:
        self.counter = CountVectorizer(analyzer=lambda text: terms(tokenise(text)), dtype=np.float32)
        self.counts, self.max_terms = self.counter.fit_transform(examples.texts), MAX_WEIGHTS // examples.classes

    def _features(self, train: Indices) -> tuple[Any, Indices, Any]:
        """Every example's weights, and the terms and idf behind them. Only the training sentences decide those."""
        sentences = self.counts[train].getnnz(axis=0)
        kept = np.sort(np.argsort(-sentences, kind="stable")[: min(np.count_nonzero(sentences), self.max_terms)])
        counts = self.counts[:, kept]
        weighting = TfidfTransformer(sublinear_tf=True).fit(counts[train])
        return weighting.transform(counts), kept, weighting.idf_

    def fit(self, train: Indices, labels: Labels, seed: Sequence[int], offer: OnPredictor) -> None:
        for value, predictor in path(self._features(train)[0], train, labels):
            offer(value, predictor)

    def weights(self, train: Indices, labels: Labels, value: float) -> Arrays:
        """The model with this C, as `model.members.tfidf` takes it."""
        features, kept, idf = self._features(train)
        [(_, model)] = path(features, train, labels, [value])
        names = "\n".join(self.counter.get_feature_names_out()[kept])
        return {"terms": to_bytes(names), "idf": idf.astype(np.float32), **model.weights}
