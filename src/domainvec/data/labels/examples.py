"""Labelled sentences with their classes and near copies, and whether they are enough for a score."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from domainvec.data.labels.classes import classes, spelling
from domainvec.data.labels.labelled import Sentence
from domainvec.data.text.near_copies import near_copies
from domainvec.errors import InputError
from domainvec.study import FOLDS

Numbers = NDArray[np.int64]

SPREAD = 40  # examples that are enough for a score although no two classes reach every fold


@dataclass(frozen=True)
class Examples:
    origin: str
    sentences: Sequence[Sentence]
    members: dict[str, list[int]]  # the sentences of each class
    copies: Numbers  # for each sentence, the position of the first of its near copies
    multilabel: bool

    @classmethod
    def of(cls, origin: str, sentences: Sequence[Sentence], multilabel: bool, order: Iterable[str] = ()) -> "Examples":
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

    def spread(self, units: Numbers) -> Numbers:
        """For each class, over how many different units its sentences lie."""
        return np.array([len(np.unique(units[found])) for found in self.members.values()])

    @cached_property
    def strata(self) -> Numbers:
        """Each sentence counts under the rarest class that it or a copy has, so that rare ones reach every fold."""
        strata, members = np.full(len(self), len(self.members)), list(self.members.values())
        for number in np.argsort(-self.spread(self.copies), kind="stable"):
            strata[self.copies[members[number]]] = number
        return strata[self.copies]

    def labels_needed(self) -> int:
        """How many more examples would give a score, if each went to the class that has fewest."""
        bare = self.copies[[not sentence.labels for sentence in self.sentences]]  # as good as a class, if multilabel
        counts = np.append(self.spread(self.copies), len(np.unique(bare)))
        counts, needed = counts[counts > 0], 0
        counts = np.pad(counts, (0, max(2 - len(counts), 0)))
        while not _is_enough(counts):
            counts[counts.argmin()] += 1
            needed += 1
        return needed


def _is_enough(counts: Numbers) -> bool:
    """A class's only example is never in training and test at once, and the largest class is the easy one."""
    others = np.sort(counts)[:-1]
    if 2 * np.sum(counts == 1) > counts.sum():
        return False
    return bool(others[-1] >= FOLDS or others[others > 1].sum() >= SPREAD)
