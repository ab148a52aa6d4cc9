"""Logistic regression with balanced classes, along a path of penalties."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from domainvec.classifiers.learner import Indices
from domainvec.model.arrays import Arrays
from domainvec.model.decision import Labels, Probabilities, to_probabilities
from domainvec.model.head import Head

C_VALUES = (0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0, 300.0)
TOLERANCE = 1e-4  # scikit-learn's default, on the gradient of the mean loss


@dataclass(frozen=True)
class Linear:
    """A predictor over fixed features."""

    features: Any  # a row per example, dense or sparse
    weights: Arrays  # `coefficients`, with a column per class, and `intercepts`
    multilabel: bool

    def __call__(self, which: Indices) -> Probabilities:
        logits = Head.of(self.weights)(self.features[which])
        return to_probabilities(logits, self.multilabel)


def path(
    features: Any, train: Indices, labels: Labels, values: Sequence[float] = C_VALUES
) -> Iterator[tuple[float, Linear]]:
    """A model for each C, started from the one before. With several labels to a sentence, each has its own model."""
    multilabel, rows = labels.ndim == 2, features[train]
    targets = list(labels.T) if multilabel else [labels]
    # L-BFGS would keep twenty copies of the weights, in double precision.
    models = [LogisticRegression(class_weight="balanced", solver="newton-cg", warm_start=True) for _ in targets]
    for value in values:
        # The penalty's gradient is weights / (C × sentences). Under a fixed tolerance, the last C's model would pass.
        settings = {"C": value, "tol": min(TOLERANCE, 1 / (value * len(train)))}
        columns = [_fit(m.set_params(**settings), rows, target) for m, target in zip(models, targets, strict=True)]
        coefficients, intercepts = (
            np.concatenate(part, axis=-1, dtype=np.float32) for part in zip(*columns, strict=True)
        )
        if not multilabel and len(intercepts) == 1:  # two classes: the logit of the second against 0
            coefficients, intercepts = np.pad(coefficients, ((0, 0), (1, 0))), np.pad(intercepts, (1, 0))
        yield value, Linear(features, {"coefficients": coefficients, "intercepts": intercepts}, multilabel)


def _fit(model: LogisticRegression, rows: Any, target: Labels) -> tuple[Any, Any]:
    if target.min() == target.max():  # a label that every training sentence has, or none
        return np.zeros((rows.shape[1], 1)), np.array([20.0 if target[0] else -20.0])
    with warnings.catch_warnings():
        # In single precision the line search gives up once it is at the optimum.
        warnings.filterwarnings("ignore", category=ConvergenceWarning)
        warnings.filterwarnings("ignore", message=".*[Ll]ine [Ss]earch|.*number of unique classes")
        model.fit(rows, target)
    return model.coef_.T, model.intercept_
