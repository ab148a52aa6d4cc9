"""Fit the members' shares and the blend's calibration together, and derive its decision from them."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import log_softmax

from domainvec.evaluation.measures import best_threshold, f1
from domainvec.model.arrays import Matrix
from domainvec.model.decision import Decision, Labels, Probabilities, to_logits, to_probabilities
from domainvec.model.mix import Mix, mixed

Floats = NDArray[np.float64]

# How far the logarithms of the members' weights usually lie from their defaults: all together, and each on its own.
SPREAD_TOGETHER, SPREAD_APART = 0.6, 0.6
LEAST_SHARE = 0.02  # a member with less is left out
USUAL_F1 = 0.6  # of a label that no held-out text has
# For macro F1, a class's probability is divided by its size to a power. That falls with more held-out texts.
SIZE_POWERS = {300: 1.0, 1000: 0.75}


class HeldOut(NamedTuple):
    """Texts, as members saw them that had not learned from them."""

    logits: Mapping[str, Matrix]  # by member
    labels: Labels
    weights: Floats


def _weights(held: HeldOut, defaults: Mapping[str, float], offsets: Floats) -> Floats:
    """The factors on the members' logits under which the labels are likeliest, drawn toward the defaults."""
    logits, start = np.stack([held.logits[name] for name in defaults], dtype=np.float64), np.log([*defaults.values()])
    multilabel = held.labels.ndim == 2
    truth = held.labels if multilabel else np.eye(len(offsets))[held.labels]
    precision = np.linalg.inv(SPREAD_TOGETHER**2 + SPREAD_APART**2 * np.eye(len(start)))

    def loss(logs: Floats) -> tuple[float, Floats]:
        total, pull = np.tensordot(np.exp(logs), logits, 1) + offsets, precision @ (logs - start)
        each = np.logaddexp(0, total) - truth * total if multilabel else -truth * log_softmax(total, axis=1)
        errors = (to_probabilities(total, multilabel) - truth) * held.weights[:, None]
        value = held.weights @ each.sum(axis=1) + pull @ (logs - start) / 2
        return value, np.exp(logs) * np.tensordot(logits, errors) + pull

    return np.exp(minimize(loss, start, jac=True, method="L-BFGS-B", bounds=[(-12, 5)] * len(start)).x)


def _threshold(has: NDArray[np.bool_], probability: Probabilities, share: float) -> float:
    """With true probabilities, F1 is highest at the threshold of half that F1 (Lipton et al. 2014).

    It is kept between the class's share and a half, so that classes of equal size get a half.
    """
    best = USUAL_F1
    if has.any():
        best = f1(has.astype(np.int64), (probability >= best_threshold(has, probability)).astype(np.int64), 2, 1)
    return float(np.clip(best / 2, min(share, 0.5), 0.5))


def _decision(labels: Labels, probabilities: Probabilities, sizes: Floats, positive: int | None) -> Decision:
    if labels.ndim == 2:
        return Decision(thresholds=[*map(_threshold, labels.T == 1, probabilities.T, sizes)])
    if positive is not None:
        return Decision(positive, _threshold(labels == positive, probabilities[:, positive], sizes[positive]))
    power = np.interp(len(labels), [*SIZE_POWERS], [*SIZE_POWERS.values()])
    return Decision(weights=((sizes / sizes.max()) ** -power).tolist())


def calibrate(held: HeldOut, defaults: Mapping[str, float], sizes: Floats, positive: int | None) -> Mix:
    """`sizes` has each class's share of the labels. Without held-out texts, the members keep their `defaults`."""
    multilabel = held.labels.ndim == 2
    offsets = to_logits(sizes, multilabel)
    weights = dict(zip(defaults, _weights(held, defaults, offsets).tolist(), strict=True))
    weights = {name: weight for name, weight in weights.items() if weight >= LEAST_SHARE * sum(weights.values())}
    scale = sum(weights.values())
    mix: Mix = {
        "shares": {name: weight / scale for name, weight in weights.items()},
        "calibration": {"scale": scale, "offsets": offsets.tolist()},
        "decision": {},
    }
    mix["decision"] = asdict(_decision(held.labels, mixed(mix, held.logits, multilabel), sizes, positive))
    return mix
