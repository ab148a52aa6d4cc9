"""Decide how a task is split, and whether it has enough labels for a score. This draws no folds yet."""

import logging
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from domainvec.core.label_names import class_names, spelling
from domainvec.errors import InputError
from domainvec.read.files.columns import KEPT
from domainvec.read.labels.annotations import (
    DEV,
    MINUS_ONE,
    NO_LABEL,
    TEST,
    TRAIN,
    Annotation,
    Labelled,
    part_in_cell,
    part_of,
)
from domainvec.read.labels.labelled import SPLIT_COLUMN
from domainvec.read.text.copies import near_copies
from domainvec.settings import FOLDS, Source

log = logging.getLogger(__name__)

Integers = NDArray[np.int64]

SPREAD = 40  # so many examples give a score, even if no two classes reach every fold
MIN_GROUPS = 3  # a run needs one to train, one to tune and one to test on
MIN_GROUPS_UNASKED = 5  # with fewer, a run would train on half of the task or less


@dataclass(frozen=True)
class Splitting:
    """A task's examples, and which of them must share a fold."""

    examples: Sequence[Annotation]
    members: dict[str, list[int]]  # the examples of each class
    copies: Integers  # for each example, the position of the first of its near copies
    units: Integers  # examples with the same number share a fold; in a given split the number is their part
    kind: str = "random"  # or grouped or given
    column: str | None = None  # the column that is followed
    passed_over: tuple[str, str] | None = None  # a column that is not, and why

    @property
    def fold_count(self) -> int:
        return min(FOLDS, len(np.unique(self.units))) if self.kind == "grouped" else FOLDS

    def cells(self, column: str) -> list[str]:
        return [one.row.values.get(column, "") for one in self.examples]

    def spread(self, units: Integers) -> Integers:
        """Count, for each class, over how many different units its examples lie."""
        return np.array([len(np.unique(units[found])) for found in self.members.values()])

    @cached_property
    def strata(self) -> Integers:
        """Each example counts under the rarest class that it or a copy has, so that rare ones reach every fold."""
        strata = np.full(len(self.examples), len(self.members))
        members = list(self.members.values())
        for number in np.argsort(-self.spread(self.copies), kind="stable"):
            strata[self.copies[members[number]]] = number
        return strata[self.copies]

    def labels_needed(self) -> int:
        """How many more examples would give a score, if each went to the class that has fewest."""
        if self.kind == "given":  # it has its test part, so it needs only two classes to train on and some to tune on
            training = self.units == TRAIN
            trained = sum(training[found].any() for found in self.members.values())
            sizes = np.bincount(self.strata[np.unique(self.copies[training])])
            return 0 if trained > 1 and (DEV in self.units or sizes.max() > 1) else len(self.members)
        bare = self.copies[[not one.labels for one in self.examples]]  # texts with no label count as a class
        counts = np.append(self.spread(self.copies), len(np.unique(bare)))
        counts = counts[counts > 0]
        counts = np.pad(counts, (0, max(2 - len(counts), 0)))
        needed = 0
        while not _is_enough(counts):
            counts[counts.argmin()] += 1
            needed += 1
        return needed


def _is_enough(counts: Integers) -> bool:
    """A class's only example is never in training and test at once, and the largest class is the easy one."""
    others = np.sort(counts)[:-1]
    if 2 * np.sum(counts == 1) > counts.sum():
        return False
    return bool(others[-1] >= FOLDS or others[others > 1].sum() >= SPREAD)


class Unfit(Exception):
    """A column cannot split the task. The message says why, as the end of a sentence."""


def at_random(origin: str, examples: Sequence[Annotation], order: Iterable[str] = ()) -> Splitting:
    """Every other split starts from this one. `order` names the classes, if they are known beforehand."""
    written = [label for one in examples for label in one.labels]
    names = class_names(written)
    members: dict[str, list[int]] = {name: [] for name in (*order, *names.values())}
    for at, one in enumerate(examples):
        for key in one.spellings:
            members[names[key]].append(at)
    if len(members) < 2 or not written:
        has = f'only the label "{written[0]}"' if written else "no labels"
        raise InputError(f"{origin} has {has}. Add examples of another class.")
    copies = near_copies([one.text for one in examples])
    return Splitting(examples, members, copies, units=copies)


def crossing(copies: Integers, units: Integers) -> int:
    """Count the sentences that have a near copy in another unit."""
    return int(np.isin(copies, copies[units != units[copies]]).sum())


def _groups(names: Sequence[str]) -> Integers:
    """A sentence with no name is a group of its own."""
    known, groups = np.unique([spelling(name) for name in names], return_inverse=True)
    groups = np.where([bool(name) for name in names], groups, len(known) + np.arange(len(names)))
    return np.unique(groups, return_inverse=True)[1]


def _joined(groups: Integers, copies: Integers) -> Integers:
    """Groups that share a sentence become one, unless that would put over a fifth of the task into one.

    A greeting or a footer can link nearly all groups, and then none are joined.
    """
    size = groups.max() + 1
    links = sparse.coo_array((np.ones(len(groups)), (groups, groups[copies])), shape=(size, size))
    count, joined = sparse.csgraph.connected_components(links, directed=False)
    largest = max(2 * len(groups) / FOLDS, np.bincount(groups).max())
    return joined[groups] if count >= min(FOLDS, size) and np.bincount(joined[groups]).max() <= largest else groups


def by_groups(start: Splitting, names: Sequence[str], column: str | None) -> Splitting:
    groups = _groups(names)
    if (count := groups.max() + 1) < MIN_GROUPS:
        raise Unfit(f"there are only {count} group(s), and it takes {MIN_GROUPS} to train, tune and test")
    return replace(start, kind="grouped", units=_joined(groups, start.copies), column=column)


