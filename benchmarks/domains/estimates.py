"""Each method's mean test score in a domain, and 95% intervals for any weighted sum of those, over any domains."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from domainvec.paper.intervals import LEVEL, TEST_TO_TRAIN, Interval
from domainvec.paper.scores import BEST


def read_scores(path: Path) -> pd.DataFrame:
    return pd.read_csv(path, dtype={"dim": str, "lambda": str, "n": str}, keep_default_na=False)


def chosen(scores: pd.DataFrame) -> pd.DataFrame:
    """For each method and run, the row with the best score on that run's dev fold. The first wins a tie."""
    scores = scores[scores["method"] != BEST]
    return scores.loc[scores.groupby(["method", "run"], sort=False)["dev_tuned_f1"].idxmax()]


@dataclass(frozen=True)
class Estimate:
    means: pd.Series  # by method
    covariance: pd.DataFrame  # of those means
    runs: int

    @classmethod
    def load(cls, folder: Path) -> "Estimate":
        """Over folds, as `corrected_t` has it. Runs on one test set come with a bootstrap's `covariance.csv`."""
        tests = chosen(read_scores(folder / "scores.csv")).pivot(index="run", columns="method", values="test_tuned_f1")
        if (folder / "covariance.csv").exists():
            return cls(tests.mean(), pd.read_csv(folder / "covariance.csv", index_col=0), len(tests))
        return cls(tests.mean(), tests.cov() * (1 / len(tests) + TEST_TO_TRAIN), len(tests))

    @classmethod
    def mean_of(cls, domains: Sequence["Estimate"]) -> "Estimate":
        """Of these very tasks, which are independent. It says nothing of tasks that were not tried."""
        means, covariance = sum(each.means for each in domains), sum(each.covariance for each in domains)
        return cls(means / len(domains), covariance / len(domains) ** 2, min(each.runs for each in domains))

    def _interval(self, weights: Mapping[str, float]) -> Interval:
        names, factors = list(weights), np.array(list(weights.values()))
        value = float(self.means[names] @ factors)
        error = np.sqrt(max(factors @ self.covariance.loc[names, names].to_numpy() @ factors, 0))
        half = float(stdtrit(self.runs - 1, (1 + LEVEL) / 2) * error)
        return Interval(value, value - half, value + half, float("nan"))

    def level(self, method: str) -> Interval:
        return self._interval({method: 1})

    def gap(self, first: str, second: str) -> Interval:
        return self._interval({first: 1, second: -1})
