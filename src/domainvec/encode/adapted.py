"""BASE, the token table of a pretrained transformer that is never run, and ADAPTED, which goes on with word2vec."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from domainvec.core.arrays import Matrix
from domainvec.core.texts import embed
from domainvec.encode.pruning import pruned_pieces
from domainvec.encode.scripts import check_scripts
from domainvec.errors import InputError
from domainvec.paper.cell import register
from domainvec.paper.equations import procrustes, shared_rows
from domainvec.paper.method import Map, Method, Parts, Settings, Training
from domainvec.read.space import Fit, Space

DIM_WITHOUT_GENERAL = 300  # the default, unless the base model's table is narrower
START = ("base", "general")
PULL = 0.5  # how far the trained vectors are moved back toward BASE
UNKNOWN_SCALE = 0.1  # a word that GENERAL lacks starts at a random vector, this much shorter than the others
ROWS_AT_ONCE = 10_000


def scale_at(dim: int) -> float:
    """The root mean square of the entries: 0.3 at dim 100 and 0.2 at dim 300, about as word2vec leaves them."""
    return 0.3 * (100 / dim) ** 0.37


def reduction(rows: Matrix, counts: NDArray[np.int64], dim: int) -> Fit:
    """Centre, keep `dim` principal components, and scale. Words weigh by the square root of their count.

    Vectors with fewer than `dim` dimensions are filled up with zeros.
    """
    weights = np.sqrt(counts) / np.sqrt(counts).sum()
    mean, covariance = weights.astype(np.float32) @ rows, np.zeros((rows.shape[1], rows.shape[1]))
    for start in range(0, len(rows), ROWS_AT_ONCE):
        centred = (rows[start : start + ROWS_AT_ONCE] - mean).astype(np.float64)
        covariance += centred.T @ (centred * weights[start : start + ROWS_AT_ONCE, None])
    variances, components = (array[..., ::-1][..., :dim] for array in np.linalg.eigh(covariance))
    matrix = np.pad(components, ((0, 0), (0, dim - len(variances))))
    matrix *= scale_at(dim) / np.sqrt(max(variances.sum(), 1e-12) / dim)
    return {"matrix": matrix.astype(np.float32), "shift": (-mean @ matrix).astype(np.float32)}


def train_base(training: Training) -> Space:
    """Make BASE. The domain text only says which rows and which directions of the table to keep."""
    assert training.table and training.corpus
    counts = dict(zip(training.words, training.counts.tolist(), strict=True))
    check_scripts(training.table.tokeniser, counts)
    pieces = pruned_pieces(training.table, counts, training.corpus)
    wide = Space(training.words, training.table.rows(training.words), pieces)
    return wide.mapped(reduction(wide.matrix, training.counts, training.dim))


def train(training: Training) -> Space:
    assert training.start
    start = training.start.subset(training.words)
    if len(start.words) < 2:
        raise InputError(
            "The general vectors know hardly a word of the domain text. Check that both are in one language."
        )
    counts = training.counts[[word in start for word in training.words]]
    start = Space(start.words, start.matrix).mapped(reduction(start.matrix, counts, training.dim))
    trained = training.word2vec(embed(training.words, start, UNKNOWN_SCALE * scale_at(training.dim)))
    if not training.start.pieces:
        return trained
    return Space(trained.words, (1 - PULL) * trained.matrix + PULL * start.mapped(_likeness(start, trained)).matrix)


def _start(spaces: Mapping[str, Space]) -> Space:
    return next(spaces[name] for name in START if name in spaces)


def fit(spaces: Mapping[str, Space], _: Settings) -> Fit:
    return _likeness(_start(spaces), spaces["adapted"])


def _likeness(start: Space, trained: Space) -> Fit:
    """The rotation, scale and shift that carry the first vectors closest to the trained ones."""
    after, before = shared_rows(trained, start)
    target, source = after - after.mean(axis=0), before - before.mean(axis=0)
    rotation = procrustes(source, target)
    turned = source @ rotation
    matrix = rotation * np.sum(turned * target) / np.sum(turned * turned)
    return {"matrix": matrix, "shift": after.mean(axis=0) - before.mean(axis=0) @ matrix}


def build(parts: Parts, words: list[str]) -> Space:
    """A word that word2vec has not trained takes its first vector through the map."""
    trained = parts.spaces["adapted"].subset(words)
    others = _start(parts.spaces).subset(word for word in words if word not in trained).mapped(parts.fit)
    both = Space(trained.words + others.words, np.vstack([trained.matrix, others.matrix]), others.pieces)
    return both.subset(words)


METHODS = {
    "base": Method(
        "BASE",
        "adds up a word's pieces in the token table of the base model",
        base_model="table",
        texts=("domain",),
        train=train_base,
        seeded=False,
    ),
    "adapted": Method(
        "ADAPTED",
        "starts from pretrained vectors, and goes on training them on the domain text",
        curves=True,
        texts=("domain",),
        start=START,
        train=train,
        map=Map("adapted", fit),
        build=build,
        beats=("general", "domain", "base", "tfidf"),
    ),
}
register(__name__, METHODS)
