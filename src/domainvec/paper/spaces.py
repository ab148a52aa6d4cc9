"""Train the space of a cell whose method has texts."""

from collections.abc import Mapping
from pathlib import Path

from domainvec.core.pieces import Pieces
from domainvec.paper.axes import TEXT, TRAINING
from domainvec.paper.cell import Cell
from domainvec.paper.method import Training
from domainvec.paper.word2vec import train
from domainvec.read.text.corpus import Corpus
from domainvec.read.text.training_text import TrainingText
from domainvec.read.vectors.space import Matrix, Space
from domainvec.settings import Word2VecSettings

SEED_STEP = 1_000_003  # so that the trainings of one study's seed are not those of the next


def train_space(
    cell: Cell,
    corpora: Mapping[str, Corpus],
    settings: Word2VecSettings,
    seed: int = 0,
    threads: int = 1,
    start: Space | None = None,
    table: Pieces | None = None,
    checkpoints: Path | None = None,
) -> Space:
    if TEXT in cell.point:
        corpora = {**corpora, "domain": corpora["domain"].share(cell.point[TEXT])}
    text = TrainingText([(corpora[role], passes) for role, passes in cell.passes.items()], settings.min_count)
    dim, seed = cell.dim or 0, (seed + int(cell.point.get(TRAINING, 0)) * SEED_STEP) % 2**31

    def word2vec(first: Matrix | None) -> Space:
        return train(text, dim, settings, seed, threads, first, checkpoints)

    return cell.spec.train(Training(text.words, text.counts, dim, word2vec, start, table, corpora.get("domain")))
