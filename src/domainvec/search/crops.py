"""Teach a table to search a collection, without queries: a crop of a passage must find the rest of that passage."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from domainvec.core.arrays import Batch, Matrix, unit
from domainvec.core.sharing import shared_ids
from domainvec.core.texts import batches
from domainvec.read.text.copies import firsts
from domainvec.search.passages import Passage
from domainvec.serve.splitter import token_ids
from domainvec.serve.static_encoder import StaticEncoder, own_words

DIM = 128  # the time of a query and the size of an index grow with it
SAMPLE = 30_000  # the table learns from at most so many passages
BATCH, MAX_STEPS = 256, 1000
CROP = 8, 32  # a crop has between so many tokens
KEPT = 0.2  # how often the crop stays in its passage

Ids = NDArray[np.int32]


class Schedule(NamedTuple):
    passes: int
    rate: float
    temperature: float


# Word vectors of a small collection have far more to learn than a distilled table, and less to lose.
TAUGHT, UNTAUGHT = Schedule(20, 0.2, 0.12), Schedule(60, 1.5, 0.2)


def _narrowed(table: Matrix, tokens: Batch) -> Matrix:
    """Cut the table to the directions in which the passages differ most, and scale a token's mean length to 1."""
    if table.shape[1] > DIM:
        vectors = unit(tokens.sums(table))
        # The table counts as a hundred passages, and so decides what a small collection leaves open.
        spread = vectors.T @ vectors + table.T @ table * (100 / max(np.square(table).sum(), 1e-12))
        table = table @ np.linalg.eigh(spread)[1][:, ::-1][:, :DIM]
    lengths = np.linalg.norm(table, axis=1)[tokens.ids]
    return np.asarray(table / (lengths.mean() if lengths.any() else 1), np.float32)


def _crops(rows: Sequence[Ids], random: np.random.Generator) -> list[Ids]:
    """A crop of each passage, and then the answer to each crop."""
    lengths = np.array([*map(len, rows)])
    sizes = np.minimum(random.integers(*CROP, len(rows), endpoint=True), lengths // 2)
    starts, kept = random.integers(lengths - sizes, endpoint=True), random.random(len(rows)) < KEPT
    spans = list(zip(rows, starts, starts + sizes, kept, strict=True))
    crops = [ids[start:stop] for ids, start, stop, _ in spans]
    return crops + [ids if whole else np.append(ids[:start], ids[stop:]) for ids, start, stop, whole in spans]


def _gradient(sums: Matrix, temperature: float) -> Matrix:
    """The gradient of the log-probability that each crop, in the first half of `sums`, finds its answer."""
    lengths = np.maximum(np.linalg.norm(sums, axis=1, keepdims=True), 0.1)
    vectors = sums / lengths
    crops, answers = np.split(vectors, 2)
    odds = np.exp(crops @ answers.T / temperature)
    errors = (np.eye(len(crops), dtype=np.float32) - odds / odds.sum(axis=1, keepdims=True)) / temperature
    pulls = np.vstack([errors @ answers, errors.T @ crops])
    return np.asarray((pulls - vectors * np.sum(pulls * vectors, axis=1, keepdims=True)) / lengths)


def _train(table: Matrix, rows: Sequence[Ids], free: NDArray[np.bool_], schedule: Schedule, seed: int) -> None:
    """Train the table in place, by Adagrad with one sum of squares to a row. Only the `free` rows move."""
    random = np.random.default_rng(seed)
    squares = np.ones(len(table), np.float32)
    size = min(BATCH, len(rows))
    steps = min(schedule.passes * len(rows) // size, MAX_STEPS)
    for rate in np.linspace(schedule.rate, 0, steps, False, dtype=np.float32):
        texts = _crops([rows[at] for at in random.choice(len(rows), size, replace=False)], random)
        used, columns = np.unique(np.concatenate(texts), return_inverse=True)
        counts = sparse.csr_array((np.ones(len(columns), np.float32), columns, np.cumsum([0, *map(len, texts)])))
        gradient = counts.T @ _gradient(counts @ table[used], schedule.temperature)
        squares[used] += np.einsum("ij,ij->i", gradient, gradient)
        table[used] += gradient * (rate * free[used] / np.sqrt(squares[used]))[:, None]


def trained_on_crops(encoder: StaticEncoder, passages: Sequence[Passage], taught: bool, seed: int = 0) -> StaticEncoder:
    """Teach the encoder's table to search the passages. `taught` says whether it was distilled from a teacher.

    Public tokens stay when a document is removed, and a row that moved would give its words away. So they learn only
    if they are shared.
    """
    known = np.asarray(encoder.table.any(axis=1))  # the unknown token's row must stay zero
    texts = batches(passage.text for passage in passages)
    found = (np.array(ids, np.int32) for batch in texts for ids in token_ids(encoder.tokeniser, batch))
    rows = [ids[known[ids]] for ids in found]
    tokens = Batch.of(rows)
    table = _narrowed(encoder.table, tokens)
    documents = firsts(passage.id for passage in passages)
    free = np.isin(np.arange(len(table)), shared_ids(tokens.ids, documents[tokens.owners]))
    if not taught:
        free[[*own_words(encoder).values()]] = True
    if len(long := [ids for ids in rows if len(ids) >= 2 * CROP[0]]) > 1:
        _train(table, long, free, TAUGHT if taught else UNTAUGHT, seed)
    return StaticEncoder(encoder.tokeniser, table)
