"""What a learner offers, and its F1: with the likeliest class, or with a decision that is tuned on dev."""

from collections.abc import Callable, Sequence
from typing import Protocol, TypedDict

import numpy as np
from numpy.typing import NDArray

from domainvec.core.decision import Decision, Labels, Probabilities

Indices = NDArray[np.intp]  # positions in the task's texts
Predictor = Callable[[Indices], Probabilities]
OnPredictor = Callable[[float, Predictor], None]

MEASURES = ("f1", "tuned_f1")
MEASURE = "tuned_f1"  # the one that the recommendation and the blend rest on
RESAMPLES = 2000
# A probability is divided by its class's share of the training labels, to one of these powers. The first wins a tie.
PRIOR_POWERS = (0.5, 1.0, 0.0, -0.5)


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


def _counts(truth: Labels, predicted: Labels, classes: int) -> tuple[Labels, Labels]:
    """Count each class's hits, and the sentences that have it plus those that were given it."""
    if truth.ndim == 2:
        return (truth & predicted).sum(axis=0), (truth + predicted).sum(axis=0)
    hits = np.bincount(truth[truth == predicted], minlength=classes)
    return hits, np.bincount(truth, minlength=classes) + np.bincount(predicted, minlength=classes)


def f1_per_class(truth: Labels, predicted: Labels, classes: int) -> NDArray[np.float64]:
    hits, cases = _counts(truth, predicted, classes)
    return 2 * hits / np.maximum(cases, 1)


def f1(truth: Labels, predicted: Labels, classes: int, positive: int | None) -> float:
    """Give the F1 of the positive class, or else the mean over the classes that some sentence has or was given."""
    hits, cases = _counts(truth, predicted, classes)
    scores = 2 * hits / np.maximum(cases, 1)
    if positive is not None:
        return float(scores[positive])
    return float(scores[cases > 0].mean()) if cases.any() else 0.0


def resampled_f1(
    truth: Labels, predicted: Labels, classes: int, positive: int | None, seed: int = 0
) -> NDArray[np.float64]:
    """Bootstrap the F1 over the sentences. Every model gets the same samples, which pairs their scores.

    The result is centred on the score itself, since resampling thins out rare classes and so lowers their F1.
    """
    random = np.random.default_rng(seed)
    samples = (random.integers(len(truth), size=len(truth)) for _ in range(RESAMPLES))
    scores = np.array([f1(truth[sample], predicted[sample], classes, positive) for sample in samples])
    return scores - scores.mean() + f1(truth, predicted, classes, positive)


def best_threshold(is_positive: NDArray[np.bool_], probability: Probabilities) -> float:
    """Find the threshold with the best F1. It lies halfway between the two probabilities that it separates."""
    order = np.argsort(-probability, kind="stable")
    ranked = probability[order].astype(np.float64)
    scores = 2 * np.cumsum(is_positive[order]) / (np.arange(1, len(ranked) + 1) + is_positive.sum())
    following = np.append(ranked[1:], -1e-9)
    cut = np.argmax(np.where(ranked > following, scores, -1))  # no threshold separates equal values
    return float((ranked[cut] + following[cut]) / 2)


def plain_decision(classes: int, positive: int | None, multilabel: bool) -> Decision:
    """Make the decision that takes the likeliest class, or every label that is more likely than not."""
    return Decision(thresholds=[0.5] * classes) if multilabel else Decision(positive)


def decide(
    measure: str, truth: Labels, probabilities: Probabilities, positive: int | None, training: Labels
) -> Decision:
    """Fit the decision that a measure allows to these dev sentences. `training` has the training labels."""
    classes = probabilities.shape[1]
    if measure == "f1":
        return plain_decision(classes, positive, truth.ndim == 2)
    if truth.ndim == 2:
        pairs = zip(truth.T == 1, probabilities.T, strict=True)
        return Decision(thresholds=[best_threshold(has, column) if has.any() else 0.5 for has, column in pairs])
    if positive is not None:
        return Decision(positive, best_threshold(truth == positive, probabilities[:, positive]))
    shares = np.maximum(np.bincount(training, minlength=classes), 1) / len(training)
    decisions = [Decision(weights=(shares**-power).round(6).tolist()) for power in PRIOR_POWERS]
    return max(decisions, key=lambda decision: score(decision, truth, probabilities))


def score(decision: Decision, truth: Labels, probabilities: Probabilities) -> float:
    return f1(truth, decision.labels(probabilities), probabilities.shape[1], decision.positive)
