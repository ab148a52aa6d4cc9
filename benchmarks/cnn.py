"""An epoch of the CNN through Lightning, on one thread: against the release, and against `Conv1d`."""

import pickle
import subprocess
import sys
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from benchmarks.data import Data
from benchmarks.timing import Row, around, faster, in_turns, seconds
from benchmarks.versions import release
from domainvec.classifiers.cnn_cpu import probabilities
from domainvec.classifiers.cnn_torch import FastCNN, KimCNN, plain_pool
from domainvec.classifiers.cnn_training import BATCH, Batches, run
from domainvec.model.embedding import Batch, Matrix, Sentences
from domainvec.model.tokeniser import tokenise

DIMS = (100, 300)
SHARE = 4  # `Conv1d` is timed on every fourth training sentence


class PaddedCNN(KimCNN):
    def pool(self, batch: Batch) -> torch.Tensor:
        return plain_pool(self.table, self.filters, batch)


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
    plain = (partial(_epoch, data, dim, PaddedCNN, order, SHARE) for order in (Batches, SortedBatches))
    return around(partial(_epoch, data, dim), *plain)


def cnn(data: Data) -> Iterator[Row]:
    task = data.scratch / "task.pickle"
    task.write_bytes(pickle.dumps(([*map(tokenise, data.task.texts)], data.task.labels, data.task.split(0).train)))
    program = [sys.executable, Path(__file__).with_name("release_epochs.py"), task]
    env = release(data.scratch).env | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    with subprocess.Popen(program, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=env) as old:

        def old_epoch(dim: int) -> float:
            print(dim, file=old.stdin, flush=True)
            return float(old.stdout.readline())

        old_epoch(1)  # compiles
        for dim in DIMS:
            fast, padded, by_length = against_conv1d(data, dim)
            times = in_turns(partial(old_epoch, dim), partial(_epoch, data, dim), rounds=5)
            yield faster(f"CNN epoch, {dim} dims, against the release", *times)
            yield faster(f"CNN epoch, {dim} dims, against padded Conv1d", padded, fast)
            yield faster(f"CNN epoch, {dim} dims, against length-sorted Conv1d", by_length, fast)
