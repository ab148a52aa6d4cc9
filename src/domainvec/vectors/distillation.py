"""DISTILLED: train a table so that the sum of a sentence's rows points where the teacher's vector does."""

from dataclasses import replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from domainvec.data.text.near_copies import near_copies
from domainvec.model.arrays import Matrix, unit
from domainvec.model.batch import Batch, Numbers
from domainvec.model.pair_encoder import PairEncoder, pair_keys
from domainvec.model.rounding import rounded
from domainvec.model.static_encoder import StaticEncoder
from domainvec.vectors.compiled import compiled
from domainvec.vectors.teacher_output import TeacherOutput

EPOCHS, RATE = 8, 0.5
COMMON = 0.01  # a token with this share of the text starts at half its length
PAIR_DIM = 192
TOKEN_DROPOUT, PAIR_DROPOUT = 0.1, 0.3
NEIGHBORS, NEIGHBOR_WEIGHT = 20, 3
SENTENCES_PER_NEIGHBOR = 100  # in a smaller sample, the twentieth nearest sentence is about something else
ROWS_AT_ONCE = 1000


@compiled(fastmath=True)
def _epoch(
    table: Matrix,
    squares: Matrix,
    ids: Numbers,
    starts: Numbers,
    used: NDArray[np.bool_],
    targets: Matrix,
    order: Numbers,
    rates: Matrix,
) -> None:
    """Raise the cosine a sentence at a time, by Adagrad with one sum of `squares` to a row."""
    total = np.zeros(table.shape[1], np.float32)
    for step, sentence in enumerate(order):
        total[:] = 0
        for at in range(starts[sentence], starts[sentence + 1]):
            if used[at]:
                row = table[ids[at]]
                for d in range(len(total)):
                    total[d] += row[d]
        square, product, size, target = np.float32(0), np.float32(0), np.float32(0), targets[sentence]
        for d in range(len(total)):
            square += total[d] * total[d]
            product += total[d] * target[d]
        square = max(square, np.float32(0.01))  # rows that are still zero would take a huge step
        along, scale = product / square, np.float32(1) / np.sqrt(square)
        for d in range(len(total)):
            total[d] = (target[d] - along * total[d]) * scale  # now the gradient
            size += total[d] * total[d]
        for at in range(starts[sentence], starts[sentence + 1]):
            if used[at]:
                squares[ids[at]] += size
                row, rate = table[ids[at]], rates[step] / np.sqrt(squares[ids[at]])
                for d in range(len(total)):
                    row[d] += rate * total[d]


def _train(table: Matrix, rows: Batch, targets: Matrix, dropout: Matrix, seed: int) -> None:
    """In place. `dropout` has, for each row of the table, the chance that a sentence goes without it."""
    random, squares, ids = np.random.default_rng(seed), np.ones(len(table), np.float32), rows.ids
    starts = np.append(rows.starts, len(ids))
    for rates in np.split(np.linspace(RATE, 0, EPOCHS * len(targets), False, dtype=np.float32), EPOCHS):
        used = random.random(len(ids)) >= dropout[ids]
        _epoch(table, squares, ids, starts, used, targets, random.permutation(len(targets)), rates)


def _start(taught: TeacherOutput, rows: Batch, targets: Matrix, dim: int) -> tuple[Matrix, Matrix]:
    """The first table and the targets, cut to the directions that matter most, or else filled up with zeros."""
    counts, tokens = np.bincount(rows.ids, minlength=len(taught.tokens)), taught.tokens.astype(np.float32)
    table = tokens * (COMMON / (COMMON + counts / max(counts.sum(), 1)))[:, None].astype(np.float32)
    if dim >= table.shape[1]:
        return np.pad(table, ((0, 0), (0, dim - table.shape[1]))), np.pad(targets, ((0, 0), (0, dim - table.shape[1])))
    # The tokens count as a hundred sentences, and so decide what a small sample leaves open.
    spread = targets.T @ targets + tokens.T @ tokens * (100 / len(tokens))
    directions = np.ascontiguousarray(np.linalg.eigh(spread)[1][:, ::-1][:, :dim])
    return table @ directions, unit(targets @ directions)


