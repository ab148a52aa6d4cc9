"""Train the blend. Its members are fitted on each run, and mixed by what they say of the texts that were held out."""

import itertools
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from domainvec.classify.class_names import in_words
from domainvec.classify.trainer import (
    HeldOut,
    TrainingSet,
    calibrate,
    class_shares,
    fit_familiarity,
    fit_members,
    with_names,
)
from domainvec.core.arrays import Arrays, Matrix, Numbers, grouped, packed, rounded
from domainvec.core.decision import Mix
from domainvec.core.sharing import LONG_DOCUMENT, shared_words
from domainvec.core.texts import Learned, Texts, WordVectors
from domainvec.encode.fitted import FittedVectors, word_encoder
from domainvec.encode.scripts import check_scripts
from domainvec.encode.teacher import EncodedSentences, Teacher
from domainvec.paper.cnn import scale_of
from domainvec.paper.measures import Indices
from domainvec.progress import Progress
from domainvec.read.labels.task import Task
from domainvec.read.space import Space, write_word2vec
from domainvec.read.text.copies import quotes
from domainvec.read.text.sentences import sample, sentences
from domainvec.serve.blend_model import BLEND_FORMAT, TOKENISER, WEIGHTS, BlendCard, BlendModel, Members
from domainvec.serve.classifier import CARD, TRANSFORMER, VECTORS
from domainvec.serve.familiarity import Familiarity
from domainvec.serve.requirements import REQUIREMENTS, serving_requirements
from domainvec.serve.transformer import Transformer
from domainvec.settings import FOLDS
from domainvec.stored import digests

MANY_LABELS, RUNS_WITH_MANY = 2500, 3  # so many runs then hold out enough texts to fit the shares
FAMILIAR_WORDS = 50_000  # without a teacher, familiarity knows at most so many words
UNLABELLED_SENTENCES = 10_000  # the teacher reads at most so many from the task's rows that have no label


@dataclass(frozen=True)
class BlendSettings:
    seed: int = 0
    runs: int | None = None  # so many runs hold out texts, to which the shares are fitted
    epochs: int | None = None  # the CNN's
    teacher: Teacher | None = None  # the vectors' own teacher, which reads the task's rows that have no label
    transformer: Transformer | None = None  # the base model, if it joins the blend


@dataclass(frozen=True)
class TrainedBlend:
    """A trained blend in memory, with all that its folder will hold."""

    card: BlendCard
    space: Space
    arrays: Arrays
    transformer: Transformer | None

    def model(self) -> BlendModel:
        return BlendModel(self.card, self.space, self.arrays, self.transformer)

    def save(self, folder: Path) -> None:
        """Write the blend into an empty folder."""
        write_word2vec(self.space, folder / VECTORS)
        np.savez(folder / WEIGHTS, allow_pickle=False, **self.arrays)
        if self.transformer:
            self.transformer.save(folder / TRANSFORMER)
        more = ["sentence-transformers"] if self.transformer else []
        (folder / REQUIREMENTS).write_text(serving_requirements(*more), encoding="utf-8")
        BLEND_FORMAT.write(folder / CARD, {**self.card, "files": digests(folder)})


class FoldLogits(NamedTuple):
    rows: Indices
    logits: Mapping[str, Matrix]  # by the member's name


HoldOut = Callable[[int], tuple[FoldLogits, FoldLogits]]  # gives a run's dev fold and its test fold


def sources_of(task: Task, texts: Texts) -> Numbers:
    """Number each text's document. A task knows its groups only by their folds, so those stand in for them."""
    if task.card["split"] != "grouped":
        return task.copies
    sources = np.empty_like(task.folds)
    for fold in range(task.fold_count):
        rows = task.folds == fold
        parts = np.cumsum(texts.sentences.all.lengths[rows]) // LONG_DOCUMENT
        sources[rows] = parts * task.fold_count + fold
    return sources[task.copies]


