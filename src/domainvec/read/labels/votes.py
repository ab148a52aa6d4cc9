"""Make one example of the rows of a text: where each annotator has a row, or each label."""

import logging
from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Sequence
from functools import lru_cache
from pathlib import PurePath

from domainvec.core.label_marks import spelling
from domainvec.read.files.columns import KEPT, key
from domainvec.read.labels.annotations import REJECTED, TIED, Annotation, SeveralLabels, group_by
from domainvec.read.labels.parts import part_within

log = logging.getLogger(__name__)

LEAST, SHARE = 3, 0.1  # if fewer texts than this stand under different labels, those are slips and no votes

Repeats = Sequence[Annotation]  # all the annotations of one text


@lru_cache
def _parts(file: str) -> tuple[int, ...]:
    return tuple(part for part in map(part_within, PurePath(file).parts) if part is not None)


def _identity(annotation: Annotation) -> Hashable:
    """The rows of one text have the same identity. Rows in different parts or groups stay apart."""
    row = annotation.row
    return _parts(row.file), *(key(row.values.get(field)) for field in ("text", "group", "split", f"{KEPT}split"))


def _answers(repeats: Repeats) -> Counter[frozenset[str]]:
    return Counter(one.spellings for one in repeats)


def _is_mixed(repeats: Repeats) -> bool:
    return len(repeats) > 1 and len(_answers(repeats)) > 1


def _vote(repeats: Repeats) -> None:
    (winner, count), *others = _answers(repeats).most_common(2)
    repeats[0].labels = next(one.labels for one in repeats if one.spellings == winner)
    if any(other == count for _, other in others):
        repeats[0].unlabelled = TIED


def _vote_on_each_label(repeats: Repeats, asked: set[str]) -> None:
    """To leave a label out is to vote against it, unless a row asks about one label alone."""
    voters = {one.annotator for one in repeats if one.row.holds is None}
    margins = {}
    for label in dict.fromkeys(label for one in repeats for label in one.labels):
        about = [one for one in repeats if spelling(label) in one.spellings]
        ayes = {one.annotator for one in about if one.row.holds is not False}
        noes = (voters | {one.annotator for one in about}) - ayes
        margins[label] = len(ayes) - len(noes)
    first = repeats[0]
    first.labels = tuple(label for label, margin in margins.items() if margin > 0)
    if not first.labels and not voters and set(map(spelling, margins)) != asked:
        first.unlabelled = REJECTED  # the labels that nobody was asked about may hold
    elif 0 in margins.values():
        first.unlabelled = TIED


def _annotators_differ(repeats: Repeats) -> bool:
    said: dict[str, set[tuple[str, bool]]] = defaultdict(set)
    for one in repeats:
        said[one.annotator] |= {(label, one.row.holds is False) for label in one.spellings}
    return len(set(map(frozenset, said.values()))) > 1


def _refuse_several_labels(mixed: Sequence[Repeats], least: float) -> None:
    """Annotators repeat each other. Rows that never do, and name no others, may as well be a text's several labels."""
    anonymous = [repeats for repeats in mixed if len({one.annotator for one in repeats}) == 1]
    several = [repeats for repeats in anonymous if len(_answers(repeats)) == len(repeats)]
    if len(several) >= max(least, len(mixed) / 2):
        place = f"The text of {several[0][0].row.place}"
        shown = ", ".join(one.labels[0] for one in several[0])
        raise SeveralLabels.at(place, shown, "false if its rows are those of several annotators")


def _all_rows_are_votes(texts: Collection[Repeats], multilabel: bool | None) -> bool:
    """Rows are votes if those of a tenth of the texts disagree, or if some do and most texts are repeated."""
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
    texts = group_by(annotations, _identity).values()
    all_vote = _all_rows_are_votes(texts, multilabel)
    voted, slips = [], []
    for repeats in texts:
        if all_vote or any(one.annotator or one.row.holds is not None for one in repeats):
            voted.append(repeats)
        elif _is_mixed(repeats):
            slips.append(repeats[0].row.place)
    if disputed := sum(map(_annotators_differ if multilabel else _is_mixed, voted)):
        log.warning(f"The rows of {disputed:,} sentence(s) disagreed, so the majority gives the label.")
    if slips:
        log.warning(f"{len(slips):,} sentence(s) stand again with another label, such as that of {slips[0]}.")

    asked = {label for one in annotations if one.row.holds is not None for label in one.spellings}
    for repeats in voted:
        if multilabel:
            _vote_on_each_label(repeats, asked)
        else:
            _vote(repeats)
    counted = {one for repeats in voted for one in repeats[1:]}
    return [one for one in annotations if one not in counted]
