"""Read labelled sentences, and leave out the rows that are no examples."""

import logging
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import PurePath

from domainvec.data.files.columns import Column, Columns, Row
from domainvec.data.files.records import MINUS_ONE
from domainvec.data.files.walk import Tally
from domainvec.data.labels.classes import first_joined, joiner, listed, spelling, split_at
from domainvec.data.labels.layouts import Found, labels_within
from domainvec.data.labels.pairing import labels_apart
from domainvec.data.labels.parts import TEST, part_within
from domainvec.errors import InputError
from domainvec.study import Source

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Sentence:
    text: str
    labels: tuple[str, ...]  # one, unless the task is multilabel
    place: str  # file and line
    file: str
    group: str | None = None  # None: its table has no such column
    split: str | None = None


@dataclass
class Notes:
    """What reading met on its way."""

    tally: Tally = field(default_factory=Tally)
    left_out: Counter[str] = field(default_factory=Counter)  # rows, by reason


def is_multilabel(sources: Sequence[Source]) -> bool:
    return any(source.multilabel for source in sources)


def _columns(source: Source, split: str) -> Columns:
    names = {"text": source.text, "label": source.label}
    if split != "random":
        name = "group" if split == "grouped" else "split"
        names[name] = getattr(source, name) or name
    return {
        field: Column(name, f"Set task.{field} in the study.", required=bool(getattr(source, field)))
        for field, name in names.items()
    }


def _without_hidden_test_labels(found: Sequence[Found]) -> list[Found]:
    """Where every label of a test part is -1, the labels were held back."""

    def part(file: str, row: Row) -> tuple[str, str]:
        return file, row.values.get("split") or PurePath(file).name

    labels = defaultdict(set)
    for file, row in found:
        labels[part(file, row)].add(row.values.get("label"))
    hidden = {name for name, seen in labels.items() if seen == {"-1"} and part_within(name[1]) == TEST}
    return [(file, row._replace(unlabelled=MINUS_ONE) if part(file, row) in hidden else row) for file, row in found]


def _with_rejections_settled(found: Sequence[Found], multilabel: bool) -> list[Found]:
    """To reject the only label is to give the other class. Among several, it does not say which is right."""
    only = len({spelling(row.values["label"]) for _, row in found if not row.unlabelled}) == 1 and not multilabel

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


def read_sentences(sources: Sequence[Source], split: str = "random", notes: Notes | None = None) -> list[Sentence]:
    notes = notes or Notes()
    multilabel = is_multilabel(sources) or (None if all(source.multilabel is None for source in sources) else False)
    found = []
    for source in sources:
        found += (labels_apart if source.labels else labels_within)(source, _columns(source, split), notes.tally)
    found = [(file, row) for file, row in found if row.unlabelled or any(row.values.values())]
    found = _with_rejections_settled(_without_hidden_test_labels(found), bool(multilabel))
    notes.left_out.update(row.unlabelled for _, row in found if row.unlabelled)
    found = [(file, row) for file, row in found if not row.unlabelled]

    sentences = []
    for (file, row), labels in zip(found, _label_lists([row for _, row in found], multilabel), strict=True):
        values = row.values
        if not (labels or multilabel) and (row.listed == [] or values["label"]):
            notes.left_out["have an empty list of labels"] += 1
            continue
        for name, value in values.items():
            if not value and name != "id" and not (name == "label" and multilabel):
                raise InputError(f"{row.place} has no {name}. Fill it in, or delete the row.")
        if len(set(map(spelling, labels))) > 1 and not multilabel:
            raise InputError(f"{_several(row.place, ', '.join(labels))}, or keep one.")
        kept = tuple(labels if multilabel else labels[:1])
        sentences.append(Sentence(values["text"], kept, row.place, file, values.get("group"), values.get("split")))
    for reason, count in notes.left_out.items():
        log.warning(f"Left out {count:,} row(s) that {reason}.")
    if not sentences:
        raise InputError(f"{sources[0].path} holds no labelled sentences. Add rows below the header.")
    return sentences