class Blend:
    """These are the steps that train a task's blend. A study also takes them to score it."""

    def __init__(self, task: Task, settings: BlendSettings) -> None:
        self.task = task
        self.settings = settings
        self.texts = Texts(task.texts)
        self.class_names = Texts(in_words(task.classes))
        self.sources = sources_of(task, self.texts)

    @cached_property
    def shared_words(self) -> set[str]:
        return shared_words(self.texts.tokens, self.sources)

    @cached_property
    def _unlabelled(self) -> EncodedSentences | None:
        """The teacher reads a sample of the rows that have no label, less those that repeat a labelled text.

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
        texts = [*self.task.texts, *self.class_names.raw]
        return dict(zip(texts, self.settings.transformer(texts), strict=True))

    def _transform(self, texts: Sequence[str]) -> Matrix:
        return np.array([self._transformed[text] for text in texts])

    def space(self, vectors: FittedVectors) -> Space:
        """Give the word vectors as they are saved. Pieces give a row to each word that the labelled texts share."""
        space = vectors.space.subset(dict.fromkeys([*vectors.space.words, *sorted(self.shared_words)]))
        if not space.pieces:
            return space
        return replace(space, pieces=replace(space.pieces, table=rounded(space.pieces.table)))

    def members(self, vectors: FittedVectors) -> Members:
        """Give the members before they are fitted. They see the task's texts as a server will."""
        space = self.space(vectors)
        whole_words = replace(space, pieces=None)
        known = whole_words.subset(self.texts.sentences.words)
        with_named = whole_words.subset(dict.fromkeys([*known.words, *self.class_names.sentences.words]))
        pairs = vectors.pairs
        if pairs and vectors.pair_training and self._unlabelled:
            pairs, _ = vectors.pair_training.run(pairs, self._unlabelled, self.settings.seed)
        transform = self._transform if self.settings.transformer else None
        return Members(self.task.multilabel, WordVectors(with_named, scale_of(known), space.pieces), pairs, transform)

    def _training_set(self, run: int | None) -> TrainingSet:
        """Give a run's training texts, or without a run all the texts."""
        task = self.task
        rows = np.arange(len(task.texts)) if run is None else task.split(run).train
        texts = self.texts.take(rows)
        return TrainingSet(texts, task.labels[rows], len(task.classes), self.sources[rows], task.weights[rows])

    def _fit(self, members: Members, names: Iterable[str], run: int | None = None) -> Members:
        seed = [self.settings.seed, 0 if run is None else run + 1]
        train = with_names(self._training_set(run), self.class_names, members)
        return fit_members(members, names, train, seed, self.settings.epochs)

    def familiarity(self, vectors: FittedVectors, run: int | None = None) -> Familiarity | None:
        encoder = vectors.distilled
        if not encoder:
            words = [word for word in vectors.space.words if vectors.counts.get(word)][:FAMILIAR_WORDS]
            encoder = word_encoder(
                vectors.space.subset(dict.fromkeys([*words, *sorted(self.shared_words)])), vectors.counts
            )
        return fit_familiarity(encoder, vectors.counts, self._training_set(run))

    def hold_out(self, members: Members, run: int) -> tuple[FoldLogits, FoldLogits]:
        """Fit a run's members, and give what they say of its dev fold and of its test fold."""
        fitted = self._fit(members, members.defaults, run)

        def logits(rows: Indices) -> FoldLogits:
            texts = self.texts.take(rows)
            none = np.empty((0, len(self.task.classes)), np.float32)
            return FoldLogits(rows, {name: fitted.logits(name, texts) if len(rows) else none for name in fitted.arrays})

        split = self.task.split(run)
        return logits(split.dev), logits(split.test)

    def _folds(self, runs: int) -> dict[int, tuple[int, bool]]:
        """List each fold that the runs hold out, with one run that does, and whether it is that run's test fold.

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
        """Join the logits of the folds that the runs hold out, less the fold `without`."""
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
        """Fit the shares and the decision to held-out texts. The classes' sizes leave out the fold `without`."""
        task = self.task
        known = task.folds != without
        sizes = class_shares(task.labels[known], len(task.classes), task.weights[known])
        held_out = HeldOut(held.logits, task.labels[held.rows], task.weights[held.rows])
        return calibrate(held_out, defaults, sizes, int(known.sum()), task.positive)

    def _stored(self, members: Members, mix: Mix, vectors: FittedVectors) -> TrainedBlend:
        task, space = self.task, self.space(vectors)
        counts = Counter(itertools.chain.from_iterable(self.texts.tokens))
        groups = dict(members.arrays)
        if space.pieces:
            check_scripts(space.pieces.tokeniser, counts, labelled=True)
            groups["pieces"] = {**space.pieces.arrays(), **packed(space.pieces.table)}
        if members.pairs:
            check_scripts(members.pairs.tokeniser, counts, "teacher", labelled=True)
            groups["pairs"] = members.pairs.arrays()
        if familiarity := self.familiarity(vectors):
            groups["familiarity"] = familiarity.arrays()
        groups["learned"] = Learned.of(task.texts).arrays()
        card: BlendCard = {
            "cell": vectors.cell,
            **mix,
            "classes": task.classes,
            "tokeniser": TOKENISER,
            "unknown_scale": members.words.scale,
            "files": {},
        }
        if task.values:
            card["values"] = list(task.values)
        return TrainedBlend(card, space, grouped(groups), self.settings.transformer)

    def train(self, vectors: FittedVectors) -> tuple[TrainedBlend, FoldLogits]:
        """Train the blend on all the labels. Also give what its members said of held-out texts."""
        task, settings = self.task, self.settings
        usual = FOLDS if len(task.texts) < MANY_LABELS else RUNS_WITH_MANY
        runs = 0 if task.card.get("labels_needed") else min(settings.runs or usual, task.fold_count)
        members = self.members(vectors)
        progress = Progress("fits of the blend", len({run for run, _ in self._folds(runs).values()}) + 1)

        @cache
        def hold_out(run: int) -> tuple[FoldLogits, FoldLogits]:
            logits = self.hold_out(members, run)
            progress.add()
            return logits

        with threadpool_limits(1):  # the matrices are small, so more threads only wait for each other
            held = self.held_out(members.defaults, hold_out, runs)
            mix = self.mix(members.defaults, held, 0 if runs and task.card["split"] == "given" else None)
            fitted = self._fit(members, mix["shares"])
        progress.add()
        return self._stored(fitted, mix, vectors), held


def train_blend(vectors: FittedVectors, task: Task, settings: BlendSettings) -> TrainedBlend:
    """A study and `TextClassifier` both train the blend by this call."""
    return Blend(task, settings).train(vectors)[0]
