"""Train a cell's space with word2vec, on gensim or on the numba engine."""

import logging
from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from domainvec.core.pieces import Pieces
from domainvec.paper.cell import Cell
from domainvec.paper.method import TEXT, TRAINING, Training
from domainvec.progress import Progress
from domainvec.read.space import Matrix, Space
from domainvec.read.text.corpus import END, Corpus, TrainingText
from domainvec.settings import Word2VecSettings

log = logging.getLogger(__name__)

SEED_STEP = 1_000_003  # so that the trainings of one study's seed are not those of the next


class _Sentences:
    """The training text as gensim wants it: lists of words, again for each epoch."""

    def __init__(self, text: TrainingText, epochs: int) -> None:
        self.text, self.words = text, np.array(text.words, object)
        self.progress = Progress("blocks of word2vec", epochs * len(text))

    def __iter__(self) -> Iterator[list[str]]:
        for block in self.text.blocks():
            for document in np.split(block, np.flatnonzero(block == END)):
                yield self.words[document[document != END]].tolist()
            self.progress.add()


def _gensim(
    text: TrainingText, dim: int, settings: Word2VecSettings, seed: int, threads: int, start: Matrix | None
) -> Matrix:
    from gensim.models import Word2Vec

    model = Word2Vec(
        vector_size=dim,
        sg=settings.architecture == "skipgram",
        window=settings.window,
        min_count=1,
        seed=seed,
        workers=threads,
    )
    model.build_vocab_from_freq(dict(zip(text.words, text.counts.tolist(), strict=True)))

    def learn(epochs: int) -> None:
        with threadpool_limits(1):  # BLAS threads would multiply with the workers
            model.train(_Sentences(text, epochs), total_words=int(text.counts.sum()), epochs=epochs)

    if start is not None:
        model.wv.vectors[[model.wv.key_to_index[word] for word in text.words]] = start
        model.wv.vectors_lockf[:] = 0  # a factor on each update of the inputs
        learn(1)
        model.wv.vectors_lockf[:] = 1
        model.min_alpha_yet_reached = model.alpha  # or gensim warns that the rate starts anew
    learn(settings.epochs)
    return model.wv[text.words]


def train(
    text: TrainingText,
    dim: int,
    settings: Word2VecSettings,
    seed: int = 0,
    threads: int = 1,
    start: Matrix | None = None,
    checkpoints: Path | None = None,
) -> Space:
    """`start` has a first vector for each of `text.words`. An extra epoch holds them while the outputs catch up.

    The numba engine saves its progress in the folder `checkpoints`, and resumes from there. That folder must
    belong to this text and these settings.
    """
    log.info(f"{len(text.words):,} words, {text.counts.sum():,} tokens per epoch, {threads} thread(s)")
    if settings.engine == "gensim":
        return Space(text.words, _gensim(text, dim, settings, seed, threads, start))
    from domainvec.kernels.skipgram import train_skipgram

    return Space(text.words, train_skipgram(text, dim, settings, seed, threads, start, checkpoints))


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
