"""The blend: its members are fitted on each run, and mixed by what they say of the texts that the runs held out.

A study and `TextClassifier` both go through `Blend`, for their scores and for the model that they export.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from domainvec.classifiers.learner import Indices
from domainvec.classifiers.trainer import LabelTrainer, class_shares
from domainvec.data.labels.task import Task
from domainvec.data.progress import Progress
from domainvec.evaluation.calibration import HeldOut, calibrate
from domainvec.evaluation.loop import record
from domainvec.evaluation.measures import MEASURE, plain_decision
from domainvec.evaluation.results import CellCard, RunCard, Scored
from domainvec.model.arrays import Matrix
from domainvec.model.decision import Decision, Probabilities
from domainvec.model.members import MEMBERS
from domainvec.model.members.member import Body, Member
from domainvec.model.mix import Mix, mixed
from domainvec.model.texts import Texts


class Seen(NamedTuple):
    """A fold, and each member's logits for it."""

    rows: Indices
    logits: Mapping[str, Matrix]


class Blend:
    """`body` gives what the members build on: for a run by its number, or for the final model by None."""

    def __init__(
        self, task: Task, body: Callable[[int | None], Body], runs: int, seed: int = 0, epochs: int | None = None
    ) -> None:
        self.task, self.body, self.runs, self.seed, self.epochs = task, body, runs, seed, epochs
        self.texts, self.given = Texts.of(task.texts), task.card["split"] == "given"
        self._seen: dict[int, tuple[Seen, Seen]] = {}

    @cached_property
    def final_body(self) -> Body:
        return self.body(None)

    @cached_property
    def defaults(self) -> dict[str, float]:
        weights = {name: member.weight(self.final_body) for name, member in MEMBERS.items()}
        return {name: weight for name, weight in weights.items() if weight}

    def fit(self, names: Sequence[str], run: int | None = None) -> dict[str, Member]:
        """These members, fitted on a run's training texts, or without a run on all the texts."""
        task = self.task
        body, rows = (
            (self.final_body, np.arange(len(task.texts))) if run is None else (self.body(run), task.split(run).train)
        )
        seed, texts = [self.seed, 0 if run is None else run + 1], self.texts.take(rows)
        trainer = LabelTrainer(
            task.labels[rows], len(task.classes), task.copies[rows], task.weights[rows], seed, self.epochs
        )
        return {name: MEMBERS[name].fit(texts, body, trainer) for name in names}

    def seen(self, run: int) -> tuple[Seen, Seen]:
        """A run's dev fold and its test fold."""
        if run not in self._seen:
            members, none = self.fit(list(self.defaults), run), np.empty((0, len(self.task.classes)), np.float32)
            dev, test = (
                Seen(
                    rows, {name: m.logits(self.texts.take(rows)) if len(rows) else none for name, m in members.items()}
                )
                for rows in self.task.split(run)[1:]
            )
            self._seen[run] = dev, test
        return self._seen[run]

    def _folds(self) -> dict[int, tuple[Seen, Indices]]:
        """Each fold that the runs hold out, with the texts that its members learned from.

        A run holds out two folds, so every other run is enough. Of a given split, only dev counts.
        """
        task, found = self.task, {}
        if self.given and self.runs:
            return {1: (self.seen(0)[0], task.split(0).train)}
        for run in [*range(0, self.runs, 2), *range(1, self.runs, 2)]:
            for fold, side in (((run + 1) % task.fold_count, 0), (run, 1)):
                if fold not in found:
                    found[fold] = self.seen(run)[side], task.split(run).train
        return found

    def mix(self, run: int | None = None) -> Mix:
        """For the final model. For a run it is fitted in the same way, but without that run's test fold."""
        task, known = self.task, np.arange(len(self.texts))
        if self.given and self.runs:
            known = np.flatnonzero(task.folds != 0)
        elif run is not None:
            known = np.flatnonzero(task.folds != run)
        rows, none = [np.empty(0, np.intp)], np.empty((0, len(task.classes)), np.float32)
        logits: dict[str, list[Matrix]] = {name: [none] for name in self.defaults}
        for fold, (seen, learned) in self._folds().items():
            if self.given or fold != run:
                # No share can help with a class that the members never saw.
                fair = np.isin(task.labels[seen.rows], task.labels[learned]) if not task.multilabel else slice(None)
                rows.append(seen.rows[fair])
                for name, found in logits.items():
                    found.append(seen.logits[name][fair])
        used = np.concatenate(rows)
        held = HeldOut(
            {name: np.vstack(found) for name, found in logits.items()}, task.labels[used], task.weights[used]
        )
        sizes = class_shares(task.labels[known], len(task.classes), task.weights[known])
        return calibrate(held, self.defaults, sizes, task.positive)

    def score(self, cells: Sequence[str], exported: CellCard) -> Scored:
        """`cells` names the word vectors of each run, and `exported` is the card of the final model's."""
        task, progress, cards = self.task, Progress("runs", self.runs), []
        stored: dict[str, Probabilities] = {}
        for run in range(self.runs):
            self.seen(run)
            progress.add()
        for run, cell in enumerate(cells):
            mix, card = self.mix(run), RunCard()
            dev, test = (mixed(mix, seen.logits, task.multilabel) for seen in self.seen(run))
            plain = plain_decision(len(task.classes), task.positive, task.multilabel)
            for measure, decision in (("f1", plain), (MEASURE, Decision(**mix["decision"]))):
                part, arrays = record(run, task, measure, decision, dev, test, cell=cell, shares=mix["shares"])
                card |= part
                stored |= arrays
            cards.append(card)
        facts: CellCard = {
            **exported,
            "cell": "blend",
            "runs": cards,
            "export": {"cell": exported["cell"], **self.mix()},
        }
        return Scored(facts, stored)
