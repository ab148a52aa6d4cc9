"""The one loop that scores every learner: train, choose on dev, and only then look at the test fold."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, NotRequired, TypedDict

import numpy as np

from domainvec.core.decision import Decision, Labels, Probabilities
from domainvec.errors import InputError
from domainvec.paper.cell import Cell
from domainvec.paper.measures import MEASURES, Coverage, Indices, Learner, Predictor, decide, f1, f1_per_class, score
from domainvec.paper.method import LABELS
from domainvec.paper.recipe import Recipe
from domainvec.progress import Progress
from domainvec.read.labels.task import Task
from domainvec.stored import FileFormat

# A run has its number and, for each measure M, `dev_M`, `test_M`, and under M the choices and the test fold's results.
RunCard = dict[str, Any]


class CellCard(TypedDict):
    cell: str
    width: int | None
    coverage: Coverage | None
    classes: list[str]
    runs: list[RunCard]
    students: NotRequired[int]  # how many the runs share; only the student and the cascade have this and the next two
    learned_from: NotRequired[float]  # the share of the labels that it was trained on
    per_second: NotRequired[float]  # the held-out texts that it labels in a second, on one core


CELL = FileFormat[CellCard](2, {1: dict})  # Formats 1 and 2 differ only in a blend's key `export`, which nothing reads.


def key(run: int, measure: str, fold: str) -> str:
    """The name of an array of probabilities. `fold` is dev or test."""
    return f"{run}/{measure}/{fold}"


@dataclass(frozen=True)
class Scored:
    card: CellCard
    probabilities: Mapping[str, Probabilities]

    def save(self, card: Path, probabilities: Path) -> None:
        CELL.write(card, self.card)
        np.savez_compressed(probabilities, allow_pickle=False, **self.probabilities)


def read_cells(paths: Iterable[str | Path]) -> dict[Cell, CellCard]:
    return {Cell.parse(card["cell"]): card for card in map(CELL.read, paths)}


def predictions(card: CellCard, run: int, measure: str) -> Labels:
    """The labels that a run gave its test sentences."""
    chosen = card["runs"][run][measure]
    labels = np.array(chosen["test_predictions"].split(), np.int64)
    return labels.reshape(-1, len(card["classes"])) if "thresholds" in chosen else labels


def learner_for(recipe: Recipe, task: Task, epochs: int | None = None) -> Learner:
    if own := recipe.cell.spec.learner:
        return own(task.texts, len(task.classes), recipe.parts)
    from domainvec.paper.cnn import CnnLearner

    return CnnLearner(task.texts, len(task.classes), recipe.build, epochs)


@dataclass(frozen=True)
class Choice:
    """The predictor, and the decision, with the best dev score under one measure."""

    setting: float
    predictor: Predictor
    decision: Decision
    on_dev: Probabilities
    dev_score: float

    def record(self, run: int, task: Task, measure: str, setting: str) -> tuple[RunCard, dict[str, Probabilities]]:
        """Take the one look at the test fold. `setting` is the name of what was chosen."""
        on_dev, on_test = (Said.by(self.decision, rows) for rows in (self.on_dev, self.predictor(task.split(run).test)))
        return record(run, task, measure, self.decision, on_dev, on_test, **{setting: self.setting})


def share_of(task: Task, train: Indices, percent: float, seed: Sequence[int]) -> Indices:
    """Draw that share of each class, and at least one sentence of it. A smaller share lies within a larger one."""
    order = np.random.default_rng(seed).permutation(train)
    held = task.labels[order].T == 1 if task.multilabel else task.labels[order] == np.arange(len(task.classes))[:, None]
    if task.multilabel:
        return np.union1d(order[: round(len(order) * percent / 100)], order[held.argmax(axis=1)])
    return np.sort(np.concatenate([order[has][: max(round(has.sum() * percent / 100), 1)] for has in held]))


def choose(learner: Learner, task: Task, run: int, seed: int, percent: float = 100) -> dict[str, Choice]:
    """Train on one run, without a look at its test fold. The first predictor wins a tie."""
    train, dev, _ = task.split(run)
    if percent < 100:
        train = share_of(task, train, percent, [seed, run])
    best: dict[str, Choice] = {}

    def offer(setting: float, predictor: Predictor) -> None:
        on_dev = predictor(dev)
        for measure in MEASURES:
            decision = decide(measure, task.labels[dev], on_dev, task.positive, task.labels[train])
            dev_score = score(decision, task.labels[dev], on_dev)
            if measure not in best or dev_score > best[measure].dev_score:
                best[measure] = Choice(setting, predictor, decision, on_dev, dev_score)

    learner.fit(train, task.labels[train], [seed, run], offer)
    return best


class Said(NamedTuple):
    """What a model says of a fold."""

    probabilities: Probabilities
    labels: Labels

    @classmethod
    def by(cls, decision: Decision, probabilities: Probabilities) -> "Said":
        return cls(probabilities, decision.labels(probabilities))


def record(
    run: int, task: Task, measure: str, decision: Decision, on_dev: Said, on_test: Said, **choices: object
) -> tuple[RunCard, dict[str, Probabilities]]:
    """Give what a cell stores of one run under one measure: its part of the run's card, and its probabilities."""
    _, dev, test = task.split(run)
    predicted = on_test.labels
    card = {
        "run": run,
        f"dev_{measure}": f1(task.labels[dev], on_dev.labels, len(task.classes), decision.positive),
        f"test_{measure}": f1(task.labels[test], predicted, len(task.classes), decision.positive),
        measure: {
            **choices,
            "threshold": decision.threshold,
            **{name: value for name in ("weights", "thresholds") if (value := getattr(decision, name))},
            "test_f1_per_class": f1_per_class(task.labels[test], predicted, len(task.classes)).tolist(),
            "test_predictions": " ".join(map(str, predicted.ravel())),
        },
    }
    return card, {key(run, measure, "dev"): on_dev.probabilities, key(run, measure, "test"): on_test.probabilities}


def score_cell(recipes: Sequence[Recipe], task: Task, runs: int, seed: int = 0, epochs: int | None = None) -> Scored:
    """`recipes` has the cell once for each training of word2vec. The runs take them in turn."""
    if task.card.get("labels_needed"):  # the study was planned before its task was downloaded or made
        raise InputError(
            "The task has too few labels for a score. Run the study again, and it exports a model without."
        )
    cell, progress = recipes[0].cell, Progress("runs", runs)
    probabilities: dict[str, Probabilities] = {}
    cards: list[RunCard] = [{} for _ in range(runs)]
    for first, recipe in enumerate(recipes[:runs]):
        learner = learner_for(recipe, task, epochs)
        for run in range(first, runs, len(recipes)):
            for measure, choice in choose(learner, task, run, seed, cell.point.get(LABELS, 100)).items():
                card, arrays = choice.record(run, task, measure, learner.setting)
                cards[run] |= card
                probabilities |= arrays
            progress.add()
    facts: CellCard = {
        "cell": str(cell),
        "width": learner.width,
        "coverage": learner.coverage,
        "classes": task.classes,
        "runs": cards,
    }
    return Scored(facts, probabilities)
