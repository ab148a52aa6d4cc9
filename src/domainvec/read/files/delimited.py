"""Tables in text files: CSV and TSV, lines with any other separator, and fastText's `__label__` lines."""

import csv
import io
import itertools
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from domainvec.errors import InputError
from domainvec.read.files.columns import (
    HEADER_WITHIN,
    SAMPLE,
    Columns,
    RawRow,
    each,
    evident,
    is_data,
    matches,
    reach,
    table,
    without_title,
)
from domainvec.read.files.file import MAX_DOCUMENT_BYTES, File

QUOTED = ",;\t|"  # the separators of spreadsheets, which put quotes around a cell that holds one
UNQUOTED = ("\t", "@", "::", "|", ";", ",", " ")  # one of these may stand between a label and its text
PEEK = 1 << 20
_FASTTEXT = re.compile(r"__label__((?:(?!__label__)\S)+)", re.IGNORECASE)


class Unquoted(NamedTuple):
    """Lines without quotes, so every separator too many belongs to the text."""

    separator: str
    width: int
    text: int

    def cells(self, line: str) -> list[str]:
        cells = line.split() if self.separator == " " else line.rstrip(" \n").split(self.separator)
        stop = self.text + 1 + max(len(cells) - self.width, 0)
        return [*cells[: self.text], self.separator.join(cells[self.text : stop]), *cells[stop:]]


def _cells(lines: Sequence[str], separator: str) -> list[list[str]]:
    """Each line is split by itself, which is enough to judge a separator."""
    return [next(csv.reader([line], delimiter=separator, skipinitialspace=True)) for line in lines]


def _evenness(rows: Sequence[Sequence[str]]) -> float:
    """The share of rows that have the usual number of cells, if that is more than one."""
    width, count = Counter(map(len, rows)).most_common(1)[0]
    return count / len(rows) if width > 1 else 0


def _with_separator(separator: str, lines: Sequence[str], columns: Columns) -> Unquoted:
    rows = [Unquoted(separator, PEEK, 0).cells(line) for line in lines]  # so wide that no cells are joined
    header = max(rows[:HEADER_WITHIN], key=lambda row: matches(row, columns))
    text = columns.get("text") or columns["label"]
    if text.name.casefold() in (names := [cell.strip().casefold() for cell in header]):
        return Unquoted(separator, len(names), names.index(text.name.casefold()))
    least = max(2, *(column.number or 0 for column in each(columns)))
    width = least if separator == " " else max(least, Counter(map(len, rows)).most_common(1)[0][0])
    if text.number:
        return Unquoted(separator, width, text.number - 1)
    label_is_last = "label" in columns and columns["label"].number == width
    return Unquoted(separator, width, 0 if label_is_last else width - 1)


def _label_beside_text(lines: Sequence[str], columns: Columns) -> Unquoted | None:
    """Look for a label before the first separator of each line, or after the last."""
    for separator, text in itertools.product(UNQUOTED, (1, 0)):
        layout = Unquoted(separator, 2, text)
        rows = [layout.cells(line) for line in lines]
        rows = rows[without_title(rows) :]
        if any(len(row) != 2 for row in rows):
            continue
        # Any sentence has a first and a last word, so after a space only a number is evidently a label.
        numbers = sum(bool(re.fullmatch(r"[+-]?\d+(\.0)?", row[1 - text])) for row in rows)
        if separator == " " and numbers < 0.9 * len(rows):
            continue
        found = {field: column.number - 1 for field, column in columns.items() if column.number}
        found |= evident(rows, columns)
        if (found.get("text"), found.get("label")) == (text, 1 - text):
            return layout
    return None


