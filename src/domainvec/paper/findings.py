"""What a finished study found, beside TF-IDF and guessing, and whether it measured anything."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from domainvec.core.decision import Labels, Probabilities
from domainvec.paper.cell import BLEND, STUDENT, TFIDF, Cell
from domainvec.paper.intervals import LEVEL, Compare, Interval, comparison, over_sentences
from domainvec.paper.judging import CellCard, key, predictions, read_cells
from domainvec.paper.measures import MEASURE, f1
from domainvec.paper.scores import COLUMNS, Picks, Scores
from domainvec.read.labels.task import Task

GUESS = Cell("guess")  # Guessing is no method, and is in no file.

HOPELESS_PER_FOLD = 2  # A test with fewer sentences of the positive class is too small to judge by.
HARDLY_KNOWN = 0.1  # The vectors must know this share of the task's distinct tokens.
FEW_DISTINCT = 100
SHUFFLES = 1000
CHANCE = (1 - LEVEL) / 2  # An interval leaves this out on one side, and the shuffles ask for no more proof.


@dataclass(frozen=True)
class Findings:
    scores: Scores
    cells: Mapping[Cell, CellCard]
    task: Task
    trainings: int = 1
    probabilities: Mapping[str, Probabilities] = field(
        default_factory=dict
    )  # what the exported model gave on each fold
    members: Collection[str] = ()  # the blend's members, if the blend is exported
    exported: Cell = BLEND

    @classmethod
    def load(cls, files: Any, trainings: int, members: Collection[str] = ()) -> "Findings":
        """Read the findings from a job's input files."""
        with np.load(files.probabilities) as arrays:
            probabilities = dict(arrays)
        task = Task.load(files.table, files.card)
        exported = Cell(Path(files.probabilities).stem)
        scores = Scores.read(files.scores)
        return cls(scores, read_cells(files.cells), task, trainings, probabilities, members, exported)

    @cached_property
    def compared(self) -> Scores:
        """The study's scores with those of TF-IDF, which is scored even where it is no rival."""
        baseline = {cell: card for cell, card in self.cells.items() if cell == TFIDF}
        return Scores.ordered({**Scores.collect(baseline, {}).values, **self.scores.values})

    def of_grid(self) -> "Findings":
        """Leave the exported models out, and let the best word vectors stand in for them."""
        cells = {cell: card for cell, card in self.cells.items() if not cell.spec.blends}
        return Findings(self.scores, cells, self.task, self.trainings, exported=self.scores.recommended())

    @cached_property
    def guess(self) -> Labels:
        """The best answer without reading: the positive class, or else the commonest, or every label."""
        task = self.task
        if task.multilabel:
            return np.ones(len(task.classes), np.int64)
        return np.array(np.bincount(task.labels).argmax() if task.positive is None else task.positive)

    @property
    def guessing(self) -> str:
        """The guess in words, which follow "always"."""
        return "giving every label" if self.task.multilabel else f"guessing “{self.task.classes[self.guess]}”"

    def f1(self, truth: Labels, predicted: Labels) -> float:
        return f1(truth, predicted, len(self.task.classes), self.task.positive)

    def _truth(self, run: int) -> Labels:
        return self.task.labels[self.task.split(run).test]

    def _predicted(self, cell: Cell, run: int, measure: str = MEASURE) -> Labels:
        if cell == GUESS:
            return np.broadcast_to(self.guess, self._truth(run).shape)
        return predictions(self.cells[cell], run, measure)

    @cached_property
    def compare(self) -> Compare:
        """The function that compares two models by the mean of their runs' scores, as the paper's tables do."""
        guessed = [self.f1(self._truth(run), self._predicted(GUESS, run)) for run in range(self.scores.runs)]
        scores = Scores({**self.compared.values, GUESS: dict.fromkeys(COLUMNS, np.array(guessed))})
        if STUDENT in self.cells and self.cells[STUDENT]["students"] == 1:  # The runs then share one model.
            return over_sentences(scores, self._predicted, self.task, self.trainings)
        return comparison(scores, self._predicted, self.task, self.trainings)

    def _pooled_f1(self, picks: Picks) -> float:
        predicted = np.concatenate([self._predicted(cell, run) for run, cell in enumerate(picks)])
        return self.f1(self.task.labels[self.tested_rows], predicted)

    def pooled(self, first: Picks, second: Picks | None = None) -> Interval:
        """Give the F1 of `first` on all test folds together, less that of `second`.

        The runs' mean is too low where a fold has few sentences of a class, so it only sets the interval's width.
        """
        found = self.compare([first], [second] if second else [], MEASURE)
        if len(self.distinct_runs) == 1:
            return found
        value = self._pooled_f1(first) - (self._pooled_f1(second) if second else 0)
        half = max(found.high - found.difference, found.difference - found.low)  # One side may have been cut at ±1.
        return replace(found, difference=value, low=max(value - half, -1), high=min(value + half, 1))

    def picks(self, method: str) -> Picks:
        """Each run's own choice among a method's cells, at any dim."""
        if method == GUESS.method:
            return [GUESS] * self.scores.runs
        return self.compared.choose(self.compared.candidates(method), MEASURE)

    def level(self, method: str) -> Interval:
        """Give a method's own F1, with its interval."""
        found = self.pooled(self.picks(method))
        return replace(found, low=max(found.low, 0))

    def gap(self, first: str, second: str) -> Interval:
        return self.pooled(self.picks(first), self.picks(second))

    @property
    def distinct_runs(self) -> range:
        """The runs whose test sentences differ."""
        return range(1 if self.task.card["split"] == "given" else self.scores.runs)

    @cached_property
    def tested_rows(self) -> NDArray[np.intp]:
        """The positions of the tested sentences in the task."""
        return np.concatenate([self.task.split(run).test for run in self.distinct_runs])

    @cached_property
    def tested(self) -> tuple[Labels, Labels]:
        """The given labels of the tested sentences, and the exported model's."""
        predicted = [self._predicted(self.exported, run) for run in self.distinct_runs]
        return self.task.labels[self.tested_rows], np.concatenate(predicted)

    @cached_property
    def tested_probabilities(self) -> Probabilities:
        """Each tested sentence's probabilities, from a model that did not learn from it."""
        return np.vstack([self.probabilities[key(run, MEASURE, "test")] for run in self.distinct_runs])

    @cached_property
    def right(self) -> NDArray[np.bool_]:
        """Whether the model gave each tested sentence its label, or just its labels."""
        same = np.equal(*self.tested)
        return np.asarray(same.all(axis=1) if self.task.multilabel else same)


