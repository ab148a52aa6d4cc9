"""Read labelled sentences, and leave out the rows that are no examples."""

import logging
import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import PurePath

from domainvec.data.files.columns import KEPT, Column, Columns
from domainvec.data.files.walk import Tally
from domainvec.data.labels.cells import ANNOTATORS, MINUS_ONE, NO_LABEL, Answer, read_answers, several_labels, usable
from domainvec.data.labels.classes import spelling
from domainvec.data.labels.layouts import labels_apart, labels_within
from domainvec.data.labels.parts import TEST, part_within
from domainvec.data.labels.votes import one_for_each_text
from domainvec.errors import InputError
from domainvec.study import Source

log = logging.getLogger(__name__)

NO_TEXT = "have no text"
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
class Sentence:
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


def _columns(source: Source, split: str | None) -> Columns:
    columns = {
        "text": Column(source.text, "Set task.text in the study."),
        "label": Column(
            source.label,
            "Set task.label in the study. If each label has a column, give it the list of those.",
            repeated=bool(source.multilabel) and (isinstance(source.label, str) or len(source.label) == 1),
        ),
    }
    if split in ("grouped", "given"):
        name = "group" if split == "grouped" else "split"
        asked = getattr(source, name)
        columns[name] = Column(asked or name, f"Set task.{name} in the study.", required=bool(asked))
    columns["annotator"] = Column("annotator", "", required=False, aliases=_ANNOTATOR)
    columns["status"] = Column("status", "", required=False)
    return columns if split else columns | {KEPT: Column("", "", required=False, pattern=_TELLING)}


def _hide_test_labels(answers: Sequence[Answer]) -> None:
    """Where every label of a test part is -1, the labels were held back."""
    parts = defaultdict(list)
    for answer in answers:
        values = answer.row.values
        parts[answer.file, values.get("split") or values.get(f"{KEPT}split") or PurePath(answer.file).name].append(
            answer
        )
    for (_, name), found in parts.items():
        if part_within(name) == TEST and all(answer.labels == ("-1",) for answer in found):
            for answer in found:
                answer.unlabelled = MINUS_ONE


def _settle_one_label(answers: Sequence[Answer]) -> None:
    """To reject the only label is to give the other class. Among several, it does not say which is right."""
    only = len({spelling(label) for answer in answers for label in answer.labels}) == 1
    for answer in answers:
        if not answer.labels:
            answer.unlabelled = NO_LABEL
        elif len(answer.labels) > 1:
            raise InputError(f"{several_labels(answer.row.place, ', '.join(answer.labels))}, or keep one.")
        elif answer.row.holds is False and only:
            answer.labels = (f"not {answer.labels[0]}",)
        elif answer.row.holds is False:
            answer.unlabelled = "have a label that was rejected"


def _sentence(answer: Answer) -> Sentence:
    place, values = answer.row.place, answer.row.values
    for name in ("group", "split"):
        if values.get(name) == "":
            raise InputError(f"{place} has no {name}. Fill it in, or delete the row.")
    cells = {name.removeprefix(KEPT): value for name, value in values.items() if name.startswith(KEPT)}
    return Sentence(values["text"], answer.labels, place, answer.file, values.get("group"), values.get("split"), cells)


def read_sentences(
    sources: Sequence[Source], split: str | None = "random", notes: Notes | None = None
) -> list[Sentence]:
    notes = notes or Notes()
    multilabel = max((source.multilabel for source in sources if source.multilabel is not None), default=None)
    found = []
    for source in sources:
        read = labels_apart if source.labels else labels_within
        found += read(source, _columns(source, split), notes.tally)
    for _, row in found:
        if not row.values.get("text") and (row.unlabelled or row.values.get("label") not in ("", "[]", None)):
            notes.left_out[row.unlabelled or NO_TEXT] += 1
    notes.classes = next((row.classes for _, row in found if row.classes), ())
    answers = read_answers([(file, row) for file, row in found if row.values.get("text")], multilabel)
    if multilabel is None and any(isinstance(source.label, list) and source.label[1:] for source in sources):
        # To list the columns says as much as the key, unless they are annotators' or each row has one label.
        multilabel = any(len(answer.labels) > 1 or answer.says_none for answer in usable(answers)) or None
    notes.multilabel = bool(multilabel)
    _hide_test_labels(usable(answers))
    if not multilabel:
        _settle_one_label(usable(answers))
    answers = [answer for answer in answers if answer.unlabelled] + one_for_each_text(usable(answers), multilabel)

    sentences = [_sentence(answer) for answer in usable(answers)]
    labelled = {sentence.text for sentence in sentences}
    notes.left_out.update(answer.unlabelled for answer in answers if answer.unlabelled)
    notes.unlabelled += [text for answer in answers if (text := answer.row.values["text"]) not in labelled]
    for reason, count in notes.left_out.items():
        log.warning(f"Left out {count:,} row(s) that {reason}.")
    if not sentences:
        way_out = "Fill in some labels." if notes.unlabelled else "Add rows with a text and a label."
        raise InputError(f"{sources[0].path} holds no labelled sentences. {way_out}")
    return sentences
