"""Distil the teacher's vectors into tables, and store them for a study's runs.

A sentence moves all its rows along one gradient, so the rows that it alone moved would spell it out. Only the rows
that three documents share are trained, and the others come from the public teacher alone.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from domainvec.core.arrays import Arrays, Batch, Matrix, Numbers, rounded, unit
from domainvec.core.pieces import unknown_id
from domainvec.core.sharing import shared_ids
from domainvec.encode.teacher import EncodedSentences, TeacherOutput
from domainvec.errors import InputError
from domainvec.kernels.compiled import compiled
from domainvec.read.text.copies import quotes
from domainvec.serve.static_encoder import PairEncoder, StaticEncoder, pair_keys

EPOCHS, RATE = 8, 0.5
COMMON = 0.01  # a token with this share of the text starts at half its length
PAIR_DIM = 192
TOKEN_DROPOUT, PAIR_DROPOUT = 0.1, 0.3
NEIGHBORS, NEIGHBOR_WEIGHT = 20, 3
RARE, RIDGE = 30, 2  # the untrained rows follow those of tokens that occur less often, by a ridge regression
SENTENCES_PER_NEIGHBOR = 100  # in a smaller sample, the twentieth nearest sentence is about something else

Mask = NDArray[np.bool_]


@compiled(fastmath=True)
def _epoch(
    table: Matrix,
    squares: Matrix,
    ids: Numbers,
    starts: Numbers,
    used: NDArray[np.bool_],
    trained: NDArray[np.bool_],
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
            total[d] = (target[d] - along * total[d]) * scale  # from here on, `total` is the gradient
            size += total[d] * total[d]
        for at in range(starts[sentence], starts[sentence + 1]):
            if used[at] and trained[ids[at]]:
                squares[ids[at]] += size
                row, rate = table[ids[at]], rates[step] / np.sqrt(squares[ids[at]])
                for d in range(len(total)):
                    row[d] += rate * total[d]


def _shared(rows: Batch, sources: Numbers, size: int) -> Mask:
    return np.isin(np.arange(size), shared_ids(rows.ids, sources[rows.owners]))


def _train(
    table: Matrix, squares: Matrix, rows: Batch, sources: Numbers, targets: Matrix, dropout: Matrix, seed: int
) -> None:
    """Train the table in place. `dropout` has, for each row, the chance that a sentence goes without it."""
    random = np.random.default_rng(seed)
    starts = np.append(rows.starts, len(rows.ids))
    trained = _shared(rows, sources, len(table))
    for rates in np.split(np.linspace(RATE, 0, EPOCHS * len(targets), False, dtype=np.float32), EPOCHS):
        used = random.random(len(rows.ids)) >= dropout[rows.ids]
        _epoch(table, squares, rows.ids, starts, used, trained, targets, random.permutation(len(targets)), rates)


class Projection(NamedTuple):
    """The map from the teacher's vectors, which may lie in a narrow cone around `centre`, to a table's targets."""

    centre: Matrix
    directions: Matrix

    @classmethod
    def fit(cls, vectors: Matrix, tokens: Matrix, dim: int) -> "Projection":
        """Keep the directions that matter most. A table that is wider than the teacher is filled up with zeros."""
        centre = vectors.sum(axis=0) / max(len(vectors), 1)
        if dim >= len(centre):
            return cls(centre, np.eye(len(centre), dim, dtype=np.float32))
        centred = unit(vectors - centre)
        # The tokens count as a hundred sentences, and so decide what a small sample leaves open.
        spread = centred.T @ centred + tokens.T @ tokens * (100 / len(tokens))
        return cls(centre, np.ascontiguousarray(np.linalg.eigh(spread)[1][:, ::-1][:, :dim]))

    def __call__(self, vectors: Matrix) -> Matrix:
        return unit((vectors - self.centre) @ self.directions)


def _start(taught: TeacherOutput, kept: Mask, vectors: Matrix, dim: int) -> tuple[Matrix, Projection]:
    """The first table, in which common tokens are shorter."""
    tokens = taught.tokens.astype(np.float32)
    projection = Projection.fit(vectors, tokens, dim)
    rows = taught.sample.ids(taught.tokeniser, kept)
    shares = np.bincount(rows.ids, minlength=len(tokens)) / max(len(rows.ids), 1)
    shares *= _shared(rows, taught.sample.sources[kept], len(tokens))
    lengths = (COMMON / (COMMON + shares)).astype(np.float32)
    return (tokens * lengths[:, None]) @ projection.directions, projection


def distil_encoder(taught: TeacherOutput, seed: int = 0, dim: int | None = None) -> StaticEncoder:
    """The table that other libraries can open. Without `dim`, it is as wide as the teacher's vectors."""
    sample = taught.sample
    vectors = sample.vectors.astype(np.float32)
    everything = np.ones(len(vectors), bool)
    table, projection = _start(taught, everything, vectors, dim or vectors.shape[1])
    dropout = np.zeros(len(table), np.float32)
    if (unknown := unknown_id(taught.tokeniser)) is not None:
        table[unknown] = 0  # model2vec skips it and sentence-transformers does not, so only zeros suit both
        dropout[unknown] = 1
    squares = np.ones(len(table), np.float32)
    _train(table, squares, sample.ids(taught.tokeniser, everything), sample.sources, projection(vectors), dropout, seed)
    return StaticEncoder(taught.tokeniser, table)