def _parts(examples: Sequence[Annotation], column: str) -> list[int | None]:
    """Each example's cell names its part, or else the path of its file, less the folder that holds every file."""
    paths = {file: Path(file).absolute() for file in {one.row.file for one in examples}}
    shared = os.path.commonpath([path.parent for path in paths.values()])
    files = {file: part_of(path.relative_to(shared).parts) for file, path in paths.items()}
    rows = (one.row for one in examples)
    return [part_in_cell(row.values[column]) if column in row.values else files[row.file] for row in rows]


def _as_given(start: Splitting, hidden_test: bool, column: str | None) -> Splitting:
    """`hidden_test` says that rows were left out for want of labels, which may have been the test part."""
    found = _parts(start.examples, "split")
    if None in found:
        row = start.examples[found.index(None)].row
        if "split" in row.values:
            raise InputError(f'{row.place} has the split "{row.values["split"]}". Write train, dev or test.')
        raise InputError(
            f"{row.file} has none of train, dev and test in its name or its folder's. "
            "Rename it, leave it out with members, or set task.split."
        )
    parts = np.array(found)
    if hidden_test and TEST not in parts and DEV in parts:
        log.warning("The given split's test part has no labels, so its dev part serves as the test.")
        parts[parts == DEV] = TEST
    for name, part in (("train", TRAIN), ("test", TEST)):
        if part not in parts:
            raise InputError(f"{start.examples[0].row.file} has no {name} sentences. Add some, or use split: random.")
    return replace(start, kind="given", units=parts, column=column)


def _is_much_of_the_task(start: Splitting, chosen: list[bool]) -> bool:
    """Whether the chosen classes are more than a few rare ones."""
    sizes = np.array([len(found) for found in start.members.values()])
    return bool(np.mean(chosen) >= 0.5 or sizes[chosen].sum() > sizes.sum() / 5)


def _following_parts(start: Splitting, column: str) -> Splitting:
    """A row with an empty cell, such as one that was labelled later, is for training."""
    if any(cell and part_in_cell(cell) is None for cell in start.cells(KEPT + column)):
        raise Unfit("it holds values other than train, dev and test")
    parts = np.array([TRAIN if part is None else part for part in _parts(start.examples, KEPT + column)])
    if TEST not in parts:
        parts[parts == DEV] = TEST
    if np.sum(parts == TEST) < min(FOLDS, len(parts) / FOLDS):
        raise Unfit("it leaves too few labelled rows to test on")
    if _is_much_of_the_task(start, [TRAIN not in parts[members] for members in start.members.values()]):
        raise Unfit("its training rows lack whole classes")
    splitting = replace(start, kind="given", units=parts, column=column)
    if splitting.labels_needed():
        raise Unfit("it leaves too few labelled rows to train on")
    return splitting


def _following_groups(start: Splitting, column: str) -> Splitting:
    names = start.cells(KEPT + column)
    groups = _groups(names)
    sizes = np.bincount(groups)
    if len(set(zip(groups.tolist(), start.copies.tolist(), strict=True))) == len(sizes):
        raise Unfit("no two different texts share a value in it")
    if sizes.max() == len(names):
        raise Unfit("all rows have the same value in it")
    confined = start.spread(groups) < np.minimum(start.spread(start.copies), MIN_GROUPS)
    if _is_much_of_the_task(start, confined.tolist()):
        raise Unfit("it goes so closely with the label that training would lack whole classes")
    if sizes.max() > len(names) / 2:
        raise Unfit("most rows have the same value in it")
    if len(sizes) < MIN_GROUPS_UNASKED:
        raise Unfit(f"it has only {len(sizes)} different values")
    splitting = by_groups(start, names, column)
    if crossing(start.copies, splitting.units) > len(names) / 5:  # so it is where each annotator has a row
        raise Unfit("the same texts stand under several of its values")
    return splitting


def _following_columns(start: Splitting) -> Splitting:
    """A split comes before groups, and larger groups before smaller: a patient has several documents."""
    followed, passed_over = [], []
    fields = dict.fromkeys(field for one in start.examples for field in one.row.values)
    for column in (field.removeprefix(KEPT) for field in fields if field.startswith(KEPT)):
        try:
            follow = _following_parts if SPLIT_COLUMN.fullmatch(column) else _following_groups
            followed.append(follow(start, column))
        except Unfit as reason:
            passed_over.append((column, str(reason)))
    if followed:
        return min(followed, key=lambda splitting: (splitting.kind != "given", len(np.unique(splitting.units))))
    return replace(start, passed_over=next(iter(passed_over), None))


def choose_split(sources: Sequence[Source], labelled: Labelled, split: str | None) -> Splitting:
    """With `split` unset, the task's columns decide."""
    start = at_random(str(sources[0].path), labelled.examples)
    if split is None:
        return _following_columns(start)
    if split == "random":
        return start
    field = "split" if split == "given" else "group"
    named = next(filter(None, (getattr(source, field) for source in sources)), field)
    column = named if any(start.cells(field)) else None
    if split == "given":
        return _as_given(start, MINUS_ONE in labelled.left_out or NO_LABEL in labelled.left_out, column)
    try:
        return by_groups(start, [one.row.values.get("group", one.row.file) for one in start.examples], column)
    except Unfit as reason:
        raise InputError(
            f"In {sources[0].path}, {reason}. "
            "Set task.group to the column that names each sentence's document, or use split: random."
        ) from None
