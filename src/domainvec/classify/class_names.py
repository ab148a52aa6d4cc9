"""The classes' names as a hint to where their texts lie, and how far the labelled texts bear each name out."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import regex
from numpy.typing import NDArray
from scipy.special import expit, softmax
from scipy.stats import norm

from domainvec.core.arrays import Matrix, Numbers, unit
from domainvec.core.decision import Labels

# A name's lead is how much closer its own texts lie to it than the others do, in standard deviations.
GOOD_LEADS = 1.2, 2.5, 4.5  # the good names of a task lead by about one of these, give or take a part of it
GOOD_SPREAD = 0.4
CHANCE_SPREAD = 0.35  # a code, or another class's name, leads by 0, give or take this
# Mostly, either all of a task's names are good or none is. These are the chances of each share of good ones.
GOOD_SHARES = {0.001: 0.5, 0.25: 0.05, 0.5: 0.05, 0.75: 0.1, 0.99: 0.3}

_JOINT = regex.compile(r"_+|(?<=\p{Ll})(?=\p{Lu})")


def in_words(classes: Sequence[str]) -> list[str]:
    """Spell names such as card_lost and CardLost as words."""
    return [_JOINT.sub(" ", name).strip() or name for name in classes]


def directions(names: Matrix) -> Matrix:
    """Keep what sets each name's vector apart from those of the other names."""
    return unit(names - names.mean(axis=0))


def trust(names: Matrix, texts: Matrix, has: NDArray[Any]) -> Matrix:
    """Give the probability that each name is a good one. No name has seen a label, so every label can test it.

    Args:
        names: The names' `directions`.
        texts: The labelled texts' vectors, in the same space.
        has: A row for each text, with 1 for each class that it has.
    """
    closeness = texts @ names.T
    closeness /= closeness.std(axis=0) + 1e-9
    own, others = has.sum(axis=0), (1 - has).sum(axis=0)
    is_tested = (own > 0) & (others > 0)
    own, others = np.maximum(own, 1), np.maximum(others, 1)
    leads = (closeness * has).sum(axis=0) / own - (closeness * (1 - has)).sum(axis=0) / others
    noise = np.sqrt(1 / own + 1 / others)

    by_chance = norm.logpdf(np.maximum(leads, 0), 0, np.hypot(noise, CHANCE_SPREAD))
    evidence, verdicts = [], []
    for usual in GOOD_LEADS:
        if_good = norm.logpdf(leads, usual, np.hypot(noise, GOOD_SPREAD * usual))
        for share, chance in GOOD_SHARES.items():
            good = np.log(share) + (if_good - by_chance) * is_tested
            bad = np.log(1 - share)
            evidence.append(np.log(chance) + np.logaddexp(good, bad).sum())
            verdicts.append(expit(good - bad))
    return (softmax(evidence) @ np.array(verdicts) * is_tested).astype(np.float32)


def as_examples(trusted: Matrix, multilabel: bool) -> tuple[Numbers, Labels]:
    """Give the classes whose names are likely good, and the label that each has as one more example."""
    good = np.flatnonzero(trusted > 0.5)
    return good, np.eye(len(trusted), dtype=np.int64)[good] if multilabel else good
