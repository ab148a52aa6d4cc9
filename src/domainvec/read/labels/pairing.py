"""Pair texts with labels that have files of their own: by a key that both have, or else by line."""

import itertools
import logging
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path, PurePath
from typing import NamedTuple

from domainvec.errors import InputError
from domainvec.read.files.columns import KEPT, Column, Columns, Row, key
from domainvec.read.files.file import File
from domainvec.read.files.locate import paths
from domainvec.read.files.rows import TABLES, rows
from domainvec.read.files.walk import Reader, Tally, read_files
from domainvec.read.labels.annotations import group_by
from domainvec.read.labels.layouts import LooseFile, each_line, walk, whole
from domainvec.settings import Source

log = logging.getLogger(__name__)

ID = Column("id", "", required=False, aliases=("file", "filename", "file_name", "file name", "name", "path"))
_KEY_NAME = re.compile(r"(.*[ _.-])?(uu|gu)?id|(.*[ _.-])?key")
# Columns with these names may be keys. pandas and R write their index under none.
_MAYBE_KEY = r".*(id|key|no|nr|number|ref|index|idx)|row|line|unnamed: 0|"
_WAY_OUT = "Set task.id to a column that names each text, under the same name in both files."

Files = Mapping[str, list[Row]]  # the rows of each file


class Link(NamedTuple):
    """A field of the texts and one of the labels that hold the same values."""

    own: str
    other: str
    name: str  # the name of the labels' column
    is_certain: bool  # whether both files call it so, or the study names it
    is_key: bool = False  # whether it surely names the texts, so that its values must be equal


def _id_column(source: Source) -> Column:
    return Column(source.id, "", required=False) if source.id else ID


def _label_files(source: Source, label: Column, tally: Tally) -> Files:
    """`labels` is a path on disk, or else a pattern for members of the source."""
    on_disk = any(paths(str(source.labels)))
    where = {"path": source.labels} if on_disk else {"path": source.path, "members": source.labels}

    any_other = Column("", "", required=False, pattern=re.compile(".*"))  # any column may be the key
    columns = {"label": label, "id": _id_column(source), KEPT: any_other}

    def read(file: File) -> Iterator[tuple[str, list[Row]]]:
        start = file.opening(1000)
        first = start.lstrip().partition("\n")[0]
        has_header = not first.startswith("{") and key(label.name) in map(key, re.split('[,;\t"]', first))
        is_list = file.format == "text" or (file.format in ("csv", "tsv") and not re.search("[,;\t{]", start))
        if is_list and not has_header and not label.number:
            yield file.name, [row._replace(values={"label": row.values["text"]}) for row in each_line(file)]
        else:
            yield file.name, list(rows(file, columns))

    def choose(file: File) -> Reader[tuple[str, list[Row]]] | None:
        return read if file.format in ("text", *TABLES) and file.name != source.path else None

    labels = Source.model_validate({**where, "encoding": source.encoding, "header": source.header})
    before = tally.read
    try:
        return dict(read_files(labels, choose, "labels", tally))
    except InputError:
        if tally.read > before or on_disk:
            raise
        raise InputError(
            f'task.labels names "{source.labels}", which is no file of labels, on disk or in {source.path}. Correct it.'
        ) from None


def _text_columns(source: Source, columns: Columns, labels: Sequence[Row]) -> Columns:
    """Add the columns that may be the key to the task's own. Others stay unread, since they may hold images."""
    patterns = [re.escape(field.removeprefix(KEPT)) for field in _filled(labels)]
    patterns += [_MAYBE_KEY, *ID.aliases, *(column.pattern.pattern for column in columns.values() if column.pattern)]
    kept = Column("", "", required=False, pattern=re.compile("|".join(patterns)))
    wanted = {field: column for field, column in columns.items() if field not in ("label", KEPT)}
    return wanted | {"id": _id_column(source), KEPT: kept}


def _value(row: Row, field: str) -> str:
    """pandas writes 17 as 17.0 in a column that has a gap."""
    return re.sub(r"^(\d+)\.0+$", r"\1", row.values.get(field, ""))


def _filled(found: Sequence[Row]) -> dict[str, list[str]]:
    """Gather the values of each field that may be a key."""
    fields = dict.fromkeys(field for row in found for field, value in row.values.items() if value and field != "label")
    return {field: [value for row in found if (value := _value(row, field))] for field in fields}


