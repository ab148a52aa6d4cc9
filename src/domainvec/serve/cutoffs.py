"""The lowest probability at which a labelled sample shows a precision, as in Learn-then-Test (Angelopoulos et al.).

Cutoffs are tested from the strictest down, each by an exact binomial test, until one fails. A strict cutoff keeps few
texts and may fail by chance, so testing starts anew at a few places. Each start has its own part of the allowed risk.

If all fail, a few cutoffs each get a lower bound on their precision. Those cutoffs are chosen without a look at the
labels, and share one risk, so their bounds hold together and the user may pick any.
"""

import itertools
import logging
import math
import numbers
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from domainvec.core.arrays import Numbers
from domainvec.core.decision import Labels
from domainvec.core.label_names import label_matrix, spelling
from domainvec.core.texts import Learned, checked, column, is_missing
from domainvec.errors import InputError

log = logging.getLogger(__name__)

RISK = 0.1  # the chance that the promise fails
GROWTH = 1.02  # each tested cutoff keeps so many times the texts of the one before
STARTS_APART = 3  # each start keeps so many times the texts of the one before
DIGITS = 1e6  # `predict` prints six digits of a probability
MOST_TIMES = 100  # a guess at how many labels would do goes up to so many times the sample
SHARES = (0.1, 0.25, 0.5, 1)  # the cutoffs that get a bound keep these shares of the texts
BOUNDS = (0.999, 0.995, *(percent / 100 for percent in range(99, 0, -1)))
NAMED = 10
FLAGS = {"0": False, "1": True, "false": False, "true": True}


class Offer(NamedTuple):
    precision: float
    cutoff: float
    share: float


class Cutoff(float):
    share = 0.0  # the share of the sample's texts that the cutoff keeps
    more_labels: int | None = 0  # so many more would show the precision; None if no number is likely to
    offers: Sequence[Offer] = ()  # what the sample shows instead, the highest precision first


def checked_precision(precision: Any) -> float:
    if isinstance(precision, bool) or not isinstance(precision, numbers.Real) or not 0 < float(precision) < 1:
        raise InputError(f"The precision is {precision!r:.40}. Give a share between 0 and 1, such as 0.95.")
    return float(precision)


def _label_lists(labels: Any, classes: Sequence[Any], multilabel: bool) -> list[list[Any] | None]:
    """Give each text's labels as a list, or None if it has no label."""
    labels = labels.toarray() if hasattr(labels, "toarray") else labels
    is_matrix = multilabel and len(getattr(labels, "shape", ())) == 2
    rows = np.asarray(labels).tolist() if is_matrix else column(labels, "labels")
    rows = [row.tolist() if hasattr(row, "tolist") else row for row in rows]
    lists = [[*row] if isinstance(row, list | tuple | set | frozenset) else [row] for row in rows]
    flags = [[FLAGS.get(spelling(str(label))) for label in row] for row in lists]
    if multilabel and all(len(row) == len(classes) and None not in row for row in flags):
        return [list(itertools.compress(classes, row)) for row in flags]
    return [None if any(is_missing(label) or label == "" for label in row) else row for row in lists]


class Sample(NamedTuple):
    texts: list[str]
    labels: Labels  # a row of 0 and 1 for each text
    others: Labels  # one more column, for the labels that the model does not know

    @property
    def unknown(self) -> NDArray[np.bool_]:
        """Whether each text has a label that the model does not know."""
        return np.asarray(self.others.any(axis=1))

    @classmethod
    def of(cls, texts: Iterable[str], labels: Any, classes: Sequence[Any], multilabel: bool) -> "Sample":
        texts, lists = list(checked(texts)), _label_lists(labels, classes, multilabel)
        if len(texts) != len(lists):
            raise InputError(f"There are {len(texts):,} texts but {len(lists):,} labels. Give one for each text.")
        rows = [(text, own) for text, own in zip(texts, lists, strict=True) if own is not None and text.strip()]
        if len(rows) < len(texts):
            log.warning(f"Left out {len(texts) - len(rows):,} text(s) that are blank or have no label.")
        names = [str(name) for name in classes]
        held = label_matrix([map(str, own) for _, own in rows], names)
        if not held[:, :-1].any():
            raise InputError(f"The sample has no label that the model knows. It knows {named(classes)}.")
        known = set(map(spelling, names))
        if unknown := {str(label) for _, own in rows for label in own if spelling(str(label)) not in known}:
            log.warning(none_of_these(unknown))
        return cls([text for text, _ in rows], held[:, :-1], held[:, -1:])

    def only(self, kept: NDArray[np.bool_]) -> "Sample":
        return Sample(list(itertools.compress(self.texts, kept)), self.labels[kept], self.others[kept])

    def unlearned(self, learned: Learned | None) -> "Sample":
        """Leave out the texts that the model has learned from, on which it is surer than on new ones."""
        is_new = ~learned.matches(self.texts) if learned else np.ones(len(self.texts), bool)
        if 2 * is_new.sum() < len(is_new):
            raise InputError(
                f"The model has learned from {np.sum(~is_new):,} of the sample's {len(is_new):,} texts, so they cannot "
                "show its precision. Label a random sample of new texts."
            )
        return self.only(is_new)


