"""An epoch of the CNN through Lightning, on one thread: against `Conv1d`."""

from collections.abc import Iterator
from functools import cache, partial

import numpy as np
import torch
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from benchmarks.data import Data
from benchmarks.timing import Row, around, faster, seconds
from domainvec.core.texts import Matrix, Sentences
from domainvec.core.tokeniser import tokenise
from domainvec.kernels.cnn_cpu import probabilities
from domainvec.paper.cnn import BATCH, Batches, run
from domainvec.paper.cnn_torch import FastCNN, KimCNN

DIMS = (100, 300)
SHARE = 4  # `Conv1d` is timed on every fourth training sentence


class SortedBatches(Batches):
    def order(self) -> list[NDArray[np.intp]]:
        by_length = np.argsort([len(self.sentences.ids[at]) for at in self.which])
        return [by_length[start : start + BATCH] for start in self.random.permutation(range(0, len(by_length), BATCH))]


@cache
def _embedded(data: Data, dim: int) -> tuple[Sentences, Matrix]:
    sentences = Sentences(map(tokenise, data.task.texts))
    return sentences, np.random.default_rng(0).normal(0, 0.25, (len(sentences.words), dim)).astype(np.float32)


def _epoch(data: Data, dim: int, form: type[KimCNN] = FastCNN, order: type[Batches] = Batches, share: int = 1) -> float:
    (sentences, table), train = _embedded(data, dim), data.task.split(0).train[::share]
    batches = order(sentences, train, data.task.labels[train], np.random.default_rng(0))
    torch.set_num_threads(1)
    with threadpool_limits(1):
        return share * seconds(lambda: run(form(table, 2), batches, 1, lambda *_: None))


def scoring_dev(data: Data, dim: int) -> float:
    (sentences, table), dev = _embedded(data, dim), data.task.split(0).dev
    with threadpool_limits(1):
        return seconds(partial(probabilities, KimCNN(table, 2).weights(), table, sentences, dev))


@cache
def against_conv1d(data: Data, dim: int) -> list[float]:
    """The seconds of ours, of padded batches and of length-sorted ones."""
    _epoch(data, dim, share=50)  # compiles
    plain = (partial(_epoch, data, dim, KimCNN, order, SHARE) for order in (Batches, SortedBatches))
    return around(partial(_epoch, data, dim), *plain)


def cnn(data: Data) -> Iterator[Row]:
    for dim in DIMS:
        fast, padded, by_length = against_conv1d(data, dim)
        yield faster(f"CNN epoch, {dim} dims, against padded Conv1d", padded, fast)
        yield faster(f"CNN epoch, {dim} dims, against length-sorted Conv1d", by_length, fast)
