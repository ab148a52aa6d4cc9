"""Annotations, and the votes that make one example of them."""

import logging
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import PurePath
from typing import Any, TypeVar

from domainvec.core.label_names import spelling
from domainvec.errors import InputError
from domainvec.read.files.columns import KEPT, Row, key

log = logging.getLogger(__name__)

# A given split is stored as the folds of run 0.
TEST, DEV, TRAIN = 0, 1, 2
PARTS = {
    **dict.fromkeys(("test", "testing", "testb"), TEST),
    **dict.fromkeys(("dev", "devel", "development", "val", "valid", "validation", "testa"), DEV),
    **dict.fromkeys(("train", "training"), TRAIN),
}
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")

# A row is left out for one of these reasons.
NO_TEXT = "have no text"
NO_LABEL = "have no label"
NO_ANNOTATION = "have no annotation, or only discarded ones"
MINUS_ONE = "have the label -1, which stands for none"
TIED = "have annotators who disagree"
REJECTED = "have a label that was rejected"

Item = TypeVar("Item")
Key = TypeVar("Key")

LEAST, SHARE = 3, 0.1  # if fewer texts than this stand under different labels, those are slips and no votes


def _part_named(name: str) -> int | None:
    """`Test_1` is a part's name, and nothing else."""
    return PARTS.get(re.sub(r"[\W_]*\d*$", "", name.casefold()))


def part_within(name: str) -> int | None:
    """`notes.train.conll`, `test-00000-of-00001` and `smsTrainSet` name a part. `latest` and `train_test` do not."""
    words = (re.sub("(set|data)$", "", word.lower()) for word in _WORD.findall(name))
    found = {PARTS[word] for word in words if word in PARTS}
    return found.pop() if len(found) == 1 else None


@lru_cache
def part_in_cell(cell: str) -> int | None:
    return part_within(cell) if (part := _part_named(cell)) is None else part


def part_of(path: Sequence[str]) -> int | None:
    """The nearest folder with a part's name decides, then the file's name, then a word in a folder's name."""
    *folders, file = path
    found = [*map(_part_named, [*reversed(folders), file.partition(".")[0]]), *map(part_within, reversed(path))]
    return next((part for part in found if part is not None), None)


@dataclass(eq=False)
class Annotation:
    """What one row, or one annotator in it, says of a text."""

    row: Row
    cell: Any = ""  # the label as far as it has been read: a string, a list, or a value for each name
    annotator: str = ""
    unlabelled: str | None = None  # why it is no example
    labels: tuple[str, ...] = ()  # what the cell comes to
    says_none: bool = False  # whether the cell has a 0 for each label

    @property
    def text(self) -> str:
        return self.row.values.get("text", "")

    @property
    def spellings(self) -> frozenset[str]:
        return frozenset(map(spelling, self.labels))


@dataclass
class Labelled:
    """The annotations that are examples, and what became of the others."""

    examples: list[Annotation] = field(default_factory=list)
    multilabel: bool = False
    unlabelled: list[str] = field(default_factory=list)  # the texts that gave no example
    left_out: Counter[str] = field(default_factory=Counter)  # counts their rows, by reason
    class_of_number: Sequence[str] = ()  # the names that a file gives its class numbers

    def warn(self) -> None:
        for reason, count in self.left_out.items():
            log.warning(f"Left out {count:,} row(s) that {reason}.")


class SeveralLabels(InputError):
    """A text has several labels, in a task that is not said to be multilabel."""

    @classmethod
    def at(cls, place: str, shown: str, alternative: str) -> "SeveralLabels":
        return cls(f'{place} has several labels, "{shown[:80]}". Set task.multilabel: true, or {alternative}.')


def usable(annotations: Iterable[Annotation]) -> list[Annotation]:
    return [one for one in annotations if not one.unlabelled]


def group_by(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    """The groups, and the items in each, keep their order."""
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return groups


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