def named(labels: Sequence[Any]) -> str:
    return ", ".join(f'"{label}"' for label in labels[:NAMED]) + (", …" if len(labels) > NAMED else "")


def none_of_these(unknown: Iterable[str]) -> str:
    return f"The model does not know {named(sorted(unknown))}. Such a label counts as none of its classes."


def _chance(kept: int, wrong: int, precision: float) -> float:
    """Give the chance of so few mistakes, were the precision no higher than this."""
    counts = np.arange(wrong + 1)
    ways = np.cumsum(np.log([1, *((kept - counts[:-1]) / counts[1:])]))
    return float(np.exp(ways + counts * math.log(1 - precision) + (kept - counts) * math.log(precision)).sum())


def _starts(size: int, precision: float) -> list[float]:
    """Give as many starts as fit the sample. The first is the fewest texts that can pass with its part of the risk."""
    found: list[float] = []
    for count in itertools.count(1):
        starts = [math.log(RISK / count) / math.log(precision) * STARTS_APART**at for at in range(count)]
        if starts[-1] > size:
            break
        found = starts
    return found


def _last_passed(kept: Numbers, wrong: Numbers, precision: float) -> int | None:
    """Find the position of the loosest cutoff that passes. Each keeps `kept` texts, of which `wrong` are wrong."""
    starts = _starts(kept[-1], precision)
    passed, risk, tested, started = None, 0.0, 0, 0
    for at, (size, mistakes) in enumerate(zip(kept.tolist(), wrong.tolist(), strict=True)):
        new = sum(start <= size for start in starts) - started
        if new or (risk and (size >= GROWTH * tested or size == kept[-1])):
            risk += new * RISK / len(starts)
            started, tested = started + new, size
            if _chance(size, mistakes, precision) <= risk:
                passed = at
            else:
                risk = 0
    return passed


def _offers(cutoffs: NDArray[np.float64], kept: Numbers, wrong: Numbers, asked: float) -> list[Offer]:
    """Bound the precision at a few cutoffs. One that keeps fewer texts is offered only for a higher precision."""
    places = np.unique(np.searchsorted(kept, np.multiply(SHARES, kept[-1])))
    offers: list[Offer] = []
    for at in places[::-1].tolist():
        beaten = offers[0].precision if offers else 0
        higher = (bound for bound in BOUNDS if beaten < bound < asked)
        shown = (bound for bound in higher if _chance(kept[at], wrong[at], bound) <= RISK / len(places))
        # A user who asks for an offered precision must get it.
        if bound := next((bound for bound in shown if _last_passed(kept, wrong, bound) is not None), None):
            offers.insert(0, Offer(bound, float(cutoffs[at]), float(kept[at] / kept[-1])))
    return offers


def lowest_cutoff(probabilities: NDArray[Any], right: NDArray[np.bool_], precision: float) -> Cutoff:
    """`probabilities` are those of the predicted labels."""
    levels, owners = np.unique(-np.floor(probabilities.astype(np.float64) * DIGITS), return_inverse=True)
    cutoffs = abs(levels) / DIGITS
    kept = np.bincount(owners).cumsum()
    wrong = np.bincount(owners, ~right).astype(np.int64).cumsum()
    if (at := _last_passed(kept, wrong, precision)) is not None:
        cutoff = Cutoff(cutoffs[at])
        cutoff.share = float(kept[at] / len(right))
        return cutoff
    cutoff = Cutoff(math.inf)
    cutoff.more_labels = None
    cutoff.offers = _offers(cutoffs, kept, wrong, precision)
    # The few surest texts are all right by luck too often to go by.
    telling = kept >= min(1 / (1 - precision), len(right) / 2)
    for times in np.geomspace(1.25, MOST_TIMES, 20):
        more_kept, more_wrong = (np.ceil(times * counts[telling]).astype(np.int64) for counts in (kept, wrong))
        if _last_passed(more_kept, more_wrong, precision) is not None:
            cutoff.more_labels = int(float(f"{math.ceil((times - 1) * len(right)):.2g}"))
            break
    return cutoff


def cannot_show(cutoff: Cutoff, precision: float) -> str:
    if cutoff.more_labels is None:
        outlook = "Even its surest predictions are wrong too often, so more labels are unlikely to."
    else:
        outlook = f"About {cutoff.more_labels:,} more labels would."
    lines = [f"This sample cannot show a precision of {precision:g} at any cutoff. {outlook}"]
    if cutoff.offers:
        lines.append(f"With {1 - RISK:.0%} confidence, it can show:")
    for offer in cutoff.offers:
        keeps = f"keeps {offer.share:.1%} of the sentences"
        lines.append(f"  a precision of {offer.precision:g} at the cutoff {offer.cutoff:.6f}, which {keeps}")
    return "\n".join(lines)
