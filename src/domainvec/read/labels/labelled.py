"""Read labelled sentences, and leave out the rows that are no examples."""

import itertools
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import PurePath

from domainvec.errors import InputError
from domainvec.read.files.columns import KEPT, Column, Columns, as_string
from domainvec.read.files.walk import Tally
from domainvec.read.labels.annotations import (
    MINUS_ONE,
    NO_LABEL,
    NO_TEXT,
    REJECTED,
    TIED,
    Annotation,
    Labelled,
    SeveralLabels,
    group_by,
    usable,
)
from domainvec.read.labels.cells import ANNOTATORS, read_cells
from domainvec.read.labels.layouts import labels_within
from domainvec.read.labels.objects import annotations_of
from domainvec.read.labels.pairing import labels_apart
from domainvec.read.labels.parts import TEST, part_within
from domainvec.read.labels.votes import one_for_each_text
from domainvec.settings import Source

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
