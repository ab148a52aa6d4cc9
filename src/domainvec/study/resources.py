"""The memory and time that a job asks of a cluster. Both follow its input, and double on a retry up to a cap."""

import math
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from domainvec.paper.cell import Cell
from domainvec.read.files.locate import paths
from domainvec.settings import Study

MAX_MB, MAX_MINUTES = 64_000, 48 * 60

# Tokens per second and thread at 100 dims, set well below what docs/performance.md measured.
TRAINING_SPEED = {"gensim": 50_000, "numba": 400_000}


class Need(NamedTuple):
    mb: float
    minutes: float

    def mem_mb(self, attempt: int) -> int:
        return min(math.ceil(self.mb * 2 ** (attempt - 1)), MAX_MB)

    def runtime(self, attempt: int) -> int:
        return min(math.ceil(self.minutes * 2 ** (attempt - 1)), MAX_MINUTES)


def megabytes(sources: Iterable[str]) -> float:
    return sum(path.stat().st_size for source in sources for path in paths(str(source))) / 1e6


def scanning(sources: Iterable[str], threads: int = 1) -> Need:
    """The vocabulary of a job that streams text or vectors grows about as the root of the size."""
    size = megabytes(sources)
    return Need(800 + 300 * threads + 80 * math.sqrt(size), 10 + size / 20)


def holding(inputs: Iterable[str]) -> Need:
    """Such a job holds whole spaces, and a few copies of them."""
    size = megabytes(inputs)
    return Need(1500 + 5 * size, 10 + size / 100)


def training(study: Study, cell: Cell, corpora: dict[str, Path], threads: int) -> Need:
    tokens = sum(megabytes([f"{corpora[role]}/tokens.i32"]) * times for role, times in cell.passes.items()) * 1e6 / 4
    words = megabytes(f"{folder}/counts.npy" for folder in map(corpora.get, cell.passes)) / 8  # in millions
    dim = cell.dim or 0
    seconds = study.word2vec.epochs * tokens * max(dim / 100, 1) / TRAINING_SPEED[study.word2vec.engine] / threads
    return Need(1000 + words * (500 + 6 * dim), 10 + seconds / 60)


def classifying(study: Study, task: str, dim: int, spaces: Iterable[str] = ()) -> Need:
    """A classifier holds the task's vectors, and the words of the spaces that it takes them from."""
    size = megabytes([task])
    words = megabytes(f"{space}/words.txt" for space in spaces)
    epochs = study.run_count * (study.classifier.epochs or 8)
    return Need(1500 + size * (100 + dim / 2) + 20 * words, 15 + epochs * size * (1 + dim / 100) / 30)


def judging_and_holding(study: Study, task: str, dim: int, inputs: Iterable[str]) -> Need:
    """The blend and the export train a few classifiers and build a cell from the largest of its inputs."""
    largest = sorted(inputs, key=lambda path: megabytes([path]))[-2:]
    trained = classifying(study, task, dim)
    held = holding(largest)
    return Need(trained.mb + held.mb, trained.minutes + held.minutes)


def teaching(model: Iterable[str], texts: Iterable[str]) -> Need:
    """The jobs that may run the teacher stream the text, and hold the model and a capped sample."""
    size = megabytes(model)
    return Need(2500 + 4 * size, 20 + size / 4 + megabytes(texts) / 20)


def tuning(model: Iterable[str], inputs: Iterable[str]) -> Need:
    """The student's jobs read a capped number of tokens, and may hold the model with its gradients."""
    size = megabytes(model)
    held = holding(sorted(inputs, key=lambda path: megabytes([path]))[-2:])
    return Need(held.mb + 2000 + 10 * size, held.minutes + 60 + size)


def indexing(texts: Iterable[str], folders: Iterable[str] = ()) -> Need:
    """Such a job holds every passage, with its terms and its vector. `texts` may be compressed."""
    size = megabytes(texts)
    return Need(2000 + 25 * size + 3 * megabytes(folders), 15 + size / 5)


def searching(passages: str, inputs: Iterable[str], cells: int, transformer: bool) -> Need:
    """Each cell makes a vector of every passage, and a transformer takes a hundred times as long for that."""
    size = megabytes([passages])
    held = holding(sorted(inputs, key=lambda path: megabytes([path]))[-3:])
    return Need(held.mb + 10 * size, held.minutes + size * (cells + 100 * transformer) / 20)
