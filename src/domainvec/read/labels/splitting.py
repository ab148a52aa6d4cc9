"""Decide how a task is split, and whether it has enough labels for a score. This draws no folds yet."""

import logging
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from domainvec.errors import InputError
from domainvec.read.labels.cells import MINUS_ONE, NO_LABEL
from domainvec.read.labels.classes import classes, spelling
from domainvec.read.labels.labelled import SPLIT_COLUMN, Example, Notes, read_sentences
from domainvec.read.labels.parts import DEV, TEST, TRAIN, part_named, part_of, part_within
from domainvec.read.text.near_copies import near_copies
from domainvec.settings import FOLDS, Source

log = logging.getLogger(__name__)

Integers = NDArray[np.int64]

SPREAD = 40  # examples that are enough for a score although no two classes reach every fold
MIN_GROUPS = 3  # to train, to tune and to test on
MIN_GROUPS_UNASKED = 5  # with fewer, a run would train on half of the task or less


@dataclass(frozen=True)
class Examples:
    origin: str
    sentences: Sequence[Example]
    members: dict[str, list[int]]  # the sentences of each class
    copies: Integers  # for each sentence, the position of the first of its near copies
    multilabel: bool

    @classmethod
    def of(cls, origin: str, sentences: Sequence[Example], multilabel: bool, order: Iterable[str] = ()) -> "Examples":
        """`order` names the classes, where they are known beforehand. Some may then have no sentence."""
        written = [label for sentence in sentences for label in sentence.labels]
        names = classes(written)
        class_of = {label: names[spelling(label)] for label in set(written)}
        members: dict[str, list[int]] = {name: [] for name in (*order, *names.values())}
        for at, sentence in enumerate(sentences):
            for name in {class_of[label] for label in sentence.labels}:
                members[name].append(at)
        if len(members) < 2 or not written:
            has = f'only the label "{written[0]}"' if written else "no labels"
            raise InputError(f"{origin} has {has}. Add examples of another class.")
        return cls(origin, sentences, members, near_copies([sentence.text for sentence in sentences]), multilabel)

    def __len__(self) -> int:
        return len(self.sentences)

    def spread(self, units: Integers) -> Integers:
        """For each class, over how many different units its sentences lie."""
        return np.array([len(np.unique(units[found])) for found in self.members.values()])

    @cached_property
    def strata(self) -> Integers:
        """Each sentence counts under the rarest class that it or a copy has, so that rare ones reach every fold."""
        strata = np.full(len(self), len(self.members))
        members = list(self.members.values())
        for number in np.argsort(-self.spread(self.copies), kind="stable"):
            strata[self.copies[members[number]]] = number
        return strata[self.copies]

    def labels_needed(self) -> int:
        """How many more examples would give a score, if each went to the class that has fewest."""
        bare = self.copies[[not sentence.labels for sentence in self.sentences]]  # as good as a class, if multilabel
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
    """Why a column cannot split the task, as the end of a sentence."""


@dataclass(frozen=True)
class Splitting:
    kind: str  # random, grouped or given
    units: Integers  # sentences with the same number share a fold; in a given split it is their part
    column: str | None = None  # the one that is followed
    passed_over: tuple[str, str] | None = None  # a column that is not, and why

    @property
    def fold_count(self) -> int:
        return min(FOLDS, len(np.unique(self.units))) if self.kind == "grouped" else FOLDS

    def labels_needed(self, examples: Examples) -> int:
        """A given split has its test part, so it needs only two classes to train on and something to tune on."""
        if self.kind != "given":
            return examples.labels_needed()
        training = self.units == TRAIN
        trained = sum(training[found].any() for found in examples.members.values())
        sizes = np.bincount(examples.strata[np.unique(examples.copies[training])])
        return 0 if trained > 1 and (DEV in self.units or sizes.max() > 1) else len(examples.members)


def crossing(copies: Integers, units: Integers) -> int:
    """How many sentences have a near copy in another unit."""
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


def _as_grouped(examples: Examples, names: Sequence[str], column: str | None) -> Splitting:
    groups = _groups(names)
    if (count := groups.max() + 1) < MIN_GROUPS:
        raise Unfit(f"there are only {count} group(s), and it takes {MIN_GROUPS} to train, tune and test")
    return Splitting("grouped", _joined(groups, examples.copies), column)


def by_groups(examples: Examples, names: Sequence[str]) -> Splitting:
    """For groups that a caller gives, which an outer cross-validation may have left few of."""
    try:
        return _as_grouped(examples, names, "groups")
    except Unfit as reason:
        return Splitting("random", examples.copies, passed_over=("groups", str(reason)))


@lru_cache
def _named_part(name: str) -> int | None:
    return part_within(name) if (part := part_named(name)) is None else part


def _parts_of_files(sentences: Sequence[Example]) -> dict[str, int | None]:
    """The folder that holds every file says nothing."""
    files = {file: Path(file).absolute() for file in {sentence.file for sentence in sentences}}
    shared = os.path.commonpath([path.parent for path in files.values()])
    return {file: part_of(path.relative_to(shared).parts) for file, path in files.items()}


