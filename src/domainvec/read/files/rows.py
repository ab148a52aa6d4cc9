"""Read tables and workbooks as rows."""

import itertools
import json
import logging
import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

from domainvec.errors import InputError
from domainvec.read.files.columns import (
    HEADER_WITHIN,
    TITLES,
    Cells,
    Columns,
    RawRow,
    Row,
    as_string,
    each,
    key,
    matches,
    positions,
    reach,
    table,
)
from domainvec.read.files.delimited import delimited
from domainvec.read.files.file import BIO_TAG, File, tagged_sentences
from domainvec.read.files.mail import messages
from domainvec.read.files.records import arrow, json_records

log = logging.getLogger(__name__)

# What Hugging Face's data sets and doccano's versions call the two columns.
ALIASES = {"text": ("sentence", "data"), "label": ("labels",)}


def _cell(value: Any) -> Any:
    """A sheet has no whole numbers, so the id 7 comes as 7.0."""
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return value.replace("\r\n", "\n") if isinstance(value, str) else value


class Sheet(NamedTuple):
    title: str
    visible: bool
    rows: list[list[Any]]


def _sheets(file: File) -> Iterator[Sheet]:
    import python_calamine as calamine

    if file.markup:
        raise InputError(f"{file.name} is {file.markup}, and not a workbook. Open it, and save it as xlsx or CSV.")
    with file.seekable() as stream:
        try:
            book = calamine.CalamineWorkbook.from_filelike(stream)
            for sheet in book.sheets_metadata:
                if sheet.typ == calamine.SheetTypeEnum.WorkSheet:
                    rows = book.get_sheet_by_name(sheet.name).to_python(skip_empty_area=False)
                    yield Sheet(sheet.name, sheet.visible == calamine.SheetVisibleEnum.Visible, rows)
        except calamine.CalamineError as error:
            raise InputError(
                f"{file.name} is truncated or damaged, has a password, or is not a workbook ({error}). "
                "Save it again as xlsx or CSV."
            ) from None


def workbook(file: File, columns: Columns) -> Iterator[RawRow]:
    """Read the visible sheets whose headers have most of the wanted names."""

    def fit(sheet: Sheet) -> int:
        return max(matches(row, columns) for row in itertools.islice(filter(reach, sheet.rows), HEADER_WITHIN))

    sheets = [sheet for sheet in _sheets(file) if any(map(reach, sheet.rows))]
    best = max((fit(sheet) for sheet in sheets if sheet.visible), default=0)
    for sheet in sheets:
        name = f'{file.name}, sheet "{sheet.title}"'
        if sheet.visible and fit(sheet) == best:
            placed = ((f"row {number}", [*map(_cell, row)]) for number, row in enumerate(sheet.rows, 1))
            yield from table(name, placed, columns, file.source.header, split=False)
        else:
            wanted = " and ".join(f'"{column.name}"' for column in each(columns) if column.required)
            reason = f"has no header with {wanted}" if sheet.visible else "is hidden"
            log.warning(f"{name} {reason}, so its {sum(reach(row) > 0 for row in sheet.rows):,} row(s) are left out.")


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
