"""95% intervals for the paired difference between two models' test scores."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import nctdtrinc, ndtri, stdtrit  # scipy.stats is slow to import

from domainvec.core.decision import Labels
from domainvec.paper.cell import Cell
from domainvec.paper.measures import RESAMPLES, resampled_f1
from domainvec.paper.scores import Picks, Scores
from domainvec.read.labels.task import Task
from domainvec.settings import FOLDS

LEVEL, POWER = 0.95, 0.8
TEST_TO_TRAIN = 1 / (FOLDS - 2)
NARROWEST = 0.001  # An interval is printed to three decimals, so half its width is at least this.

Models = Sequence[Picks]  # one model, or several whose scores are averaged
Predicted = Callable[[Cell, int, str], Labels]  # the test labels that a cell gave, in a run and under a measure


@dataclass(frozen=True)
class Interval:
    difference: float
    low: float
    high: float
    detectable: float  # the true gap that would be found POWER of the time
    decides: bool = True  # False in a study that measured nothing

    def __str__(self) -> str:
        """Spell the difference and its interval for a table."""
        return f"{self.difference:+z.3f} ({self.span})"

    @property
    def span(self) -> str:
        return f"{self.low:+z.3f} to {self.high:+z.3f}"

    @property
    def verdict(self) -> str:
        if not self.decides:
            return "undecided"
        return "supported" if self.low > 0 else "contradicted" if self.high < 0 else "undecided"


Compare = Callable[[Models, Models, str], Interval]


def _detectable_errors(degrees: int) -> float:
    """Give the true gap, in standard errors, at which a t interval leaves out zero POWER of the time."""
    return float(nctdtrinc(degrees, 1 - POWER, stdtrit(degrees, (1 + LEVEL) / 2)))  # inverts the noncentral t


def _interval(difference: float, low: float, high: float, detectable: float, sentences: int) -> Interval:
    """Scores that never differed on so many test sentences still might on three in as many: the rule of three."""
    least = max(3 / sentences if high - low < 1e-9 else 0, NARROWEST)
    low, high = min(low, difference - least), max(high, difference + least)
    return Interval(difference, max(low, -1), min(high, 1), max(detectable, least))


def _between_trainings(differences: NDArray[np.float64], trainings: int) -> float:
    """Runs that share a training of word2vec add to the mean's variance. A one-way analysis of variance gives that."""
    runs = len(differences)
    if not 1 < trainings < runs:
        return 0
    groups = [differences[first::trainings] for first in range(trainings)]
    between = sum(len(group) * (group.mean() - differences.mean()) ** 2 for group in groups) / (trainings - 1)
    within = sum(np.sum((group - group.mean()) ** 2) for group in groups) / (runs - trainings)
    return max(between - within, 0) / runs


def corrected_t(
    differences: NDArray[np.float64], trainings: int = 1, sentences: int = 3000, test_to_train: float = TEST_TO_TRAIN
) -> Interval:
    """Nadeau and Bengio (2003): runs share most of their training data, so the usual variance is too small."""
    runs, mean = len(differences), float(differences.mean())
    variance = differences.var(ddof=1) * (1 / runs + test_to_train) + _between_trainings(differences, trainings)
    error = float(np.sqrt(variance))
    half = error * float(stdtrit(runs - 1, (1 + LEVEL) / 2))
    return _interval(mean, mean - half, mean + half, _detectable_errors(runs - 1) * error, sentences)


def percentile(difference: float, resampled: NDArray[np.float64], sentences: int) -> Interval:
    """The interval also covers the normal one, since percentiles alone can call a gain on one sentence real."""
    low, high = np.quantile(resampled, [(1 - LEVEL) / 2, (1 + LEVEL) / 2]).tolist()
    half = float(ndtri((1 + LEVEL) / 2) * resampled.std())
    low, high = min(low, difference - half), max(high, difference + half)
    detectable = float(ndtri([(1 + LEVEL) / 2, POWER]).sum() * resampled.std())
    return _interval(difference, low, high, detectable, sentences)


def _mean(values: Sequence[NDArray[np.float64]]) -> Any:
    """No model at all scores zero, so comparing with it gives the interval of a score itself."""
    return np.mean(values, axis=0) if values else 0


def _differences(scores: Scores, first: Models, second: Models, measure: str) -> NDArray[np.float64]:
    means = [_mean([scores.of(picks, f"test_{measure}") for picks in side]) for side in (first, second)]
    return means[0] - means[1]


def over_runs(
    scores: Scores, trainings: int = 1, sentences: int = 3000, test_to_train: float = TEST_TO_TRAIN
) -> Compare:
    return lambda first, second, measure: corrected_t(
        _differences(scores, first, second, measure), trainings, sentences, test_to_train
    )


def over_sentences(scores: Scores, predicted: Predicted, task: Task, trainings: int = 1) -> Compare:
    """Compare by a paired bootstrap of each run's test sentences, with a draw for word2vec's noise."""
    tested = {row for run in range(scores.runs) for row in task.split(run).test.tolist()}

    @cache
    def resampled(cell: Cell, run: int, measure: str) -> NDArray[np.float64]:
        rows = task.split(run).test
        seed = 0 if task.card["split"] == "given" else run  # Runs with the same sentences take the same samples.
        return resampled_f1(task.labels[rows], predicted(cell, run, measure), len(task.classes), task.positive, seed)

    def compare(first: Models, second: Models, measure: str) -> Interval:
        means = [
            _mean([resampled(cell, run, measure) for picks in side for run, cell in enumerate(picks)])
            for side in (first, second)
        ]
        differences = _differences(scores, first, second, measure)
        noise = np.zeros(RESAMPLES)
        if trainings > 1:
            error = np.std([differences[at::trainings].mean() for at in range(trainings)], ddof=1) / trainings**0.5
            noise = error * np.random.default_rng(1).standard_t(trainings - 1, RESAMPLES)
        return percentile(float(differences.mean()), means[0] - means[1] + noise, len(tested))

    return compare


def comparison(scores: Scores, predicted: Predicted, task: Task, trainings: int = 1) -> Compare:
    if scores.runs == 1 or task.card["split"] == "given":
        return over_sentences(scores, predicted, task, trainings)
    sentences = sum(len(task.split(run).test) for run in range(scores.runs))
    return over_runs(scores, trainings, sentences, 1 / (task.fold_count - 2))
