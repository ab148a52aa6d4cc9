"""How `evaluate` scores one model, or two on the same rows and classes. All labels here are rows of 0 and 1."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from domainvec.core.decision import Labels
from domainvec.paper.intervals import percentile
from domainvec.paper.layout import Table
from domainvec.paper.measures import f1, resampled_f1
from domainvec.study.per_class import per_class

VERDICTS = {
    "supported": "{} is better",
    "contradicted": "{} is worse",
    "undecided": "these sentences cannot tell the two apart",
}


class Score(NamedTuple):
    value: float
    resampled: NDArray[np.float64]


def counted(truth: Labels, said: Sequence[Labels]) -> int:
    """Count the classes that a row has, or that one of the models predicts."""
    return int(np.any([truth, *said], axis=(0, 1)).sum())


def scores(truth: Labels, said: Sequence[Labels], positive: int | None) -> list[Score]:
    """Give each model's F1 of the positive class, or else its mean over the `counted` classes."""
    share = 1.0
    if positive is None and len(said) > 1:
        # `f1` counts a class that no row has only against the model that predicts it. Here it is a 0 for both.
        has = truth.any(axis=0)
        share = int(has.sum()) / max(counted(truth, said), 1)
        truth, said = truth[:, has], [one[:, has] for one in said]
    count = truth.shape[1]
    return [
        Score(share * f1(truth, one, count, positive), share * resampled_f1(truth, one, count, positive))
        for one in said
    ]


def difference(new: Score, old: Score, sentences: int, name: str, lead: str = "So") -> str:
    """Say whether the new model, which is called `name`, is better."""
    gap = percentile(new.value - old.value, new.resampled - old.resampled, sentences)
    verdict = VERDICTS[gap.verdict].format(name)
    return f"The difference is {gap.difference:+z.3f} (95% interval {gap.span}). {lead} {verdict}."


def on_shared_classes(truth: Labels, said: Sequence[Labels], shared: NDArray[np.bool_], name: str) -> list[str]:
    """A class that only one model knows can win the mean by itself, and so hide a loss on the `shared` classes."""
    rows = ~truth[:, ~shared].any(axis=1)
    truth, said = truth[rows][:, shared], [one[rows][:, shared] for one in said]
    if truth.any(axis=0).sum() < 2:
        return []
    new, old = scores(truth, said, None)
    figures = f"{new.value:.3f} against {old.value:.3f}"
    return [
        f"On the {len(truth):,} sentences whose classes both know, macro F1 is {figures}.",
        difference(new, old, len(truth), name, lead="So on those classes"),
    ]


def by_class(truth: Labels, said: Sequence[Labels], classes: Sequence[str]) -> Table:
    """Make the first model's table, with a column for the F1 of any other."""
    first, *others = (per_class(truth, one, classes) for one in said)
    rows = [[*row, *(other.rows[at][-1] for other in others)] for at, row in enumerate(first.rows)]
    return Table(first.caption, [*first.header, *("Other's F1" for _ in others)], [rows], first.notes)
