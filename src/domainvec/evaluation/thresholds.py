"""The blend's decision. On a few dozen dev sentences, the threshold with the best F1 is mostly noise."""

import numpy as np

from domainvec.evaluation.measures import MEASURE, decide, score
from domainvec.model.decision import Decision, Labels, Probabilities

STEPS, SOFTNESS = 60, 0.3
FEW_PER_CLASS = 3  # dev sentences


def noise(sentences: int, f1: float = 0.5) -> float:
    """About the standard error of that F1 on so many sentences."""
    return (f1 * (1 - f1) / sentences) ** 0.5


def _giving(shares: Probabilities, probabilities: Probabilities, positive: int | None) -> Decision:
    """The decision that gives each class about its share of these sentences, however the model is calibrated."""
    if positive is not None:
        ranked = np.concatenate([[1], np.sort(probabilities[:, positive].astype(np.float64))[::-1], [0]])
        count = max(round(shares[positive] * len(probabilities)), 1)
        return Decision(positive, float(ranked[count : count + 2].mean()))
    logs, offsets, one = np.log(probabilities + 1e-9), np.zeros(len(shares)), 1 / len(probabilities)
    temperature = SOFTNESS * logs.std(axis=0).mean() + 1e-6
    for _ in range(STEPS):
        soft = (logs + offsets) / temperature
        soft = np.exp(soft - soft.max(axis=1, keepdims=True))
        given = (soft / soft.sum(axis=1, keepdims=True)).mean(axis=0)
        offsets += temperature * np.log((shares + one) / (given + one))
    return Decision(weights=np.exp(offsets - offsets.mean()).tolist())


def _by_size_alone(weights: list[float], training: Labels) -> Decision:
    """Keep of each class's weight what its size explains. With a sentence or two per class, the rest is noise."""
    sizes = np.log(np.maximum(np.bincount(training, minlength=len(weights)), 1))
    sizes -= sizes.mean()
    slope = sizes @ np.log(weights) / (sizes @ sizes + 1)  # the 1 keeps it near 0 where all are about one size
    return Decision(weights=np.exp(slope * sizes).tolist())


def decide_steadily(truth: Labels, probabilities: Probabilities, positive: int | None, training: Labels) -> Decision:
    """Predict each class about as often as it occurs on dev, unless the tuned decision is clearly better there.

    The weaker the model, the more F1 gains from predicting rare classes a little too often.
    """
    if truth.ndim == 2:
        columns = zip(truth.T, probabilities.T, training.T, strict=True)
        each = [decide_steadily(has, np.column_stack([1 - p, p]), 1, known) for has, p, known in columns]
        return Decision(thresholds=[decision.threshold or 0.0 for decision in each])
    if positive is not None and positive not in truth:
        return Decision(positive, 0.5)
    counts = np.bincount(truth, minlength=probabilities.shape[1])
    skill = score(_giving(counts / counts.sum(), probabilities, positive), truth, probabilities)
    evened = counts ** ((1 + skill) / 2)
    usual = _giving(evened / evened.sum(), probabilities, positive)
    if usual.weights and counts.max() < FEW_PER_CLASS:
        usual = _by_size_alone(usual.weights, training)
    tuned = decide(MEASURE, truth, probabilities, positive, training)
    best = score(tuned, truth, probabilities)
    return tuned if best - score(usual, truth, probabilities) >= 2 * noise(len(truth), best) else usual
