"""Read a task's rows as annotations."""

import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import PurePath
from typing import Any

from domainvec.errors import InputError
from domainvec.read.files.columns import KEPT, SAMPLE, Column, Columns, Row, as_string, key
from domainvec.read.files.records import chosen
from domainvec.read.files.walk import Tally
from domainvec.read.labels.annotations import (
    MINUS_ONE,
    NO_LABEL,
    NO_TEXT,
    REJECTED,
    TEST,
    TIED,
    Annotation,
    Labelled,
    SeveralLabels,
    group_by,
    one_for_each_text,
    part_within,
    usable,
)
from domainvec.read.labels.cells import ANNOTATORS, are_flags, parsed, read_cells, share_values
from domainvec.read.labels.layouts import labels_within
from domainvec.read.labels.pairing import labels_apart
from domainvec.settings import Source

ABOUT_THE_ANSWER = {"confidence", "score", "probability", "prob", "reason", "reasoning", "rationale", "explanation"}
SHOWN = 3  # a refusal names so many keys
DEEPEST = 12  # it looks for them in so many levels of an object

# A user whose table lacks one of these columns is told the way out.
IN_A_STUDY = {
    "text": "Set task.text in the study.",
    "label": "Set task.label in the study. If each label has a column, give it the list of those.",
}
_ANNOTATOR = tuple(name + end for name in ANNOTATORS for end in ("", "_id", " id", "id"))
_TOOLS_ANNOTATOR = ("_annotator_id", "_session_id", "_worker_id")
# With `split` unset, columns with these names may decide it. A bare "subject" or "case" is seldom a source.
SPLIT_COLUMN = re.compile("split|partition")
_SOURCES = "group|doc|document|article|report|file|patient|participant|user|author|speaker|customer"
_TALKS = "conversation|dialog|dialogue|thread|session"
_TELLING = re.compile(
    rf"{SPLIT_COLUMN.pattern}|({_SOURCES}|{_TALKS})([ _.-]?(id|name|no|number))?"
    r"|(subject|case|person|client|paper|chat|conv|ticket|source)[ _.-]?id"
)


def is_answer(label: Any) -> bool:
    """Whether a string is an object that holds a label, rather than the name of a class."""
    found = parsed(label)
    return isinstance(found, dict) and not {"label", *ABOUT_THE_ANSWER}.isdisjoint(map(key, found))


def _within(value: Any) -> dict[str, Any]:
    """The items of a list go by their place, from 0. A string may hold JSON again."""
    value = parsed(value)
    if isinstance(value, list):
        return {str(at): item for at, item in enumerate(value)}
    return {key(name): item for name, item in value.items()} if isinstance(value, dict) else {}


def _at(value: Any, path: Sequence[str]) -> Any:
    for name in path:
        value = _within(value).get(key(name))
    return value


def _leaves(value: Any, path: tuple[str, ...] = ()) -> Iterator[tuple[str, str]]:
    if not (items := _within(value)) or len(path) >= DEEPEST:
        yield ".".join(path), as_string(value)
        return
    for name, item in items.items():
        yield from _leaves(item, (*path, name))


def _likely_keys(cells: Sequence[Any], above: Sequence[str]) -> str:
    """Name the keys whose values are most like labels: in most rows, not all alike, words before numbers, and few."""
    sample = cells[:SAMPLE]
    found = defaultdict(list)
    for cell in sample:
        for path, value in _leaves(cell, tuple(above)):
            if path and value:
                found[path].append(value)

    def unlikeness(path: str) -> tuple[bool, bool, bool, int]:
        values = found[path]
        is_rare = len(values) < len(sample) / 2
        is_aside = path.rpartition(".")[2] in ABOUT_THE_ANSWER
        return is_rare or len(set(values)) == 1, is_aside, not re.search(r"[^\W\d]", values[0]), len(set(values))

    shown = [f'{path} ("{found[path][0][:30]}")' for path in sorted(found, key=unlikeness)[:SHOWN]]
    return " or ".join(shown) or "none"


def _evident_key(objects: Sequence[dict[str, Any]], column: str) -> str | None:
    names = {name for found in objects for name in found}
    if len(names) == 1:
        return min(names)
    named = next((name for name in (key(column), "label", "labels") if name in names), None)
    # Among scores for each class, "label" is one of the classes.
    return None if are_flags(objects) and not names <= {named, *ABOUT_THE_ANSWER} else named


def _is_plain(objects: Collection[dict[str, Any]]) -> bool:
    """Whether the objects have a value for each label, or for each annotator."""
    if any(isinstance(value, list | dict) for found in objects for value in found.values()):
        return False
    names = {name for found in objects for name in found}
    return names.isdisjoint(ABOUT_THE_ANSWER) and (are_flags(objects) or share_values(objects))


def _pick(annotations: Sequence[Annotation], path: Sequence[str]) -> None:
    """A row whose object lacks the key, as that of a failed request does, has no label. A bare label stays."""
    for one in annotations:
        cell = parsed(one.cell)
        if not isinstance(cell, str):
            label = _at(cell, path)
            one.cell = label if isinstance(label, list | dict) else as_string(label)
            if label is None:
                one.unlabelled = one.unlabelled or NO_LABEL
        elif cell.startswith(("{", "```json")):
            raise InputError(
                f"{one.row.place} has an object that is not whole JSON as its label. Correct or delete it."
            )


def _is_object(cell: Any) -> bool:
    return isinstance(cell, dict) and bool(cell) and chosen(cell) is None


