"""Pair texts with labels that have files of their own."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePath

from domainvec.data.files.columns import Column, Columns, Row, key
from domainvec.data.files.file import File
from domainvec.data.files.locate import paths
from domainvec.data.files.rows import TABLES, rows
from domainvec.data.files.walk import Reader, Tally, read_files
from domainvec.data.labels.layouts import Found, Held, each_line, walk, whole
from domainvec.errors import InputError
from domainvec.study import Source

ID = Column("id", "", required=False, aliases=("file", "filename", "file_name", "file name", "name", "path"))


def _label_files(source: Source, label: Column, tally: Tally) -> dict[str, list[Row]]:
    """`labels` is a path on disk, or else a pattern for members of the source."""
    where = (
        {"path": source.labels} if any(paths(str(source.labels))) else {"path": source.path, "members": source.labels}
    )
    columns = {"label": label, "id": ID}

    def read(file: File) -> Iterator[tuple[str, list[Row]]]:
        has_header = key(file.opening(1000).lstrip().partition("\n")[0]) == key(label.name)
        is_list = (
            not re.search("[,;\t{]", file.opening(1000)) if file.format in ("csv", "tsv") else file.format == "text"
        )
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
        if tally.read > before or "members" not in where:
            raise
        raise InputError(
            f'task.labels names "{source.labels}", which is no file of labels, on disk or in {source.path}. Correct it.'
        ) from None


def _with_label(text: Row, label: Row | None) -> Row:
    if label is None:
        return text._replace(unlabelled="are not in the file of labels") if text.values["text"] else text
    values = {**text.values, "label": label.values["label"]}
    return label._replace(place=text.place if values["label"] else label.place, values=values)


def _by_position(name: str, texts: list[Row], other: str, labels: list[Row]) -> list[Found]:
    """Line by line. Where the lengths differ, blank lines are spacing."""
    if len(texts) != len(labels):
        filled = [row for row in texts if row.values["text"]], [row for row in labels if row.values["label"]]
        ends = [max((at for at, row in enumerate(side, 1) if not row.is_blank), default=0) for side in (texts, labels)]
        texts, labels = (texts[: ends[0]], labels[: ends[1]]) if ends[0] == ends[1] else filled
    if len(texts) != len(labels):
        raise InputError(
            f"{name} has {len(texts):,} texts, but {other} has {len(labels):,} labels. Give one label for each text."
        )
    return [(name, _with_label(text, label)) for text, label in zip(texts, labels, strict=True)]


def _by_id(texts: Sequence[Found], labels: Sequence[Row]) -> list[Found]:
    known: dict[str, Row] = {}
    for row in labels:
        if known.setdefault(row.values["id"], row).values != row.values:
            raise InputError(f'{row.place} gives "{row.values["id"]}" a second label. Keep one row for each text.')
    found, used = [], set()
    for name, row in texts:
        path = PurePath(name)
        tails = ["/".join(path.parts[at:]) for at in range(len(path.parts))]
        names = [row.values["id"]] if "id" in row.values else [*tails, path.stem]
        match = next((name for name in names if name in known), None)
        used.add(match)
        found.append((name, _with_label(row, known.get(match or ""))))
    if lost := next((row for name, row in known.items() if name not in used), None):
        raise InputError(f'{lost.place} labels "{lost.values["id"]}", but there is no such text. Correct or delete it.')
    return found


def labels_apart(source: Source, columns: Columns, tally: Tally) -> list[Found]:
    labels = _label_files(source, columns["label"], tally)
    wanted = {field: column for field, column in columns.items() if field != "label"} | {"id": ID}
    files = walk(source, wanted, tally, leave_out={Path(name).absolute() for name in labels})
    filled = [row for found in labels.values() for row in found if any(row.values.values())]
    have_ids = all(row.values.get("id") for row in filled)
    tables = [item for file in files if not isinstance(file, Held) for item in file]
    held = [file for file in files if isinstance(file, Held)]
    if have_ids and len(held) > len(labels) and not tables:
        return _by_id([item for file in held for item in file.read(whole)], filled)
    if have_ids and tables and all("id" in row.values for _, row in tables):
        return _by_id(tables, filled)
    texts: dict[str, list[Row]] = {}
    for name, row in tables or [item for file in held for item in file.read(each_line)]:
        texts.setdefault(name, []).append(row)
    if len(texts) != len(labels):
        raise InputError(
            f"{source.path} has {len(texts):,} file(s) of texts, but task.labels names {len(labels):,}. They are "
            "paired in the order of their names, so set members and labels to as many of each."
        )
    pairs = zip(sorted(texts), sorted(labels), strict=True)
    return [item for name, other in pairs for item in _by_position(name, texts[name], other, labels[other])]
