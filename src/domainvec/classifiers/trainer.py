"""What the members of the blend are fitted with."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from domainvec.classifiers.cnn_training import fit
from domainvec.classifiers.learner import Examples
from domainvec.classifiers.logistic import path
from domainvec.classifiers.tfidf import TfidfLearner
from domainvec.model.arrays import Arrays, Matrix
from domainvec.model.decision import Labels
from domainvec.model.embedding import Sentences
from domainvec.model.head import Head


@dataclass(frozen=True)
class LabelTrainer:
    labels: Labels
    classes: int
    seed: Sequence[int]

    def linear(self, features: Any, penalty: float) -> Head:
        [(_, model)] = path(features, np.arange(len(self.labels)), self.labels, [penalty])
        return Head.of(model.weights)

    def tfidf(self, texts: Sequence[str], penalty: float) -> Arrays:
        return TfidfLearner(Examples(texts, self.classes)).weights(np.arange(len(texts)), self.labels, penalty)

    def cnn(self, table: Matrix, sentences: Sentences, number: int, epochs: int) -> Arrays:
        last: deque[Arrays] = deque(maxlen=1)
        everything, seed = np.arange(len(self.labels)), [*self.seed, number]
        fit(table, sentences, everything, self.labels, self.classes, epochs, seed, lambda _, found: last.append(found))
        return last[0]
