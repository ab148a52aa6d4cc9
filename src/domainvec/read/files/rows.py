"""The readers of tables, by format, and the one way from their raw rows to the wanted cells."""

import json
import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from domainvec.errors import InputError
from domainvec.read.files.columns import TITLES, Cells, Columns, RawRow, Row, as_string, key, positions
from domainvec.read.files.delimited import delimited
from domainvec.read.files.file import File
from domainvec.read.files.mail import messages
from domainvec.read.files.records import arrow, json_records
from domainvec.read.files.tagged import BIO_TAG, tagged_sentences
from domainvec.read.files.workbooks import workbook

# What Hugging Face's data sets and doccano's versions call the two columns.
ALIASES = {"text": ("sentence", "data"), "label": ("labels",)}


def _string(place: str, field: str, value: Any) -> str:
    if isinstance(value, list | dict | bytes):
        if field == "text":
            raise InputError(f"{place} has a {type(value).__name__} as its text. Give one string or number.")
        value = json.dumps(value, ensure_ascii=False, default=str)
    text = as_string(value)
    return text if text.isascii() else re.sub("[\ud800-\udfff]", "\ufffd", text)  # JSON can spell half of an emoji


def _title(file: File, header: Cells, columns: Columns, found: dict[str, list[int]]) -> int | None:
    """Find the column to read before the text, unless the user chose the columns. A subject may be the label."""
    used = {at for field, held in found.items() if not field.startswith("keep") for at in held}
    at = next((at for at, name in enumerate(header) if key(name) in TITLES and at not in used), None)
    if at is None or "text" not in found or file.format == "mail" or not isinstance(text := columns["text"].names, str):
        return None
    if text == "text" and key(header[at]) != "subject":
        file.remark = (
            f'has a column "{header[at]}", which is read before the text. '
            "To leave it out, set text: [text] in a study, or --text text."
        )
        return at
    file.remark = f'has a column "{header[at]}", which is not read. To add it, give text both: [{header[at]}, {text}].'
    return None


def _row(file: File, raw: RawRow, columns: Columns, found: dict[str, list[int]], title: int | None) -> Row:
    place, header, cells = raw[:3]
    cells = [*cells, *[None] * (len(header) - len(cells))]
    values = {
        field: "\n".join(filter(None, (_string(place, field, cells[at]) for at in held)))
        for field, held in found.items()
    }
    heading = "" if title is None or isinstance(cells[title], list | dict) else _string(place, "title", cells[title])
    if heading and not values["text"].startswith(heading):
        values["text"] = f"{heading}\n{values['text']}".strip()
    label: Any = [cells[at] for at in found.get("label", ())]
    if len(label) < 2:
        label = label[0] if label and isinstance(label[0], list | dict) else None
    elif not columns["label"].repeated:
        label = {as_string(header[at]) or str(at + 1): cells[at] for at in found["label"]}
    return Row(place, values, label, raw.holds, raw.classes, file=file.name)


def _rows(reader: Callable[[File, Columns], Iterator[RawRow]], file: File, columns: Columns) -> Iterator[Row]:
    if reader in (json_records, arrow):
        unset = {field: columns[field] for field in ALIASES if field in columns and columns[field].names == field}
        columns = {**columns, **{field: column._replace(aliases=ALIASES[field]) for field, column in unset.items()}}
    header = None
    for raw in reader(file, columns):
        if not raw.header:
            yield Row(raw.place, dict.fromkeys(columns, ""), file=file.name)
            continue
        if raw.header != header:
            header = raw.header
            found = positions(raw.place, header, columns)
            title = _title(file, header, columns, found)
        yield _row(file, raw, columns, found, title)


def _bio(file: File, columns: Columns) -> Iterator[Row]:
    """A sentence is relevant if any of its tags is not O."""
    for sentence in tagged_sentences(file.lines()):
        values = {"text": " ".join(token.word for token in sentence)}
        if "label" in columns:
            tags = [(token.line, token.tag) for token in sentence if token.tag]
            for line, tag in tags:
                if not BIO_TAG.fullmatch(tag):
                    raise InputError(f'{file.name}, line {line} ends in "{tag}". Give a tag such as O or B-Entity.')
            values["label"] = "relevant" if any(tag.upper() != "O" for _, tag in tags) else "irrelevant"
        yield Row(f"{file.name}, line {sentence[0].line}", values, file=file.name)


TABLES: dict[str | None, Callable[[File, Columns], Iterator[Row]]] = {
    "csv": partial(_rows, delimited),
    "tsv": partial(_rows, delimited),
    "xlsx": partial(_rows, workbook),
    "jsonl": partial(_rows, json_records),
    "parquet": partial(_rows, arrow),
    "arrow": partial(_rows, arrow),
    "mail": partial(_rows, messages),
    "bio": _bio,
}


def rows(file: File, columns: Columns) -> Iterator[Row]:
    """A text file is taken for a table too, since spreadsheets and many data sets save theirs as .txt."""
    if file.format in TABLES:
        return TABLES[file.format](file, columns)
    is_json = file.opening(1000).lstrip().startswith(('{"', "[{", "[\n"))
    return TABLES["jsonl" if is_json else "csv"](file, columns)


def is_table(file: File) -> bool:
    """A text file is a table if its source sets a key that only a table has."""
    has_keys = bool(file.source.separator) or file.source.text_columns[-1].isdecimal()
    return file.format in TABLES or (file.format == "text" and has_keys)
