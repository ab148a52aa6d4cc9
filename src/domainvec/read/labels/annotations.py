"""The one form of a label: an annotation of a text. A task's annotations stand in one long table."""

import logging
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from domainvec.core.label_marks import spelling
from domainvec.errors import InputError
from domainvec.read.files.columns import Row

log = logging.getLogger(__name__)

# A row is left out for one of these reasons.
NO_TEXT = "have no text"
NO_LABEL = "have no label"
NO_ANNOTATION = "have no annotation, or only discarded ones"
MINUS_ONE = "have the label -1, which stands for none"
TIED = "have annotators who disagree"
REJECTED = "have a label that was rejected"

Item = TypeVar("Item")
Key = TypeVar("Key")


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
