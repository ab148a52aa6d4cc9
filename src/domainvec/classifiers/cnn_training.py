"""Train the CNN, through Lightning."""

import logging
import math
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from domainvec.classifiers import process
from domainvec.classifiers.cnn_cpu import Step
from domainvec.model.cnn import FILTERS, WIDTHS, Weights
from domainvec.model.decision import Labels
from domainvec.model.embedding import Matrix, Sentences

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


@contextmanager
def _quiet_lightning() -> Iterator[None]:
    """Import Lightning and silence its advice, which is not for our users. A caller's own settings come back."""
    with warnings.catch_warnings():
        process.import_lightning()
        levels = {name: logging.getLogger(name).level for name in ("pytorch_lightning", "lightning_fabric")}
        for name in levels:
            logging.getLogger(name).setLevel(logging.ERROR)
            warnings.filterwarnings("ignore", module=name)
        try:
            yield
        finally:
            for name, level in levels.items():
                logging.getLogger(name).setLevel(level)


def run(model: Any, batches: Batches, epochs: int, after_epoch: AfterEpoch, device: str = "cpu") -> None:
    """Lightning's loop over a `KimCNN`."""
    with _quiet_lightning():
        import pytorch_lightning as pl
        from pytorch_lightning.plugins.environments import LightningEnvironment

        def report(trainer: pl.Trainer, _: Any) -> None:
            after_epoch(trainer.current_epoch + 1, model.weights())

        trainer = pl.Trainer(
            max_epochs=epochs,
            accelerator=device,
            devices=1,
            plugins=[LightningEnvironment()],  # or it would configure itself from SLURM_*
            callbacks=[pl.callbacks.LambdaCallback(on_train_epoch_end=report)],
            deterministic="warn" if device == "cuda" else None,
            barebones=True,
        )
        try:
            trainer.fit(model, batches)
        except SystemExit as error:
            if isinstance(error.__context__, KeyboardInterrupt):  # Lightning would end the caller's program
                raise KeyboardInterrupt from None
            raise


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
    with _quiet_lightning():
        import torch

        from domainvec.classifiers.cnn_torch import FastCNN, KimCNN

    random, device = np.random.default_rng(seed), process.device()
    log.info(f"Training on {device}, for {epochs} epochs")
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(int(random.integers(2**31)))
        model = (FastCNN if device == "cpu" else KimCNN)(table, classes)
    run(model, Batches(sentences, which, labels, random), epochs, after_epoch, device)
