"""Train the CNN, through Lightning."""

import logging
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from domainvec import process
from domainvec.core.cnn_forward import FILTERS, WIDTHS, Weights
from domainvec.core.decision import Labels
from domainvec.core.embedding import Matrix, Sentences
from domainvec.kernels.cnn_cpu import Step
from domainvec.paper.lightning import quiet_lightning, train

log = logging.getLogger(__name__)

BATCH = 50
DROPOUT = 0.5
MIN_EPOCHS, MIN_UPDATES = 8, 1500

AfterEpoch = Callable[[int, Weights], None]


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
