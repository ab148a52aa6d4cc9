"""Fit the members' shares and the blend's calibration together, and derive its decision from them."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import log_softmax

from domainvec.core.arrays import Matrix
from domainvec.core.decision import Decision, Labels, Mix, Probabilities, mixed, to_logits, to_probabilities
from domainvec.paper.measures import best_threshold, f1

Floats = NDArray[np.float64]

# How far the logarithms of the members' weights usually lie from their defaults: all together, and each on its own.
SPREAD_TOGETHER, SPREAD_APART = 0.6, 0.6
LEAST_SHARE = 0.02  # a member with less is left out
# A member knows a class by that class's own examples, so new texts of a class with few get too low a logit.
# Each logit is raised by this, over the square root of the examples. Held-out texts fit it like a member's weight.
LIFT = 3.5
TRUSTED = 5  # with so many held-out texts of the rarer class, a threshold moves halfway to what they suggest
MOST_FAVOUR = 3  # the factor on a rare class's probability, unless held-out texts show that more does no harm


class HeldOut(NamedTuple):
    """The members' logits and the true labels of texts that those members had not learned from."""

    logits: Mapping[str, Matrix]  # by member
    labels: Labels
    weights: Floats


def _factors(logits: Floats, defaults: Floats, offsets: Floats, held: HeldOut) -> Floats:
    """Find a factor for each matrix of `logits` that makes the labels likeliest, drawn toward the defaults."""
    start = np.log(defaults)
    multilabel = held.labels.ndim == 2
    truth = held.labels if multilabel else np.eye(len(offsets))[held.labels]
    precision = np.linalg.inv(SPREAD_TOGETHER**2 + SPREAD_APART**2 * np.eye(len(start)))

    def loss(logs: Floats) -> tuple[float, Floats]:
        total = np.tensordot(np.exp(logs), logits, 1) + offsets
        pull = precision @ (logs - start)
        each = np.logaddexp(0, total) - truth * total if multilabel else -truth * log_softmax(total, axis=1)
        errors = (to_probabilities(total, multilabel) - truth) * held.weights[:, None]
        value = held.weights @ each.sum(axis=1) + pull @ (logs - start) / 2
        return value, np.exp(logs) * np.tensordot(logits, errors) + pull

    return np.exp(minimize(loss, start, jac=True, method="L-BFGS-B", bounds=[(-12, 5)] * len(start)).x)


def _threshold(has: NDArray[np.bool_], probability: Probabilities, share: float) -> float:
    """At the class's share, a threshold takes both classes to be of one size. Held-out texts move it from there.

    With true probabilities, F1 is highest at the threshold of half that F1 (Lipton et al. 2014). It is kept low enough
    to find the class as often as it occurs, and between its share and a half.
    """
    rarer = min(has.sum(), (~has).sum())
    if not rarer:
        return float(share)
    best = f1(has.astype(np.int64), (probability >= best_threshold(has, probability)).astype(np.int64), 2, 1)
    as_often = np.quantile(probability, 1 - has.mean())
    tuned = np.clip(min(best / 2, as_often), min(share, 0.5), 0.5)
    return float(share + (tuned - share) * rarer / (rarer + TRUSTED))


def _weights(labels: Labels, probabilities: Probabilities, sizes: Floats) -> Floats:
    """Give a factor on each class's probability, which favours the rare classes for the sake of macro F1.

    A label that is seldom right lowers the F1 of two classes, so the usual factor is small. But one example makes even
    a distinct class unlikely. So a factor may rise to the class's rarity, until it would win another class's text.
    """
    rarity = sizes.max() / sizes
    usual = np.minimum(np.sqrt(rarity), MOST_FAVOUR)
    to_win = (probabilities * usual).max(axis=1, keepdims=True) / np.maximum(probabilities, 1e-12)
    is_other = labels[:, None] != np.arange(len(sizes))
    harmless = to_win.min(axis=0, where=is_other, initial=np.inf)
    return np.clip(harmless, usual, rarity)


def _decision(labels: Labels, probabilities: Probabilities, sizes: Floats, positive: int | None) -> Decision:
    if labels.ndim == 2:
        return Decision(thresholds=[*map(_threshold, labels.T == 1, probabilities.T, sizes)])
    if positive is not None:
        return Decision(positive, _threshold(labels == positive, probabilities[:, positive], sizes[positive]))
    return Decision(weights=_weights(labels, probabilities, sizes).tolist())


def calibrate(held: HeldOut, defaults: Mapping[str, float], sizes: Floats, count: int, positive: int | None) -> Mix:
    """`sizes` has each class's share of the `count` labelled texts. Without held-out texts, the `defaults` stay."""
    multilabel = held.labels.ndim == 2
    offsets = to_logits(sizes, multilabel)
    scarcity = np.maximum(sizes * count, 1) ** -0.5
    if multilabel:
        scarcity -= np.maximum((1 - sizes) * count, 1) ** -0.5
    logits: list[NDArray[Any]] = [held.logits[name] for name in defaults]
    logits.append(np.tile(scarcity, (len(held.labels), 1)))
    *factors, lift = _factors(np.stack(logits), np.array([*defaults.values(), LIFT]), offsets, held).tolist()
    weights = {
        name: factor for name, factor in zip(defaults, factors, strict=True) if factor >= LEAST_SHARE * sum(factors)
    }
    scale = sum(weights.values())
    mix: Mix = {
        "shares": {name: weight / scale for name, weight in weights.items()},
        "calibration": {"scale": scale, "offsets": (offsets + lift * scarcity).tolist()},
        "decision": {},
    }
    mix["decision"] = asdict(_decision(held.labels, mixed(mix, held.logits, multilabel), sizes, positive))
    return mix
