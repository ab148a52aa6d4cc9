"""BASE: the token table of a pretrained transformer, which is never run."""

from domainvec.methods.method import Method, Training
from domainvec.vectors.pruning import pruned_pieces
from domainvec.vectors.reduction import reduction
from domainvec.vectors.scripts import check_scripts
from domainvec.vectors.space import Space


def train(training: Training) -> Space:
    """The domain text only says which rows and which directions of the table to keep."""
    assert training.table
    counts = dict(zip(training.words, training.counts.tolist(), strict=True))
    check_scripts(training.table.tokeniser, counts)
    wide = Space(training.words, training.table.rows(training.words), pruned_pieces(training.table, counts))
    return wide.mapped(reduction(wide.matrix, training.counts, training.dim))


METHOD = Method(
    "BASE",
    "adds up a word's pieces in the token table of the base model",
    base_model="table",
    texts=("domain",),
    train=train,
    seeded=False,
)