def _smoothed(sample: EncodedSentences, kept: Mask) -> Matrix:
    """Each sentence's vector, drawn toward its neighbours so that a few labels reach further."""
    vectors = sample.vectors.astype(np.float32)
    smoothed = vectors[kept]
    if count := min(NEIGHBORS, len(smoothed) // SENTENCES_PER_NEIGHBOR):
        for vector, near in zip(smoothed, sample.nearest[kept], strict=True):
            if len(near := near[kept[near]][:count]):
                vector += NEIGHBOR_WEIGHT * vectors[near].mean(axis=0)
                vector /= 1 + NEIGHBOR_WEIGHT
    return smoothed


@dataclass(frozen=True, eq=False)
class PairTraining:
    """What it takes to train the table for classifying further, on sentences that come later."""

    projection: Projection
    squares: Matrix  # Adagrad's sum for each row

    @classmethod
    def of(cls, arrays: Arrays) -> "PairTraining":
        return cls(Projection(arrays["centre"], arrays["directions"]), arrays["squares"])

    def arrays(self) -> Arrays:
        return {**self.projection._asdict(), "squares": self.squares}

    def run(
        self, start: PairEncoder, sample: EncodedSentences, seed: int, kept: Mask | None = None
    ) -> tuple[PairEncoder, "PairTraining"]:
        """Train on the sentences, or on those that are `kept`. Each new pair that three of them share gets a row."""
        kept = np.ones(len(sample.vectors), bool) if kept is None else kept
        tokens = len(start.table) - len(start.pairs)
        ids = sample.ids(start.tokeniser, kept)
        keys = pair_keys(ids, tokens)
        sources = sample.sources[kept]
        pairs = np.union1d(start.pairs, shared_ids(keys.ids, sources[keys.owners]))
        old_rows = np.append(np.arange(tokens), tokens + pairs.searchsorted(start.pairs))
        table = np.zeros((tokens + len(pairs), start.table.shape[1]), np.float32)
        table[old_rows] = start.table
        squares = np.ones(len(table), np.float32)
        squares[old_rows] = self.squares

        encoder = replace(start, table=table, pairs=pairs)
        dropout = np.repeat(np.array([TOKEN_DROPOUT, PAIR_DROPOUT], np.float32), [tokens, len(pairs)])
        _train(table, squares, encoder.rows(ids), sources, self.projection(_smoothed(sample, kept)), dropout, seed)
        return replace(encoder, table=rounded(table)), replace(self, squares=squares)  # it is stored rounded


def _follow(table: Matrix, taught: TeacherOutput, projection: Projection, ids: Batch, sources: Numbers) -> None:
    """In place, move the untrained rows as the rare trained ones moved.

    One linear map serves them all, so it does not tell a token that the text had from one that it lacked.
    """
    tokens = taught.tokens.astype(np.float32)
    trained = _shared(ids, sources, len(tokens))
    rare = np.flatnonzero(trained & (np.bincount(ids.ids, minlength=len(tokens)) < RARE))
    moves = table[rare] - tokens[rare] @ projection.directions
    spread = tokens[rare].T @ tokens[rare] + RIDGE * np.eye(tokens.shape[1], dtype=np.float32)
    directions = projection.directions + np.linalg.solve(spread, tokens[rare].T @ moves)
    table[np.flatnonzero(~trained)] = rounded(tokens[~trained] @ directions)


def distil_pairs(taught: TeacherOutput, seed: int = 0, kept: Mask | None = None) -> tuple[PairEncoder, PairTraining]:
    """The table for classifying, from all of the sample's sentences or from those that are `kept`."""
    sample = taught.sample
    kept = np.ones(len(sample.vectors), bool) if kept is None else kept
    table, projection = _start(taught, kept, _smoothed(sample, kept), min(PAIR_DIM, sample.vectors.shape[1]))
    start = PairEncoder(taught.tokeniser, table, np.empty(0, np.int64), np.zeros(table.shape[1], np.float32))
    encoder, training = PairTraining(projection, np.ones(len(table), np.float32)).run(start, sample, seed, kept)
    ids = sample.ids(taught.tokeniser, kept)
    _follow(encoder.table, taught, projection, ids, sample.sources[kept])
    vectors = unit(encoder.rows(ids).sums(encoder.table))
    return replace(encoder, mean=vectors.sum(axis=0) / max(len(vectors), 1)), training


def distil(taught: TeacherOutput, seed: int, folder: Path, excluded: Sequence[str] = ()) -> None:
    """Distil the tables into a new folder, without the sentences that repeat one of the `excluded` texts."""
    if excluded:
        taught = taught.only(quotes(taught.sample.sentences, excluded).sum(axis=1) == 0)
    if not taught.sample.sentences:
        raise InputError("With corpus.exclude_task, no sentence is left to distil. Add other text, or turn that off.")
    folder.mkdir()
    taught.save(folder / "teacher.npz")
    np.save(folder / "encoder.npy", distil_encoder(taught, seed).table)
    pairs, training = distil_pairs(taught, seed)
    np.savez(folder / "pairs.npz", allow_pickle=False, seed=seed, **pairs.arrays(), **training.arrays())


class DistilledTables:
    """`texts` are the task's labelled sentences."""

    def __init__(self, folder: str | Path, texts: Sequence[str] = ()) -> None:
        self.folder = Path(folder)
        self.texts = texts
        with np.load(self.folder / "pairs.npz") as arrays:
            self.pairs = PairEncoder.of(arrays)
            self.training = PairTraining.of(arrays)
            self.seed = int(arrays["seed"])

    def encoder(self, train: NDArray[np.intp] | None = None) -> StaticEncoder:
        """Give the encoder. With `train`, it is distilled again as the table of `for_run` is."""
        if train is not None and not (kept := self._kept(train)).all():
            return distil_encoder(self._taught.only(kept), self.seed)
        return StaticEncoder(self.pairs.tokeniser, np.load(self.folder / "encoder.npy"))

    @cached_property
    def _taught(self) -> TeacherOutput:
        return TeacherOutput.load(self.folder / "teacher.npz")

    @cached_property
    def _quotes(self) -> Any:
        return quotes(self._taught.sample.sentences, self.texts)

    def _kept(self, train: NDArray[np.intp]) -> NDArray[np.bool_]:
        held_out = ~np.isin(np.arange(len(self.texts)), train)
        return np.asarray(self._quotes @ held_out.astype(np.int64) == 0)

    def for_run(self, train: NDArray[np.intp]) -> tuple[PairEncoder, PairTraining]:
        """Give the table for classifying, distilled without any repeat of a labelled text outside `train`.

        A sentence that was distilled gets nearly the teacher's own vector, which new text does not.
        """
        kept = self._kept(train)
        return (self.pairs, self.training) if kept.all() else distil_pairs(self._taught, self.seed, kept)