def distil_encoder(taught: TeacherOutput, seed: int = 0, dim: int | None = None) -> StaticEncoder:
    """The table that other libraries can open. Without `dim`, it is as wide as the teacher's vectors."""
    rows, targets = Batch.of(taught.ids), taught.vectors.astype(np.float32)
    table, targets = _start(taught, rows, targets, dim or targets.shape[1])
    dropout = np.zeros(len(table), np.float32)
    if taught.unknown is not None:  # model2vec skips it and sentence-transformers does not, so only zeros suit both
        table[taught.unknown], dropout[taught.unknown] = 0, 1
    _train(table, rows, targets, dropout, seed)
    return StaticEncoder(taught.tokeniser, table)


class Student:
    """Distils the form for classifying, from all of a taught's sentences or from some."""

    def __init__(self, taught: TeacherOutput, seed: int = 0) -> None:
        self.taught, self.seed, self.vectors = taught, seed, taught.vectors.astype(np.float32)

    @cached_property
    def _nearest(self) -> Numbers:
        """The closest other sentences of each, with room for some to be left out."""
        count, found = min(2 * NEIGHBORS, len(self.vectors) - 1), []
        for start in range(0, len(self.vectors), ROWS_AT_ONCE):
            distances = -self.vectors[start : start + ROWS_AT_ONCE] @ self.vectors.T
            distances[np.arange(len(distances)), start + np.arange(len(distances))] = np.inf
            near = np.argpartition(distances, count, axis=1)[:, :count]
            found.append(np.take_along_axis(near, np.take_along_axis(distances, near, 1).argsort(axis=1), 1))
        return np.vstack(found)

    @cached_property
    def _sources(self) -> Numbers:
        """For each sentence, the first document that has it or a near copy."""
        copies, first = near_copies(self.taught.sentences), self.taught.documents.copy()
        np.minimum.at(first, copies, self.taught.documents)
        return first[copies]

    def _targets(self, kept: NDArray[np.bool_]) -> Matrix:
        """Each sentence is drawn toward its neighbours, so that a few labels reach further."""
        targets = self.vectors[kept]
        if count := min(NEIGHBORS, len(targets) // SENTENCES_PER_NEIGHBOR):
            for target, near in zip(targets, self._nearest[kept], strict=True):
                if len(near := near[kept[near]][:count]):
                    target += NEIGHBOR_WEIGHT * self.vectors[near].mean(axis=0)
        return unit(targets)

    def _pairs(self, rows: Batch, sources: Numbers) -> Numbers:
        """Those that two documents have, so that none tells what a single text said."""
        keys, lengths = pair_keys(rows, len(self.taught.tokens))
        owners = np.repeat(sources, lengths)
        pairs, first, numbers = np.unique(keys, return_index=True, return_inverse=True)
        return pairs[np.unique(numbers[owners != owners[first][numbers]])]

    def distil(self, kept: NDArray[np.bool_] | None = None) -> PairEncoder:
        kept = np.ones(len(self.vectors), bool) if kept is None else kept
        ids = Batch.of([self.taught.ids[at] for at in np.flatnonzero(kept)])
        start, targets = _start(self.taught, ids, self._targets(kept), min(PAIR_DIM, self.vectors.shape[1]))
        pairs = self._pairs(ids, self._sources[kept])
        table = np.vstack([start, np.zeros((len(pairs), start.shape[1]), np.float32)])
        found = PairEncoder(self.taught.tokeniser, table, pairs, np.zeros(table.shape[1], np.float32))
        rows = found.rows(ids)
        dropout = np.repeat(np.array([TOKEN_DROPOUT, PAIR_DROPOUT], np.float32), [len(start), len(pairs)])
        _train(table, rows, targets, dropout, self.seed)
        table[:] = rounded(table)  # as it is stored
        return replace(found, mean=unit(rows.sums(table)).sum(axis=0) / max(len(targets), 1))