def _as_given(examples: Examples, hidden_test: bool, column: str | None) -> Splitting:
    """`hidden_test` says that rows were left out for want of labels, which may have been the test part."""
    sentences = examples.sentences
    files = _parts_of_files(sentences)
    found = []
    for sentence in sentences:
        part = _named_part(sentence.split) if sentence.split else files[sentence.file]
        found.append(part)
        if part is None and sentence.split:
            raise InputError(f'{sentence.place} has the split "{sentence.split}". Write train, dev or test.')
        if part is None:
            raise InputError(
                f"{sentence.file} has none of train, dev and test in its name or its folder's. "
                "Rename it, leave it out with members, or set task.split."
            )
    parts = np.array(found)
    if hidden_test and TEST not in parts and DEV in parts:
        log.warning("The given split's test part has no labels, so its dev part serves as the test.")
        parts[parts == DEV] = TEST
    for name, part in (("train", TRAIN), ("test", TEST)):
        if part not in parts:
            raise InputError(f"{sentences[0].file} has no {name} sentences. Add some, or use split: random.")
    return Splitting("given", parts, column)


def _is_much_of_the_task(examples: Examples, chosen: Sequence[bool]) -> bool:
    """Whether these classes are more than a few rare ones."""
    sizes = np.array([len(found) for found in examples.members.values()])
    return bool(np.mean(chosen) >= 0.5 or sizes[list(chosen)].sum() > sizes.sum() / 5)


def _following_parts(examples: Examples, column: str) -> Splitting:
    """A row with an empty cell, such as one that was labelled later, is for training."""
    files = _parts_of_files(examples.sentences)
    found = []
    for sentence in examples.sentences:
        cell = sentence.columns.get(column)
        part = files[sentence.file] if cell is None else _named_part(cell)
        if cell and part is None:
            raise Unfit("it holds values other than train, dev and test")
        found.append(TRAIN if part is None else part)
    parts = np.array(found)
    if TEST not in parts:
        parts[parts == DEV] = TEST
    if np.sum(parts == TEST) < min(FOLDS, len(parts) / FOLDS):
        raise Unfit("it leaves too few labelled rows to test on")
    if _is_much_of_the_task(examples, [TRAIN not in parts[members] for members in examples.members.values()]):
        raise Unfit("its training rows lack whole classes")
    if (splitting := Splitting("given", parts, column)).labels_needed(examples):
        raise Unfit("it leaves too few labelled rows to train on")
    return splitting


def _following_groups(examples: Examples, column: str) -> Splitting:
    names = [sentence.columns.get(column, "") for sentence in examples.sentences]
    groups = _groups(names)
    sizes = np.bincount(groups)
    if len(set(zip(groups.tolist(), examples.copies.tolist(), strict=True))) == len(sizes):
        raise Unfit("no two different texts share a value in it")
    if sizes.max() == len(names):
        raise Unfit("all rows have the same value in it")
    confined = examples.spread(groups) < np.minimum(examples.spread(examples.copies), MIN_GROUPS)
    if _is_much_of_the_task(examples, confined.tolist()):
        raise Unfit("it goes so closely with the label that training would lack whole classes")
    if sizes.max() > len(names) / 2:
        raise Unfit("most rows have the same value in it")
    if len(sizes) < MIN_GROUPS_UNASKED:
        raise Unfit(f"it has only {len(sizes)} different values")
    splitting = _as_grouped(examples, names, column)
    if crossing(examples.copies, splitting.units) > len(names) / 5:  # as where each annotator has a row
        raise Unfit("the same texts stand under several of its values")
    return splitting


def _following_columns(examples: Examples) -> Splitting:
    """A split comes before groups, and larger groups before smaller: a patient has several documents."""
    followed, passed_over = [], []
    for column in dict.fromkeys(column for sentence in examples.sentences for column in sentence.columns):
        try:
            follow = _following_parts if SPLIT_COLUMN.fullmatch(column) else _following_groups
            followed.append(follow(examples, column))
        except Unfit as reason:
            passed_over.append((column, str(reason)))
    if followed:
        return min(followed, key=lambda splitting: (splitting.kind != "given", len(np.unique(splitting.units))))
    return Splitting("random", examples.copies, passed_over=next(iter(passed_over), None))


def read_task(sources: Sequence[Source], split: str | None) -> tuple[Examples, Splitting, Notes]:
    """Read a study's task as far as its folds. With `split` unset, its columns decide."""
    notes = Notes()
    sentences = read_sentences(sources, split, notes)
    examples = Examples.of(str(sources[0].path), sentences, notes.multilabel)
    if split is None:
        return examples, _following_columns(examples), notes
    if split == "random":
        return examples, Splitting("random", examples.copies), notes
    if split == "given":
        column = next((source.split for source in sources if source.split), "split")
        has_column = any(sentence.split for sentence in sentences)
        hidden_test = MINUS_ONE in notes.left_out or NO_LABEL in notes.left_out
        return examples, _as_given(examples, hidden_test, column if has_column else None), notes
    column = next((source.group for source in sources if source.group), "group")
    has_column = any(sentence.group for sentence in sentences)
    names = [sentence.group or sentence.file for sentence in sentences]
    try:
        return examples, _as_grouped(examples, names, column if has_column else None), notes
    except Unfit as reason:
        raise InputError(
            f"In {examples.origin}, {reason}. "
            "Set task.group to the column that names each sentence's document, or use split: random."
        ) from None