def _overlap(own: Sequence[str], other: Sequence[str]) -> bool:
    known = set(own)
    return sum(value in known for value in other) > min(len(own), len(other)) / 2


def _respelled(own: Sequence[str], other: Sequence[str]) -> bool:
    """Whether the same keys are written in two ways, as T-1020 is in t-1020, 1,020 and 1.02E+03."""

    def core(value: str) -> str:
        return re.sub(r"E\+\d+$|\D", "", value, flags=re.IGNORECASE).strip("0") or value.casefold()

    return _is_unique(own) and _is_unique(other) and _overlap(list(map(core, own)), list(map(core, other)))


def _is_unique(values: Sequence[str]) -> bool:
    """A few values may repeat, since a batch may have run a few texts twice."""
    return len(set(values)) > 0.9 * len(values)


def _links(source: Source, columns: Columns, texts: Sequence[Row], labels: Sequence[Row]) -> list[Link]:
    """Find the columns that evidently name the same things, the surest first."""

    def name(field: str) -> str:
        return key(columns[field].name) if field in columns and field != KEPT else field.removeprefix(KEPT)

    owns = _filled(texts)
    others = _filled(labels)
    if source.id and "id" in owns and "id" in others:
        return [Link("id", "id", source.id, is_certain=True, is_key=True)]
    found, disjoint = [], []
    for own, other in itertools.product(owns, others):
        is_same = name(own) == name(other) not in ("", "unnamed: 0", "index")  # each file may have counted anew
        is_named = bool(source.id) and "id" in (own, other)
        link = Link(own, other, name(other), is_same or is_named, bool(_KEY_NAME.fullmatch(name(other))))
        may_be_key = is_same or (_is_unique(others[other]) and (is_named or _is_unique(owns[own])))
        if may_be_key and _overlap(owns[own], others[other]):
            found.append(link)
        elif is_same and (link.is_key or (own != "text" and _respelled(owns[own], others[other]))):
            disjoint.append(link._replace(is_key=True))
    found.sort(key=lambda link: (not link.is_certain, link.other != "id", -len(set(others[link.other]))))
    return found if any(link.is_certain for link in found) else disjoint[:1] or found


def _with_label(text: Row, label: Row | None, columns: Columns) -> Row:
    pattern = columns[KEPT].pattern if KEPT in columns else None
    values = {
        field: value
        for field, value in text.values.items()
        if not field.startswith(KEPT) or (pattern and pattern.fullmatch(field.removeprefix(KEPT)))
    }
    if label is None:
        return text._replace(unlabelled="are not in the file of labels") if values["text"] else text
    values["label"] = label.values["label"]
    return label._replace(place=f"{label.place} (with {text.place})", values=values, file=text.file)


def _without_blank_end(found: list[Row]) -> list[Row]:
    return found[: max((at for at, row in enumerate(found, 1) if not row.is_blank), default=0)]


def _by_line(source: Source, text_files: Files, label_files: Files) -> list[tuple[Row, Row]]:
    """Where the lengths differ, blank lines are spacing: those at the end, or else all."""
    if len(text_files) != len(label_files):
        raise InputError(
            f"{source.path} has {len(text_files):,} file(s) of texts, but task.labels names {len(label_files):,}. They "
            "are paired in the order of their names, so set members and labels to as many of each."
        )
    pairs: list[tuple[Row, Row]] = []
    for name, other in zip(sorted(text_files), sorted(label_files), strict=True):
        texts = text_files[name]
        labels = label_files[other]
        if len(texts) != len(labels):
            texts = _without_blank_end(texts)
            labels = _without_blank_end(labels)
        if len(texts) != len(labels):
            texts = [row for row in texts if not row.is_blank]
            labels = [row for row in labels if not row.is_blank]
        if len(texts) != len(labels):
            raise InputError(
                f"{name} has {len(texts):,} texts, but {other} has {len(labels):,} labels. "
                "Give one label for each text, or give both files a column id."
            )
        pairs += zip(texts, labels, strict=True)
    return pairs


def _lines_agree(pairs: Sequence[tuple[Row, Row]], link: Link) -> bool:
    """A copy of a text may have been shortened, so only a key must be the same. No value may be another row's."""
    values = [(_value(text, link.own), _value(label, link.other)) for text, label in pairs]
    differing = {other for own, other in values if other and other != own}
    return not differing if link.is_key else differing.isdisjoint(own for own, _ in values)


