"""Kim's CNN as the judge of a cell's vectors, trained through Lightning."""

import logging
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from domainvec import process
from domainvec.core.decision import Labels, Probabilities
from domainvec.core.layers import FILTERS, WIDTHS, Weights
from domainvec.core.texts import Matrix, Sentences, embed
from domainvec.core.tokeniser import is_word, tokenise
from domainvec.kernels.cnn_cpu import Step, probabilities
from domainvec.paper.lightning import quiet_lightning, train
from domainvec.paper.measures import Coverage, Indices, OnPredictor
from domainvec.read.space import Space

log = logging.getLogger(__name__)

BATCH = 50
DROPOUT = 0.5
MIN_EPOCHS, MIN_UPDATES = 8, 1500

AfterEpoch = Callable[[int, Weights], None]

FREQUENT, OFTEN = 100, 5  # a frequent word is among so many of the task's commonest, and occurs at least so often


def default_epochs(training_sentences: int) -> int:
    return max(MIN_EPOCHS, math.ceil(MIN_UPDATES / math.ceil(training_sentences / BATCH)))


@dataclass
class Batches:
    """The training sentences, shuffled anew for each epoch. Dropout is drawn here, so that each device has the same."""

    sentences: Sentences
    which: NDArray[np.intp]
    labels: Labels  # one, or a row of 0 and 1, for each of `which`
    random: np.random.Generator

    def __len__(self) -> int:
        return math.ceil(len(self.which) / BATCH)

    def order(self) -> list[NDArray[np.intp]]:
        return np.split(self.random.permutation(len(self.which)), range(BATCH, len(self.which), BATCH))

    def __iter__(self) -> Iterator[Step]:
        for part in self.order():
            kept = self.random.random((len(part), len(WIDTHS) * FILTERS), np.float32) >= DROPOUT
            dropout = np.divide(kept, 1 - DROPOUT, dtype=np.float32)
            yield Step(self.sentences.batch(self.which[part]), self.labels[part], dropout)


def run(model: Any, batches: Batches, epochs: int, after_epoch: AfterEpoch, device: str = "cpu") -> None:
    """Train a `KimCNN`, and report its weights after each epoch."""

    def report(trainer: Any, _: Any) -> None:
        after_epoch(trainer.current_epoch + 1, model.weights())

    train(model, batches, epochs, device, on_train_epoch_end=report)


def fit(
    table: Matrix,
    sentences: Sentences,
    which: NDArray[np.intp],
    labels: Labels,
    classes: int,
    epochs: int,
    seed: Sequence[int],
    after_epoch: AfterEpoch,
) -> None:
    """Train on the sentences `which`, and report each epoch's number and a copy of its weights."""
    with quiet_lightning():
        import torch

        from domainvec.paper.cnn_torch import FastCNN, KimCNN

    random, device = np.random.default_rng(seed), process.device()
    log.info(f"Training on {device}, for {epochs} epochs")
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(int(random.integers(2**31)))
        model = (FastCNN if device == "cpu" else KimCNN)(table, classes)
    run(model, Batches(sentences, which, labels, random), epochs, after_epoch, device)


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
