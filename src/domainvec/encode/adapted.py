"""BASE, the token table of a pretrained transformer that is never run, and ADAPTED, which goes on with word2vec."""

from collections.abc import Mapping

import numpy as np

from domainvec.core.embedding import embed
from domainvec.encode.pruning import pruned_pieces
from domainvec.encode.scripts import check_scripts
from domainvec.errors import InputError
from domainvec.paper.equations import procrustes, reduction, scale_at, shared_rows
from domainvec.paper.method import Map, Method, Parts, Settings, Training
from domainvec.read.vectors.space import Fit, Space

START = ("base", "general")
PULL = 0.5  # how far the trained vectors are moved back toward BASE
UNKNOWN_SCALE = 0.1  # of the others, for the random first vector of a word that GENERAL lacks


def train_base(training: Training) -> Space:
    """The domain text only says which rows and which directions of the table to keep."""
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
