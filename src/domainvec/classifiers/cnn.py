"""The CNN as a learner: the task in one cell's vectors. Every cell has the same folds, seeds and settings."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from domainvec.classifiers.cnn_cpu import probabilities
from domainvec.classifiers.cnn_training import default_epochs, fit
from domainvec.classifiers.learner import Coverage, Examples, Indices, OnPredictor
from domainvec.model.cnn import Weights
from domainvec.model.decision import Labels, Probabilities
from domainvec.model.embedding import Matrix, Sentences, embed
from domainvec.model.tokeniser import is_word, tokenise
from domainvec.vectors.space import Space

FREQUENT, OFTEN = 100, 5  # a frequent word is among so many of the task's commonest, and occurs at least so often


def scale_of(space: Space) -> float:
    """The root mean square of the entries, which the random vectors of unknown words imitate."""
    return float(np.sqrt(np.mean(np.square(space.matrix, dtype=np.float64)))) if space.words else 0.25


@dataclass(frozen=True)
class Network:
    """The CNN after one epoch."""

    weights: Weights
    table: Matrix
    sentences: Sentences
    multilabel: bool = False

    def __call__(self, which: Indices) -> Probabilities:
        return probabilities(self.weights, self.table, self.sentences, which, self.multilabel)


class CnnLearner:
    setting = "epoch"

    def __init__(self, examples: Examples, build: Callable[[list[str]], Space]) -> None:
        self.examples, self.sentences = examples, Sentences(map(tokenise, examples.texts))
        space = build(self.sentences.words)
        self.scale = scale_of(space)
        self.table = embed(self.sentences.words, space, self.scale)
        known = np.array([word in space for word in self.sentences.words])
        if pieces := space.pieces:  # a word that the tokeniser lacks counts only if it was trained
            strange = [at for at, word in enumerate(self.sentences.words) if not pieces.knows(word)]
            untrained = pieces.rows([self.sentences.words[at] for at in strange])
            known[strange] &= ~np.isclose(self.table[strange], untrained, atol=1e-5).all(axis=1)
        self.width: int | None = space.dim
        counts = np.bincount(np.concatenate(self.sentences.ids))
        frequent = np.argsort(-counts, kind="stable")[:FREQUENT]
        lacking = [self.sentences.words[at] for at in frequent if not known[at] and counts[at] >= OFTEN]
        self.coverage: Coverage | None = {
            "tokens": float(counts[known].sum() / counts.sum()),
            "words": float(known.mean()),
            "lacking": [word for word in lacking if is_word(word)],
        }

    def fit(self, train: Indices, labels: Labels, seed: Sequence[int], offer: OnPredictor) -> None:
        def after_epoch(epoch: int, weights: Weights) -> None:
            offer(epoch, Network(weights, self.table, self.sentences, multilabel=labels.ndim == 2))

        epochs = self.examples.epochs or default_epochs(len(train))
        fit(self.table, self.sentences, train, labels, self.examples.classes, epochs, seed, after_epoch)
