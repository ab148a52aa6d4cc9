"""A finished study's scores with all that it takes to compare them, and with two baselines: TF-IDF and guessing."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from domainvec.core.decision import Labels, Probabilities
from domainvec.paper.cell import BLEND, STUDENT, TFIDF, Cell
from domainvec.paper.cell_scores import CellCard, key, predictions, read_cells
from domainvec.paper.intervals import Compare, Interval, comparison, over_sentences
from domainvec.paper.measures import MEASURE, f1
from domainvec.paper.scores import COLUMNS, Picks, Scores
from domainvec.read.labels.task import Task

GUESS = Cell("guess")  # Guessing is no method, and is in no file.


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
