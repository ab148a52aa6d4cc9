"""Train the blend. Its members are fitted on each run, and mixed by what they say of the texts that were held out."""

import itertools
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from domainvec.classify.calibration import HeldOut, calibrate
from domainvec.classify.export import Export
from domainvec.classify.familiarity_fitting import fit_familiarity
from domainvec.classify.trainer import LabelTrainer, class_shares
from domainvec.core.arrays import Matrix, rounded
from domainvec.core.batch import Numbers
from domainvec.core.decision import Mix
from domainvec.core.embedding import WordVectors
from domainvec.core.sharing import LONG_DOCUMENT, shared_words
from domainvec.core.texts import Texts
from domainvec.encode.fitted import FittedVectors
from domainvec.encode.teacher import Teacher
from domainvec.encode.teacher_output import EncodedSentences
from domainvec.encode.word_encoder import word_encoder
from domainvec.paper.cnn import scale_of
from domainvec.paper.learner import Indices
from domainvec.read.labels.task import Task
from domainvec.read.text.quoting import quotes
from domainvec.read.text.sentences import sample, sentences
from domainvec.read.vectors.space import Space
from domainvec.serve.familiarity import Familiarity
from domainvec.serve.members import MEMBERS
from domainvec.serve.members.member import Embeddings, Member
from domainvec.serve.transformer import Transformer
from domainvec.settings import FOLDS

MANY_LABELS, RUNS_WITH_MANY = 2500, 3  # so many runs then hold out enough texts to fit the shares
FAMILIAR_WORDS = 50_000  # at most, where no teacher gives the tokens
UNLABELLED_SENTENCES = 10_000  # at most, of the task's rows that have no label


@dataclass(frozen=True)
class BlendSettings:
    seed: int = 0
    runs: int | None = None  # that hold out texts for the shares
    epochs: int | None = None  # of the CNN
    teacher: Teacher | None = None  # that of the vectors; it reads the task's rows that have no label
    transformer: Transformer | None = None  # joins the blend


class FoldLogits(NamedTuple):
    rows: Indices
    logits: Mapping[str, Matrix]  # by member


HoldOut = Callable[[int], tuple[FoldLogits, FoldLogits]]  # of a run's dev fold, and of its test fold


def sources_of(task: Task, texts: Texts) -> Numbers:
    """A number for each text's document. A task knows its groups only by their folds, so those stand in for them."""
    if task.card["split"] != "grouped":
        return task.copies
    sources = np.empty_like(task.folds)
    for fold in range(task.fold_count):
        rows = task.folds == fold
        parts = np.cumsum(texts.sentences.all.lengths[rows]) // LONG_DOCUMENT
        sources[rows] = parts * task.fold_count + fold
    return sources[task.copies]