def _separator(file: File, lines: Sequence[str], columns: Columns) -> str | Unquoted:
    if separator := file.source.separator:
        return separator if separator in tuple(QUOTED) else _with_separator(separator, lines, columns)
    separators = QUOTED if file.format == "csv" else "\t,;|"
    top = {separator: _cells(lines[:HEADER_WITHIN], separator) for separator in separators}
    named = max(separators, key=lambda s: max((matches(row, columns), reach(row)) for row in top[s]))
    if file.source.header is not False and any(matches(row, columns) for row in top[named]):
        return named
    split = {separator: _cells(lines, separator) for separator in separators}
    even = max(separators, key=lambda separator: _evenness(split[separator]))
    rows = split[even][without_title(split[even]) :]
    wants_both = {"text", "label"} <= set(columns)
    if wants_both and _evenness(rows) < 1 and (layout := _label_beside_text(lines, columns)):
        quoted = layout.separator in tuple(QUOTED) and any(layout.cells(line)[layout.text][:1] == '"' for line in lines)
        return layout.separator if quoted and layout.separator != "\t" else layout
    if _evenness(rows) >= 0.5:
        return even
    if wants_both and (file.format == "text" or is_data(rows)):
        raise InputError(
            f"{file.name} has no header row, and no evident label on its lines. If each has a label and a text, say "
            'how, as in: header: false, separator: " ", label: 1, text: 2. If the labels have a file of their own, '
            "name it in labels."
        )
    return separators[0] if file.source.header is False else named


def _quotes_are_text(lines: Sequence[str], whole: bool) -> bool:
    """Spreadsheets quote the cells of a TSV file. Most programs do not, and then a quote is text."""
    try:
        rows = list(csv.reader(io.StringIO("\n".join(lines)), delimiter="\t", strict=True))
    except csv.Error as error:
        return whole or "end of data" not in str(error)
    # A quotation over several sentences would swallow lines that are whole rows.
    even = len({line.count("\t") for line in lines[: None if whole else -1]} - {0}) == 1
    return even and any("\t" in cell and "\n" in cell for row in rows for cell in row)


def _quoted(file: File, dialect: dict[str, Any]) -> Iterator[tuple[str, list[str]]]:
    reader = csv.reader((line.rstrip(" \n") + "\n" for _, line in file.lines()), **dialect)
    line = 1
    try:
        for row in reader:
            yield f"line {line}", row
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f'{file.name}, line {line} has a stray or unclosed quote ({error}). Write a quote in text as "".'
        ) from None


def _fasttext(file: File, columns: Columns) -> Iterator[RawRow]:
    header = tuple(columns[field].name if field in columns else field for field in ("text", "label"))
    for number, line in file.lines():
        # The data sets of fastText's paper have a comma after the label.
        text = re.sub(r"^,\s", "", _FASTTEXT.sub("", line).strip())
        labels = [label.rstrip(",;|") for label in _FASTTEXT.findall(line)]
        yield RawRow(f"{file.name}, line {number}", header, (text, labels))


def is_fasttext(file: File) -> bool:
    lines = [line for line in file.opening(100_000).splitlines() if line.strip()]
    return sum(bool(_FASTTEXT.search(line)) for line in lines) > len(lines) / 2


def delimited(file: File, columns: Columns) -> Iterator[RawRow]:
    csv.field_size_limit(MAX_DOCUMENT_BYTES)
    lines = [line for line in file.opening(PEEK).split("\n") if line.strip()] or [""]
    whole = len(file.head) < PEEK
    uncut = lines if whole or len(lines) == 1 else lines[:-1]
    has_header = matches(re.split(r'[,;\t|"]', lines[0]), columns) > 0
    if not (has_header or file.source.separator) and is_fasttext(file):
        return _fasttext(file, columns)
    separator = _separator(file, uncut[:SAMPLE], columns)
    if isinstance(separator, Unquoted):
        rows: Iterator[tuple[str, list[str]]] = ((f"line {n}", separator.cells(line)) for n, line in file.lines())
    elif separator == "\t" and _quotes_are_text(lines, whole):
        rows = _quoted(file, {"delimiter": "\t", "quoting": csv.QUOTE_NONE})
    else:
        rows = _quoted(file, {"delimiter": separator, "skipinitialspace": True, "strict": True})
    rows = ((place, row) for place, row in rows if row != ["```"])  # the end of a table that was copied from a chat
    return table(file.name, rows, columns, file.source.header)
