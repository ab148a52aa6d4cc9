"""Read labelled sentences, and leave out the rows that are no examples."""

import logging
import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import PurePath

from domainvec.data.files.columns import KEPT, Column, Columns, Row
from domainvec.data.files.records import MINUS_ONE
from domainvec.data.files.walk import Tally
from domainvec.data.labels.classes import first_joined, joiner, listed, spelling, split_at
from domainvec.data.labels.layouts import Found, labels_within
from domainvec.data.labels.pairing import labels_apart
from domainvec.data.labels.parts import TEST, part_within
from domainvec.errors import InputError
from domainvec.study import Source

log = logging.getLogger(__name__)

NO_LABEL = "have no label"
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


def is_multilabel(sources: Sequence[Source]) -> bool:
    return any(source.multilabel for source in sources)


def _columns(source: Source, split: str | None) -> Columns:
    names = {"text": source.text, "label": source.label}
    if split in ("grouped", "given"):
        name = "group" if split == "grouped" else "split"
        names[name] = getattr(source, name) or name
    columns = {
        field: Column(name, f"Set task.{field} in the study.", required=bool(getattr(source, field)))
        for field, name in names.items()
    }
    return columns if split else columns | {KEPT: Column("", "", required=False, pattern=_TELLING)}


def _without_hidden_test_labels(found: Sequence[Found]) -> list[Found]:
    """Where every label of a test part is -1, the labels were held back."""

    def part(file: str, row: Row) -> tuple[str, str]:
        return file, row.values.get("split") or row.values.get(f"{KEPT}split") or PurePath(file).name

    labels = defaultdict(set)
    for file, row in found:
        labels[part(file, row)].add(row.values.get("label"))
    hidden = {name for name, seen in labels.items() if seen == {"-1"} and part_within(name[1]) == TEST}
    return [(file, row._replace(unlabelled=MINUS_ONE) if part(file, row) in hidden else row) for file, row in found]


def _with_rejections_settled(found: Sequence[Found], multilabel: bool) -> list[Found]:
    """To reject the only label is to give the other class. Among several, it does not say which is right."""
    only = len({spelling(row.values["label"]) for _, row in found if not row.unlabelled} - {""}) == 1
    only = only and not multilabel

    def settled(row: Row) -> Row:
        if only:
            return row._replace(values={**row.values, "label": f"not {row.values['label']}"}, listed=None)
        return row._replace(unlabelled="have a label that was rejected")

    return [(file, settled(row) if row.rejected and not row.unlabelled else row) for file, row in found]


def _several(place: str, shown: str) -> str:
    return f'{place} has several labels, "{shown[:80]}". Set task.multilabel: true'


def _label_lists(rows: Sequence[Row], multilabel: bool | None) -> list[list[str]]:
    """Each row's labels. `multilabel` is None where the study does not say."""
    cells = {row.values["label"]: row for row in reversed(rows) if row.listed is None}
    lists = {cell: None if multilabel is False else listed(cell) for cell in cells}
    plain = [cell for cell in reversed(cells) if lists[cell] is None]
    if multilabel is None and (cell := first_joined(plain)):
        raise InputError(f"{_several(cells[cell].place, cell)}, or false if that is the name of one class.")
    mark = joiner(plain) if multilabel else None
    lists |= {cell: split_at(mark, cell) for cell in plain}
    return [(lists[row.values["label"]] or []) if row.listed is None else row.listed for row in rows]


def read_sentences(
    sources: Sequence[Source], split: str | None = "random", notes: Notes | None = None
) -> list[Sentence]:
    notes = notes or Notes()
    multilabel = is_multilabel(sources) or (None if all(source.multilabel is None for source in sources) else False)
    found = []
    for source in sources:
        found += (labels_apart if source.labels else labels_within)(source, _columns(source, split), notes.tally)
    found = [(file, row) for file, row in found if row.unlabelled or not row.is_blank]
    found = _with_rejections_settled(_without_hidden_test_labels(found), bool(multilabel))
    left_out = [(row.unlabelled, row) for _, row in found if row.unlabelled]
    found = [(file, row) for file, row in found if not row.unlabelled]

    sentences = []
    for (file, row), labels in zip(found, _label_lists([row for _, row in found], multilabel), strict=True):
        values = row.values
        if not (labels or multilabel):
            left_out.append((NO_LABEL, row))
            continue
        for name in ("text", "group", "split"):
            if values.get(name) == "":
                raise InputError(f"{row.place} has no {name}. Fill it in, or delete the row.")
        if len(set(map(spelling, labels))) > 1 and not multilabel:
            raise InputError(f"{_several(row.place, ', '.join(labels))}, or keep one.")
        kept = tuple(labels if multilabel else labels[:1])
        cells = {name.removeprefix(KEPT): value for name, value in values.items() if name.startswith(KEPT)}
        group, part = values.get("group"), values.get("split")
        sentences.append(Sentence(values["text"], kept, row.place, file, group, part, cells))
    notes.left_out.update(reason for reason, _ in left_out)
    notes.unlabelled += [text for _, row in left_out if (text := row.values.get("text"))]
    for reason, count in notes.left_out.items():
        log.warning(f"Left out {count:,} row(s) that {reason}.")
    if not sentences:
        way_out = "Fill in some labels." if notes.unlabelled else "Add rows below the header."
        raise InputError(f"{sources[0].path} holds no labelled sentences. {way_out}")
    return sentences
