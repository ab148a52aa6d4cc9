"""The CNN as a learner: the task in one cell's vectors. Every cell has the same folds, seeds and settings."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from domainvec.core.cnn_forward import Weights
from domainvec.core.decision import Labels, Probabilities
from domainvec.core.embedding import Matrix, Sentences, embed
from domainvec.core.tokeniser import is_word, tokenise
from domainvec.kernels.cnn_cpu import probabilities
from domainvec.paper.cnn_training import default_epochs, fit
from domainvec.paper.learner import Coverage, Indices, OnPredictor
from domainvec.read.vectors.space import Space

FREQUENT, OFTEN = 100, 5  # a frequent word is among so many of the task's commonest, and occurs at least so often


def scale_of(space: Space) -> float:
    """Give the root mean square of a space's entries, which the random vectors of unknown words imitate."""
    return float(np.sqrt(np.mean(np.square(space.matrix, dtype=np.float64)))) if space.words else 0.25


def coverage_of(sentences: Sentences, space: Space) -> Coverage:
    """Measure how much of the sentences the space knows."""
    words = sentences.words
    known = np.array([word in space for word in words])
    if pieces := space.pieces:  # a word that the tokeniser lacks counts only if it was trained
        strange = [at for at, word in enumerate(words) if known[at] and not pieces.knows(word)]
        spelled = [words[at] for at in strange]
        known[strange] = ~np.isclose(space.rows(spelled), pieces.rows(spelled), atol=1e-5).all(axis=1)
    counts = np.bincount(sentences.all.ids)
    frequent = np.argsort(-counts, kind="stable")[:FREQUENT]
    lacking = [words[at] for at in frequent if not known[at] and counts[at] >= OFTEN]
    return {
        "tokens": float(counts[known].sum() / counts.sum()),
        "words": float(known.mean()),
        "lacking": [word for word in lacking if is_word(word)],
    }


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

    def __init__(
        self, texts: Sequence[str], classes: int, build: Callable[[list[str]], Space], epochs: int | None = None
    ) -> None:
        self.classes = classes
        self.epochs = epochs
        self.sentences = Sentences(map(tokenise, texts))
        space = build(self.sentences.words)
        self.table = embed(self.sentences.words, space, scale_of(space))
        self.width: int | None = space.dim
        self.coverage: Coverage | None = coverage_of(self.sentences, space)

    def fit(self, train: Indices, labels: Labels, seed: Sequence[int], offer: OnPredictor) -> None:
        def after_epoch(epoch: int, weights: Weights) -> None:
            offer(epoch, Network(weights, self.table, self.sentences, multilabel=labels.ndim == 2))

        epochs = self.epochs or default_epochs(len(train))
        fit(self.table, self.sentences, train, labels, self.classes, epochs, seed, after_epoch)
