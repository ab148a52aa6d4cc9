"""The base model's frozen sentence vectors, and logistic regression."""

from collections.abc import Sequence
from pathlib import Path

from domainvec.classifiers import process
from domainvec.classifiers.learner import Coverage, Examples, Indices, OnPredictor
from domainvec.classifiers.logistic import path
from domainvec.model.arrays import Arrays
from domainvec.model.decision import Labels
from domainvec.model.encoder import Encoder


class EncoderLearner:
    setting = "C"
    coverage: Coverage | None = None

    def __init__(self, examples: Examples, folder: Path) -> None:
        self.encoder = Encoder(folder, process.device())
        self.features = self.encoder(examples.texts)
        self.width: int | None = self.features.shape[1]

    def fit(self, train: Indices, labels: Labels, seed: Sequence[int], offer: OnPredictor) -> None:
        for value, predictor in path(self.features, train, labels):
            offer(value, predictor)

    def weights(self, train: Indices, labels: Labels, value: float) -> Arrays:
        [(_, model)] = path(self.features, train, labels, [value])
        return model.weights