def annotations_of(rows: Sequence[Row], source: Source) -> list[Annotation]:
    """Make an annotation of each row. Where its cell is an object that holds more than a label, take the label."""
    annotations = []
    for row in rows:
        cell = row.values.get("label", "") if row.label is None else row.label
        annotations.append(Annotation(row, cell, unlabelled=row.unlabelled))
    column, *others = source.label_columns
    if others:  # then a row's object is made of its columns
        return annotations
    path = source.label_key.split(".") if source.label_key else []
    if path:
        cells = [cell for one in annotations if (cell := parsed(one.cell))]
        if cells and all(_at(cell, path) is None for cell in cells):
            raise InputError(
                f'No label of {source.labels or source.path} has the key "{source.label_key}". '
                f"Correct task.label_key. The likeliest keys are: {_likely_keys(cells, [])}."
            )
        _pick(annotations, path)
    while held := [one for one in annotations if _is_object(parsed(one.cell))]:
        objects = [_within(one.cell) for one in held]
        if name := _evident_key(objects, column):
            path.append(name)
            _pick(annotations, [name])
        elif _is_plain(objects):
            break
        else:
            raise InputError(
                f"{held[0].row.place} has an object as its label. Put the label alone in a column, or in a study set "
                f"task.label_key to the key that holds it, such as {_likely_keys(objects, path)}."
            )
    return annotations


def _columns(source: Source, split: str | None, ways_out: Mapping[str, str]) -> Columns:
    repeated = bool(source.multilabel) and len(source.label_columns) == 1
    columns = {
        "text": Column(source.text, ways_out["text"]),
        "label": Column(source.label, ways_out["label"], repeated=repeated),
    }
    if split in ("grouped", "given"):
        name = "group" if split == "grouped" else "split"
        asked = getattr(source, name)
        columns[name] = Column(asked or name, f"Set task.{name} in the study.", required=bool(asked))
    columns["annotator"] = Column("annotator", "", required=False, aliases=_ANNOTATOR + _TOOLS_ANNOTATOR)
    columns["status"] = Column("status", "", required=False)
    if not source.labels:
        columns["place"] = Column("place", "", required=False)  # `suggest` writes this one
    return columns if split else columns | {KEPT: Column("", "", required=False, pattern=_TELLING)}


def _is_blank(one: Annotation) -> bool:
    """A row with neither a text nor a label is spacing, and is not counted as left out."""
    written = {as_string(one.cell), one.row.values.get("label", "")}
    return not one.text and not one.unlabelled and not written.isdisjoint(("", "[]"))


def _part(one: Annotation) -> tuple[str, str]:
    row = one.row
    return row.file, row.values.get("split") or row.values.get(f"{KEPT}split") or PurePath(row.file).name


def _hide_test_labels(annotations: Sequence[Annotation]) -> None:
    """Where every label of a test part is -1, the labels were held back."""
    for (_, name), found in group_by(annotations, _part).items():
        if part_within(name) == TEST and all(one.labels == ("-1",) for one in found):
            for one in found:
                one.unlabelled = MINUS_ONE


def _settle_one_label(annotations: Sequence[Annotation]) -> None:
    """To reject the only label is to give the other class. Among several, it does not say which is right."""
    only = len({label for one in annotations for label in one.spellings}) == 1
    for one in annotations:
        if not one.labels:
            one.unlabelled = NO_LABEL
        elif len(one.labels) > 1:
            raise SeveralLabels.at(one.row.place, ", ".join(one.labels), "keep one")
        elif one.row.holds is False and only:
            one.labels = (f"not {one.labels[0]}",)
        elif one.row.holds is False:
            one.unlabelled = REJECTED


def read_sentences(
    sources: Sequence[Source],
    split: str | None = "random",
    ways_out: Mapping[str, str] = IN_A_STUDY,
    tally: Tally | None = None,
) -> Labelled:
    """Read the rows of the sources as annotations, and make one example of those of each text."""
    tally = tally or Tally()
    multilabel = max((source.multilabel for source in sources if source.multilabel is not None), default=None)
    table = []
    for source in sources:
        read = labels_apart if source.labels else labels_within
        table += annotations_of(read(source, _columns(source, split, ways_out), tally), source)
    left_out = Counter(one.unlabelled or NO_TEXT for one in table if not one.text and not _is_blank(one))
    class_of_number = next((one.row.classes for one in table if one.row.classes), ())

    table = read_cells([one for one in table if one.text], multilabel)
    if multilabel is None and any(len(source.label_columns) > 1 for source in sources):
        # To list the columns says as much as the key, unless they are annotators' or each row has one label.
        multilabel = any(len(one.labels) > 1 or one.says_none for one in usable(table)) or None
    _hide_test_labels(usable(table))
    if not multilabel:
        _settle_one_label(usable(table))
    table = [one for one in table if one.unlabelled] + one_for_each_text(usable(table), multilabel)

    examples = usable(table)
    for one, name in itertools.product(examples, ("group", "split")):
        if one.row.values.get(name) == "":
            raise InputError(f"{one.row.place} has no {name}. Fill it in, or delete the row.")
    texts = {one.text for one in examples}
    unlabelled = [one.text for one in table if one.text not in texts]
    left_out.update(one.unlabelled for one in table if one.unlabelled)
    labelled = Labelled(examples, bool(multilabel), unlabelled, left_out, class_of_number)
    labelled.warn()
    if not examples and left_out[TIED]:
        raise InputError(
            f"In {sources[0].labels or sources[0].path}, the answers about each text are read as votes, and no text "
            "has a majority. Give one column or row of labels, or set task.multilabel: true if all the answers hold."
        )
    if not examples:
        way_out = "Fill in some labels." if unlabelled else "Add rows with a text and a label."
        raise InputError(f"{sources[0].path} holds no labelled sentences. {way_out}")
    return labelled