def per_fold(found: Findings, fold: str) -> NDArray[np.int64]:
    """Count the sentences of each class in the dev or test fold, with a row per run."""
    task = found.task
    folds = (task.labels[getattr(task.split(run), fold)] for run in found.distinct_runs)
    return np.array([y.sum(axis=0) if task.multilabel else np.bincount(y, minlength=len(task.classes)) for y in folds])


def _by_chance(found: Findings) -> float:
    """Estimate how often the model's labels, dealt out to the sentences at random, would score as well."""
    truth, predicted = found.tested
    random = np.random.default_rng(0)
    real = found.f1(truth, predicted)
    dealt = [found.f1(truth, random.permutation(predicted)) for _ in range(SHUFFLES)]
    return float(np.mean(np.array(dealt) >= real))


def _on_guessing(found: Findings) -> Iterator[str]:
    """Under macro F1, answers at random beat always giving the same one, so a lead over that may prove nothing."""
    task = found.task
    model = found.level(found.exported.method).difference
    guess = found.level(GUESS.method).difference
    chance = _by_chance(found)
    if model > guess and chance <= CHANCE:
        return
    way_out = "Check that the labels belong to their sentences, or label more."
    tested = len(found.tested_rows)
    if task.card["split"] != "given" and tested < len(task.texts):
        way_out = f"Only {tested:,} of the {len(task.texts):,} sentences were tested, so set runs: 10 first. {way_out}"
    if found.gap(found.exported.method, GUESS.method).verdict == "supported":
        yield (
            f"The best model scores {model:.3f}, which beats the {guess:.3f} of always giving the same answer. But it "
            f"does not stand apart from guessing at random: {chance:.0%} of the shuffles of its answers score as well. "
            f"{way_out}"
        )
    else:
        yield (
            f"The best model cannot be told apart from guessing: it scores {model:.3f}, and always giving the same "
            f"answer scores {guess:.3f}. {way_out}"
        )


def causes(found: Findings) -> Iterator[str]:
    """Give each reason to trust none of the scores. The most telling comes first."""
    task = found.task
    total = len(task.texts)
    known = max(coverage["words"] for card in found.cells.values() if (coverage := card["coverage"]))
    if known < HARDLY_KNOWN:
        yield (
            f"The vectors know {f'only {known:.0%}' if known >= 0.005 else 'none'} of the words in the labelled "
            "sentences. Check that the texts and the task are in one language and encoding."
        )
    if 2 * (repeated := task.card["repeated_across_folds"]) > total:
        yield (
            f"{repeated:,} of the {total:,} sentences are repeated in another part of the split, so the scores "
            "reward memory. Remove the repeats."
        )
    if (distinct := task.card.get("distinct", total)) < min(FEW_DISTINCT, total / 2):
        yield (
            f"The {total:,} labelled sentences are only {distinct} distinct ones, repeated: too few to judge by. "
            "Label other sentences."
        )
    if task.positive is not None and (held := per_fold(found, "test")[:, task.positive].mean()) < HOPELESS_PER_FOLD:
        yield (
            f"A test has {f'only {held:.2g}' if held else 'no'} sentence of the positive class "
            f"“{task.classes[task.positive]}”, too few to judge by. Label more of them."
        )
    yield from _on_guessing(found)
