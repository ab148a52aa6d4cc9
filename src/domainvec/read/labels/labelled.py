"""Read labelled sentences, and leave out the rows that are no examples."""

import logging
import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import PurePath

from domainvec.errors import InputError
from domainvec.read.files.columns import KEPT, Column, Columns
from domainvec.read.files.walk import Tally
from domainvec.read.labels.cells import (
    ANNOTATORS,
    MINUS_ONE,
    NO_LABEL,
    Annotation,
    SeveralLabels,
    read_annotations,
    usable,
)
from domainvec.read.labels.classes import spelling
from domainvec.read.labels.layouts import labels_apart, labels_within
from domainvec.read.labels.objects import labels_of_objects
from domainvec.read.labels.parts import TEST, part_within
from domainvec.read.labels.votes import REJECTED, TIED, one_for_each_text
from domainvec.settings import Source

log = logging.getLogger(__name__)

NO_TEXT = "have no text"
# What to tell a user whose table lacks the column.
IN_A_STUDY = {
    "text": "Set task.text in the study.",
    "label": "Set task.label in the study. If each label has a column, give it the list of those.",
}
_ANNOTATOR = (
    *(name + end for name in ANNOTATORS for end in ("", "_id", " id", "id")),
    "_annotator_id",
    "_session_id",
    "_worker_id",
)
# With `split` unset, columns with these names may decide it. A bare "subject" or "case" is seldom a source.
SPLIT_COLUMN = re.compile("split|partition")
_SOURCES = "group|doc|document|article|report|file|patient|participant|user|author|speaker|customer"
_TALKS = "conversation|dialog|dialogue|thread|session"
_TELLING = re.compile(
    rf"{SPLIT_COLUMN.pattern}|({_SOURCES}|{_TALKS})([ _.-]?(id|name|no|number))?"
    r"|(subject|case|person|client|paper|chat|conv|ticket|source)[ _.-]?id"
)


@dataclass(frozen=True)
class Example:
    text: str
    labels: tuple[str, ...]  # one, unless the task is multilabel
    place: str  # file and line
    file: str
    group: str | None = None  # None: its table has no such column
    split: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)  # its cells in those that may decide an unset split


@dataclass
class Notes:
    """What reading met on its way."""

    tally: Tally = field(default_factory=Tally)
    left_out: Counter[str] = field(default_factory=Counter)  # rows, by reason
    unlabelled: list[str] = field(default_factory=list)  # the texts of those rows
    multilabel: bool = False
    classes: Sequence[str] = ()  # the names that a file gives its class numbers


def _columns(source: Source, split: str | None, ways_out: Mapping[str, str]) -> Columns:
    has_one_name = isinstance(source.label, str) or len(source.label) == 1
    columns = {
        "text": Column(source.text, ways_out["text"]),
        "label": Column(source.label, ways_out["label"], repeated=bool(source.multilabel) and has_one_name),
    }
    if split in ("grouped", "given"):
        name = "group" if split == "grouped" else "split"
        asked = getattr(source, name)
        columns[name] = Column(asked or name, f"Set task.{name} in the study.", required=bool(asked))
    columns["annotator"] = Column("annotator", "", required=False, aliases=_ANNOTATOR)
    columns["status"] = Column("status", "", required=False)
    return columns if split else columns | {KEPT: Column("", "", required=False, pattern=_TELLING)}


def _hide_test_labels(annotations: Sequence[Annotation]) -> None:
    """Where every label of a test part is -1, the labels were held back."""
    parts = defaultdict(list)
    for one in annotations:
        row = one.row
        name = row.values.get("split") or row.values.get(f"{KEPT}split") or PurePath(row.file).name
        parts[row.file, name].append(one)
    for (_, name), found in parts.items():
        if part_within(name) == TEST and all(one.labels == ("-1",) for one in found):
            for one in found:
                one.unlabelled = MINUS_ONE


def _settle_one_label(annotations: Sequence[Annotation]) -> None:
    """To reject the only label is to give the other class. Among several, it does not say which is right."""
    only = len({spelling(label) for one in annotations for label in one.labels}) == 1
    for one in annotations:
        if not one.labels:
            one.unlabelled = NO_LABEL
        elif len(one.labels) > 1:
            raise SeveralLabels.at(one.row.place, ", ".join(one.labels), "keep one")
        elif one.row.holds is False and only:
            one.labels = (f"not {one.labels[0]}",)
        elif one.row.holds is False:
            one.unlabelled = REJECTED


def _example(annotation: Annotation) -> Example:
    row = annotation.row
    values = row.values
    for name in ("group", "split"):
        if values.get(name) == "":
            raise InputError(f"{row.place} has no {name}. Fill it in, or delete the row.")
    cells = {name.removeprefix(KEPT): value for name, value in values.items() if name.startswith(KEPT)}
    return Example(
        values["text"], annotation.labels, row.place, row.file, values.get("group"), values.get("split"), cells
    )


def read_sentences(
    sources: Sequence[Source],
    split: str | None = "random",
    notes: Notes | None = None,
    ways_out: Mapping[str, str] = IN_A_STUDY,
) -> list[Example]:
    notes = notes or Notes()
    multilabel = max((source.multilabel for source in sources if source.multilabel is not None), default=None)
    rows = []
    for source in sources:
        read = labels_apart if source.labels else labels_within
        rows += labels_of_objects(read(source, _columns(source, split, ways_out), notes.tally), source)
    for row in rows:
        if not row.values.get("text") and (row.unlabelled or row.values.get("label") not in ("", "[]", None)):
            notes.left_out[row.unlabelled or NO_TEXT] += 1
    notes.classes = next((row.classes for row in rows if row.classes), ())
    annotations = read_annotations([row for row in rows if row.values.get("text")], multilabel)
    if multilabel is None and any(isinstance(source.label, list) and len(source.label) > 1 for source in sources):
        # To list the columns says as much as the key, unless they are annotators' or each row has one label.
        multilabel = any(len(one.labels) > 1 or one.says_none for one in usable(annotations)) or None
    notes.multilabel = bool(multilabel)
    _hide_test_labels(usable(annotations))
    if not multilabel:
        _settle_one_label(usable(annotations))
    annotations = [one for one in annotations if one.unlabelled] + one_for_each_text(usable(annotations), multilabel)

    examples = [_example(one) for one in usable(annotations)]
    labelled = {example.text for example in examples}
    notes.left_out.update(one.unlabelled for one in annotations if one.unlabelled)
    notes.unlabelled += [text for one in annotations if (text := one.row.values["text"]) not in labelled]
    for reason, count in notes.left_out.items():
        log.warning(f"Left out {count:,} row(s) that {reason}.")
    if not examples and notes.left_out[TIED]:
        raise InputError(
            f"In {sources[0].labels or sources[0].path}, the answers about each text are read as votes, and no text "
            "has a majority. Give one column or row of labels, or set task.multilabel: true if all the answers hold."
        )
    if not examples:
        way_out = "Fill in some labels." if notes.unlabelled else "Add rows with a text and a label."
        raise InputError(f"{sources[0].path} holds no labelled sentences. {way_out}")
    return examples
