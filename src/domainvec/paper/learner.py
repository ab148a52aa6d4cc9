"""What the scoring loop asks of a learner. It is given the labels of its training sentences, and no others."""

from collections.abc import Callable, Sequence
from typing import Protocol, TypedDict

import numpy as np
from numpy.typing import NDArray

from domainvec.core.decision import Labels, Probabilities

Indices = NDArray[np.intp]  # positions in the task's texts
Predictor = Callable[[Indices], Probabilities]
OnPredictor = Callable[[float, Predictor], None]


class Coverage(TypedDict):
    """The share of the task's text that has a vector."""

    tokens: float
    words: float
    lacking: list[str]  # the task's frequent words that have none


class Learner(Protocol):
    setting: str  # what tells its predictors apart, such as "epoch"
    width: int | None
    coverage: Coverage | None

    def fit(self, train: Indices, labels: Labels, seed: Sequence[int], offer: OnPredictor) -> None:
        """Offer a predictor for each value of `setting`, simplest first. Each must stay usable after `fit` ends."""
