"""Train the space of a cell whose method has texts."""

from collections.abc import Mapping
from pathlib import Path

from domainvec.data.text.corpus import Corpus
from domainvec.methods.axes import TEXT, TRAINING
from domainvec.methods.cell import Cell
from domainvec.methods.method import Training
from domainvec.model.pieces import Pieces
from domainvec.study import Word2VecSettings
from domainvec.vectors.space import Matrix, Space
from domainvec.vectors.training_text import TrainingText
from domainvec.vectors.word2vec import train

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
