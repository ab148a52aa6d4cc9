"""Make one example of the rows of a text: where each annotator has a row, or each label."""

import logging
from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import PurePath

from domainvec.read.files.columns import KEPT, key
from domainvec.read.labels.cells import Annotation, SeveralLabels
from domainvec.read.labels.classes import spelling
from domainvec.read.labels.parts import part_within

log = logging.getLogger(__name__)

TIED = "have annotators who disagree"
REJECTED = "have a label that was rejected"
LEAST, SHARE = 3, 0.1  # of the texts; if fewer stand under different labels, those are slips and no layout

Repeats = Sequence[Annotation]  # all those of one text


@lru_cache
def _parts(file: str) -> tuple[int, ...]:
    return tuple(part for part in map(part_within, PurePath(file).parts) if part is not None)


def _identity(annotation: Annotation) -> Hashable:
    """What the rows of one text share. Rows in different parts or groups stay apart."""
    row = annotation.row
    return _parts(row.file), *(key(row.values.get(field)) for field in ("text", "group", "split", f"{KEPT}split"))


def _said(annotation: Annotation) -> frozenset[str]:
    return frozenset(map(spelling, annotation.labels))


def _is_mixed(repeats: Repeats) -> bool:
    return len(repeats) > 1 and len(set(map(_said, repeats))) > 1


def _majority(repeats: Repeats) -> Annotation:
    (winner, count), *others = Counter(map(_said, repeats)).most_common(2)
    labels = next(one.labels for one in repeats if _said(one) == winner)
    is_tied = any(other == count for _, other in others)
    return replace(repeats[0], labels=labels, unlabelled=TIED if is_tied else None)


def _majority_for_each_label(repeats: Repeats, asked: set[str]) -> Annotation:
    """To leave a label out is to vote against it, unless a row asks about one label alone."""
    voters = {one.annotator for one in repeats if one.row.holds is None}
    margins = {}
    for label in dict.fromkeys(label for one in repeats for label in one.labels):
        about = [one for one in repeats if spelling(label) in _said(one)]
        ayes = {one.annotator for one in about if one.row.holds is not False}
        noes = (voters | {one.annotator for one in about}) - ayes
        margins[label] = len(ayes) - len(noes)
    labels = tuple(label for label, margin in margins.items() if margin > 0)
    reason = TIED if 0 in margins.values() else None
    if not labels and not voters and set(map(spelling, margins)) != asked:
        reason = REJECTED  # and the others may hold
    return replace(repeats[0], labels=labels, unlabelled=reason)


def _annotators_differ(repeats: Repeats) -> bool:
    said: dict[str, set[tuple[str, bool]]] = defaultdict(set)
    for one in repeats:
        said[one.annotator] |= {(label, one.row.holds is False) for label in _said(one)}
    return len(set(map(frozenset, said.values()))) > 1


def _refuse_several_labels(mixed: Sequence[Repeats], least: float) -> None:
    """Annotators repeat each other. Rows that never do, and name no others, may as well be a text's several labels."""
    anonymous = [repeats for repeats in mixed if len({one.annotator for one in repeats}) == 1]
    several = [repeats for repeats in anonymous if len(set(map(_said, repeats))) == len(repeats)]
    if len(several) >= max(least, len(mixed) / 2):
        place = f"The text of {several[0][0].row.place}"
        shown = ", ".join(one.labels[0] for one in several[0])
        raise SeveralLabels.at(place, shown, "false if its rows are those of several annotators")


def _all_rows_are_votes(texts: Collection[Repeats], multilabel: bool | None) -> bool:
    """They are if a tenth of the texts have rows that disagree, or if some do and most texts are repeated."""
    mixed = list(filter(_is_mixed, texts))
    if not mixed:
        return False
    if multilabel:  # a row for each label
        return all(len(one.labels) < 2 for repeats in texts for one in repeats)
    least = max(LEAST, SHARE * len(texts))
    if multilabel is None:
        _refuse_several_labels(mixed, least)
    repeated = sum(len(repeats) > 1 for repeats in texts)
    return len(mixed) >= least or repeated > len(texts) / 2


def one_for_each_text(annotations: Sequence[Annotation], multilabel: bool | None) -> list[Annotation]:
    """The result of a vote takes the place of its first row. A text that is merely repeated keeps its rows."""
    texts = defaultdict(list)
    for one in annotations:
        texts[_identity(one)].append(one)
    if _all_rows_are_votes(texts.values(), multilabel):
        voted = set(texts)
    else:
        voted = {_identity(one) for one in annotations if one.annotator or one.row.holds is not None}

    differ = _annotators_differ if multilabel else _is_mixed
    if disputed := sum(differ(texts[text]) for text in voted):
        log.warning(f"The rows of {disputed:,} sentence(s) disagreed, so the majority gives the label.")
    if slips := [repeats[0].row.place for text, repeats in texts.items() if text not in voted and _is_mixed(repeats)]:
        log.warning(f"{len(slips):,} sentence(s) stand again with another label, such as that of {slips[0]}.")

    asked = {label for one in annotations if one.row.holds is not None for label in _said(one)}
    kept = []
    for one in annotations:
        text = _identity(one)
        if text not in voted:
            kept.append(one)
        elif one is texts[text][0]:
            kept.append(_majority_for_each_label(texts[text], asked) if multilabel else _majority(texts[text]))
    return kept