def _by_key(
    texts: Sequence[Row], keys: Sequence[Sequence[str]], labels: Sequence[Row], links: Sequence[Link]
) -> list[tuple[Row, Row | None]]:
    """`keys` has, for each text, the keys that the labels may know it by."""
    column = " and ".join(link.name for link in links)
    known: dict[str, Row] = {}
    for row in labels:
        own = _joined(row, [link.other for link in links])
        if not own and row.values["label"]:
            raise InputError(f"{row.place} has no {column}, so its text is unknown. Fill it in, or delete the row.")
        if own and known.setdefault(own, row).values["label"] != row.values["label"]:
            raise InputError(
                f'{row.place} gives the {column} "{own[:80]}" a second label. Keep one row for each text, '
                "or set task.id to a column that tells the texts apart."
            )
    matches = [next((own for own in found if own in known), "") for found in keys]
    used = set(matches)
    if lost := next((own for own in known if own not in used), None):
        raise InputError(
            f'{known[lost].place} labels the {column} "{lost[:80]}", but there is no such text. Write it as the '
            "texts do, or delete it. If another column pairs the files, name that in task.id."
        )
    return [(text, known.get(match)) for text, match in zip(texts, matches, strict=True)]


def _joined(row: Row, fields: Sequence[str]) -> str:
    values = [_value(row, field) for field in fields]
    return ", ".join(values) if any(values) else ""


def _paired(source: Source, columns: Columns, texts: list[Row], label_files: Files) -> Sequence[tuple[Row, Row | None]]:
    text_files = group_by(texts, lambda row: row.file)
    labels = [row for found in label_files.values() for row in found]
    links = _links(source, {**columns, "id": _id_column(source)}, texts, labels)
    if source.id and _filled(labels) and not any(link.is_certain for link in links):
        lacking = labels if "id" not in _filled(labels) else texts
        raise InputError(f'{lacking[0].file} has no column "{source.id}". {_WAY_OUT} Or remove id.')
    if not links:
        return _by_line(source, text_files, label_files)
    try:
        pairs = _by_line(source, text_files, label_files)
        if all(_lines_agree(pairs, link) for link in links):
            return pairs
    except InputError:  # a key needs no label for each text
        pass
    if not links[0].is_certain:
        column = f'The column "{links[0].name}"' if links[0].name else "The unnamed column"
        raise InputError(f"{column} of {labels[0].file} seems to name the texts, but not line by line. {_WAY_OUT}")
    # Where no column tells the texts apart, several may, as a document and a sentence's number do.
    is_enough = _is_unique(_filled(labels)[links[0].other])
    links = links[:1] if is_enough else [link for link in links if link.is_certain]
    log.info(f"The labels are paired with the texts by {' and '.join(link.name for link in links)}.")
    return _by_key(texts, [[_joined(row, [link.own for link in links])] for row in texts], labels, links)


def _known_as(document: Row) -> list[str]:
    """The labels may name a file by the end of its path, or without its suffix."""
    path = PurePath(document.file)
    return [*("/".join(path.parts[at:]) for at in range(len(path.parts))), path.stem]


def labels_apart(source: Source, columns: Columns, tally: Tally) -> list[Row]:
    """Give each text its label. A text is a row of a table, a whole file that the labels name, or else a line."""
    label_files = _label_files(source, columns["label"], tally)
    labels = [row for found in label_files.values() for row in found if row.values["label"] or row.values.get("id")]
    leave_out = {Path(name).absolute() for name in label_files}
    walked = walk(source, _text_columns(source, columns, labels), tally, leave_out)
    texts = [item for item in walked if isinstance(item, Row)]
    loose = [item for item in walked if isinstance(item, LooseFile)]
    if len(loose) > len(label_files) and not texts and any(row.values.get("id") for row in labels):
        texts = [row for file in loose for row in file.read(whole)]
        link = Link("", "id", source.id or "file", is_certain=True)
        return [_with_label(*pair, {}) for pair in _by_key(texts, list(map(_known_as, texts)), labels, [link])]
    texts = texts or [row for file in loose for row in file.read(each_line)]
    return [_with_label(*pair, columns) for pair in _paired(source, columns, texts, label_files)]
