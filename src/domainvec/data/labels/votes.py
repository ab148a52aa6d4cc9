"""Make one example of the rows of a text: where each annotator has a row, or each label."""

import logging
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import PurePath

from domainvec.data.files.columns import KEPT, key
from domainvec.data.labels.cells import Answer, several_labels
from domainvec.data.labels.classes import spelling
from domainvec.data.labels.parts import part_within
from domainvec.errors import InputError

log = logging.getLogger(__name__)

TIED = "have annotators who disagree"
LEAST, SHARE = 3, 0.1  # of the texts; if fewer stand under different labels, those are slips and no layout


def _said(answer: Answer) -> frozenset[str]:
    return frozenset(map(spelling, answer.labels))


def _by_text(answers: Sequence[Answer]) -> list[list[Answer]]:
    """Rows in different parts or groups stay apart."""
    parts = cache(lambda file: tuple(part for part in map(part_within, PurePath(file).parts) if part is not None))
    texts = defaultdict(list)
    for answer in answers:
        cells = (key(answer.row.values.get(field)) for field in ("text", "group", "split", f"{KEPT}split"))
        texts[parts(answer.file), *cells].append(answer)
    return list(texts.values())


def _majority(answers: Sequence[Answer]) -> Answer:
    (said, count), *others = Counter(map(_said, answers)).most_common(2)
    labels = next(answer.labels for answer in answers if _said(answer) == said)
    return replace(answers[0], labels=labels, unlabelled=TIED if others and others[0][1] == count else None)


def _each_label(answers: Sequence[Answer], asked: set[str]) -> Answer:
    """Each label has its own vote. To leave one out is to vote against it, unless a row asks about one label alone."""
    voters = {answer.annotator for answer in answers if answer.row.holds is None}
    margins = {}
    for label in dict.fromkeys(label for answer in answers for label in answer.labels):
        about = [answer for answer in answers if spelling(label) in _said(answer)]
        yes = {answer.annotator for answer in about if answer.row.holds is not False}
        margins[label] = len(yes) - len((voters | {answer.annotator for answer in about}) - yes)
    labels = tuple(label for label, margin in margins.items() if margin > 0)
    reason = TIED if 0 in margins.values() else None
    if not (labels or voters) and set(map(spelling, margins)) != asked:
        reason = "have a label that was rejected"  # and others that may hold
    return replace(answers[0], labels=labels, unlabelled=reason)


def _differ(answers: Sequence[Answer]) -> bool:
    """Whether annotators gave different answers."""
    said: dict[str, set[tuple[str, bool]]] = defaultdict(set)
    for answer in answers:
        said[answer.annotator] |= {(label, answer.row.holds is False) for label in _said(answer)}
    return len(set(map(frozenset, said.values()))) > 1


def _refuse_several_labels(mixed: Sequence[Sequence[Answer]], least: float) -> None:
    """Annotators repeat each other. Rows that never do, and name no others, may as well be a text's several labels."""
    several = [
        rows for rows in mixed if len({a.annotator for a in rows}) == 1 and len({*map(_said, rows)}) == len(rows)
    ]
    if len(several) >= max(least, len(mixed) / 2):
        shown = ", ".join(answer.labels[0] for answer in several[0])
        raise InputError(
            f"The text of {several_labels(several[0][0].row.place, shown)}, "
            "or false if its rows are those of several annotators."
        )


def one_for_each_text(answers: Sequence[Answer], multilabel: bool | None) -> list[Answer]:
    """A text that is merely repeated keeps its rows.

    Rows are votes if they name their annotator. They also are if a tenth of the texts have rows that disagree, or if
    some do and most texts are repeated.
    """
    texts = _by_text(answers)
    mixed = [rows for rows in texts if len(rows) > 1 and len(set(map(_said, rows))) > 1]
    least = max(LEAST, SHARE * len(texts))
    if multilabel is None:
        _refuse_several_labels(mixed, least)
    if multilabel:
        is_layout = bool(mixed) and all(len(answer.labels) < 2 for answer in answers)
    else:
        is_layout = len(mixed) >= least or (bool(mixed) and sum(len(rows) > 1 for rows in texts) > len(texts) / 2)
    asked = {spelling(label) for answer in answers if answer.row.holds is not None for label in answer.labels}
    decided: dict[int, Answer | None] = {}  # in place of the first row, so that the order stays
    disputed, slips = 0, []
    for rows in texts:
        differ = len(rows) > 1 and len(set(map(_said, rows))) > 1
        if is_layout or any(answer.annotator or answer.row.holds is not None for answer in rows):
            decided |= dict.fromkeys(map(id, rows))
            decided[id(rows[0])] = _each_label(rows, asked) if multilabel else _majority(rows)
            disputed += _differ(rows) if multilabel else differ
        elif differ:
            slips.append(rows[0].row.place)
    if disputed:
        log.warning(f"The rows of {disputed:,} sentence(s) disagreed, so the majority gives the label.")
    if slips:
        log.warning(f"{len(slips):,} sentence(s) stand again with another label, such as that of {slips[0]}.")
    return [kept for answer in answers if (kept := decided.get(id(answer), answer))]
