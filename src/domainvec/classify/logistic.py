"""Logistic regression with balanced classes, along a path of penalties."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from domainvec.core.arrays import Matrix
from domainvec.core.decision import Labels, Probabilities, to_probabilities
from domainvec.core.layers import Head, Sparse
from domainvec.paper.measures import Coverage, Indices, OnPredictor

C_VALUES = (0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0, 300.0)
TOLERANCE = 1e-4  # scikit-learn's default, on the gradient of the mean loss
NEVER = -10.0  # the logit of a class that no training sentence has


def _matrix(features: Matrix | Sparse) -> Any:
    if not isinstance(features, Sparse):
        return features
    values, columns, starts, width = features
    return sparse.csr_matrix((values, columns, starts), (len(starts) - 1, width))


def _fit(model: LogisticRegression, rows: Any, target: Labels, classes: int, weights: Any) -> Head:
    head = Head(np.zeros((rows.shape[1], classes), np.float32), np.full(classes, NEVER, np.float32))
    present = np.unique(target)
    head.intercepts[present] = 0
    if len(present) > 1 and rows.shape[1]:
        with warnings.catch_warnings():
            # In single precision the line search gives up once it is at the optimum.
            warnings.filterwarnings("ignore", category=ConvergenceWarning)
            warnings.filterwarnings("ignore", message=".*[Ll]ine [Ss]earch|.*number of unique classes")
            model.fit(rows, target, weights)
        fitted = present[-len(model.intercept_) :]  # two classes have one logit, the second's against 0
        head.coefficients[:, fitted], head.intercepts[fitted] = model.coef_.T, model.intercept_
    return head


def heads(
    features: Matrix | Sparse,
    labels: Labels,
    classes: int,
    values: Sequence[float] = C_VALUES,
    weights: NDArray[np.float64] | None = None,
) -> Iterator[Head]:
    """Fit a head for each C, starting from the weights of the one before.

    With several labels to a sentence, each label has its own model.
    """
    rows, targets = _matrix(features), list(labels.T) if labels.ndim == 2 else [labels]
    # L-BFGS would keep twenty copies of the weights, in double precision.
    models = [LogisticRegression(class_weight="balanced", solver="newton-cg", warm_start=True) for _ in targets]
    for value in values:
        # The penalty's gradient is weights / (C × sentences). Under a fixed tolerance, the fit for the C before
        # would already count as converged.
        for model in models:
            model.set_params(C=value, tol=min(TOLERANCE, 1 / (value * len(labels))))
        if labels.ndim == 1:
            yield _fit(models[0], rows, labels, classes, weights)
        else:
            each = [_fit(model, rows, target, 2, weights) for model, target in zip(models, targets, strict=True)]
            yield Head(
                *(np.concatenate([np.diff(part) for part in parts], axis=-1) for parts in zip(*each, strict=True))
            )


@dataclass
class LinearLearner:
    """A learner over features. `features` gives those of every example, and may learn from the training ones."""

    features: Callable[[Indices], Matrix | Sparse]
    classes: int
    width: int | None = None
    coverage: Coverage | None = None
    setting: str = "C"

    def fit(self, train: Indices, labels: Labels, seed: Sequence[int], offer: OnPredictor) -> None:
        rows = _matrix(self.features(train))

        def predictor(head: Head) -> Callable[[Indices], Probabilities]:
            return lambda which: to_probabilities(head(rows[which]), labels.ndim == 2)

        for value, head in zip(C_VALUES, heads(rows[train], labels, self.classes), strict=True):
            offer(value, predictor(head))