class Blend:
    """The steps of training a task's blend, which a study also takes to score it."""

    def __init__(self, task: Task, settings: BlendSettings) -> None:
        self.task = task
        self.settings = settings
        self.texts = Texts(task.texts)
        self.sources = sources_of(task, self.texts)

    @cached_property
    def shared_words(self) -> set[str]:
        return shared_words(self.texts.tokens, self.sources)

    @cached_property
    def _unlabelled(self) -> EncodedSentences | None:
        """A sample of the rows that have no label, less those that repeat a labelled text.

        Labelled rows take part in the draw, so that to label a row brings in no other for the teacher to read.
        """
        task = self.task
        wanted = {sentence for text in task.unlabelled for sentence in sentences(text)}
        if not (self.settings.teacher and wanted):
            return None
        drawn = sample([*task.unlabelled, *task.texts], self.settings.seed, UNLABELLED_SENTENCES)
        is_new = quotes(list(drawn), task.texts).sum(axis=1) == 0
        kept = {sentence: drawn[sentence] for sentence in itertools.compress(drawn, is_new) if sentence in wanted}
        return EncodedSentences.of(self.settings.teacher, kept) if kept else None

    @cached_property
    def _transformed(self) -> dict[str, Matrix]:
        assert self.settings.transformer
        return dict(zip(self.task.texts, self.settings.transformer(self.task.texts), strict=True))

    def _transform(self, texts: Sequence[str]) -> Matrix:
        return np.array([self._transformed[text] for text in texts])

    def space(self, vectors: FittedVectors) -> Space:
        """The word vectors as they are saved. Pieces give a row to each word that the labelled texts share."""
        space = vectors.space.subset(dict.fromkeys([*vectors.space.words, *sorted(self.shared_words)]))
        if not space.pieces:
            return space
        return replace(space, pieces=replace(space.pieces, table=rounded(space.pieces.table)))

    def embeddings(self, vectors: FittedVectors) -> Embeddings:
        """As a server will see the task's texts."""
        space = self.space(vectors)
        known = replace(space, pieces=None).subset(self.texts.sentences.words)
        pairs = vectors.pairs
        if pairs and vectors.pair_training and self._unlabelled:
            pairs, _ = vectors.pair_training.run(pairs, self._unlabelled, self.settings.seed)
        transform = self._transform if self.settings.transformer else None
        return Embeddings(self.task.multilabel, WordVectors(known, scale_of(known), space.pieces), pairs, transform)

    def fit(self, names: Iterable[str], embeddings: Embeddings, run: int | None = None) -> dict[str, Member]:
        """These members, fitted on a run's training texts, or without a run on all the texts."""
        task, settings = self.task, self.settings
        rows = np.arange(len(task.texts)) if run is None else task.split(run).train
        seed = [settings.seed, 0 if run is None else run + 1]
        trainer = LabelTrainer(
            task.labels[rows], len(task.classes), self.sources[rows], task.weights[rows], seed, settings.epochs
        )
        texts = self.texts.take(rows)
        return {name: MEMBERS[name].fit(texts, embeddings, trainer) for name in names}

    def familiarity(self, vectors: FittedVectors, run: int | None = None) -> Familiarity | None:
        """Fitted on a run's training texts, or without a run on all the texts."""
        task, encoder = self.task, vectors.distilled
        if not encoder:
            words = [word for word in vectors.space.words if vectors.counts.get(word)][:FAMILIAR_WORDS]
            encoder = word_encoder(
                vectors.space.subset(dict.fromkeys([*words, *sorted(self.shared_words)])), vectors.counts
            )
        rows = np.arange(len(task.texts)) if run is None else task.split(run).train
        sizes = class_shares(task.labels[rows], len(task.classes), task.weights[rows]).astype(np.float32)
        return fit_familiarity(
            encoder, vectors.counts, self.texts.take(rows).raw, task.labels[rows], self.sources[rows], sizes
        )

    def hold_out(self, embeddings: Embeddings, run: int) -> tuple[FoldLogits, FoldLogits]:
        """What a run's members say of its dev fold, and of its test fold."""
        members = self.fit(default_weights(embeddings), embeddings, run)

        def logits(rows: Indices) -> FoldLogits:
            texts = self.texts.take(rows)
            none = np.empty((0, len(self.task.classes)), np.float32)
            return FoldLogits(rows, {name: one.logits(texts) if len(rows) else none for name, one in members.items()})

        split = self.task.split(run)
        return logits(split.dev), logits(split.test)

    def _folds(self, runs: int) -> dict[int, tuple[int, bool]]:
        """Each fold that the runs hold out, with one run that does, and whether it is that run's test fold.

        A run holds out two folds, so every other run is enough. Of a given split, only dev counts.
        """
        if self.task.card["split"] == "given":
            return {1: (0, False)} if runs else {}
        folds: dict[int, tuple[int, bool]] = {}
        for run in [*range(0, runs, 2), *range(1, runs, 2)]:
            dev_fold = (run + 1) % self.task.fold_count
            folds.setdefault(dev_fold, (run, False))
            folds.setdefault(run, (run, True))
        return folds

    def held_out(self, names: Iterable[str], hold_out: HoldOut, runs: int, without: int | None = None) -> FoldLogits:
        """The folds that the runs hold out, less the fold `without`."""
        task = self.task
        rows = [np.empty(0, np.intp)]
        logits = {name: [np.empty((0, len(task.classes)), np.float32)] for name in names}
        for fold, (run, is_test) in self._folds(runs).items():
            if fold == without:
                continue
            dev, test = hold_out(run)
            held = test if is_test else dev
            # No share can help with a class that the members never saw.
            learned = task.labels[task.split(run).train]
            fair = slice(None) if task.multilabel else np.isin(task.labels[held.rows], learned)
            rows.append(held.rows[fair])
            for name, found in logits.items():
                found.append(held.logits[name][fair])
        return FoldLogits(np.concatenate(rows), {name: np.vstack(found) for name, found in logits.items()})

    def mix(self, defaults: Mapping[str, float], held: FoldLogits, without: int | None = None) -> Mix:
        """Fitted to held-out texts. The classes' sizes leave out the fold `without`."""
        task = self.task
        known = task.folds != without
        sizes = class_shares(task.labels[known], len(task.classes), task.weights[known])
        held_out = HeldOut(held.logits, task.labels[held.rows], task.weights[held.rows])
        return calibrate(held_out, defaults, sizes, int(known.sum()), task.positive)

    def train(self, vectors: FittedVectors) -> tuple[Export, FoldLogits]:
        """The blend on all the labels, and what its members said of held-out texts."""
        task, settings = self.task, self.settings
        usual = FOLDS if len(task.texts) < MANY_LABELS else RUNS_WITH_MANY
        runs = 0 if task.card.get("labels_needed") else min(settings.runs or usual, task.fold_count)
        embeddings = self.embeddings(vectors)
        defaults = default_weights(embeddings)
        with threadpool_limits(1):  # the matrices are small, so more threads only wait for each other
            held = self.held_out(defaults, cache(partial(self.hold_out, embeddings)), runs)
            mix = self.mix(defaults, held, 0 if runs and task.card["split"] == "given" else None)
            members = self.fit(mix["shares"], embeddings)
        space, familiarity = self.space(vectors), self.familiarity(vectors)
        return Export.of(task, vectors.cell, space, embeddings, members, mix, familiarity, settings.transformer), held


def default_weights(embeddings: Embeddings) -> dict[str, float]:
    """Of the members that these embeddings allow."""
    weights = {name: member.weight(embeddings) for name, member in MEMBERS.items()}
    return {name: weight for name, weight in weights.items() if weight}


def train_blend(vectors: FittedVectors, task: Task, settings: BlendSettings) -> Export:
    """The one way from texts and labels to a blend, for a study and for `TextClassifier`."""
    return Blend(task, settings).train(vectors)[0]
