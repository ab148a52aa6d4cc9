"""Find the wanted columns of a table: by the names in its header, by number, or by what they hold."""

import itertools
import logging
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from domainvec.errors import InputError

log = logging.getLogger(__name__)

HEADER_WITHIN = 30  # rows; a title or notes may stand above the header
SAMPLE = 1000  # rows, from which a table without a header is told
NO_HEADER = "If that row is data, set header: false."
KEPT = "keep:"  # starts the field of a column that was found by a pattern, and so may hold anything


class Column(NamedTuple):
    name: str  # or its number, from 1
    setting: str  # what to tell a user whose column has another name
    required: bool = True
    aliases: tuple[str, ...] = ()
    pattern: re.Pattern[str] | None = None  # stands for all other columns with such a name

    @property
    def number(self) -> int | None:
        return int(self.name) if self.name.isdecimal() and int(self.name) else None


class Row(NamedTuple):
    place: str  # "labelled.csv, line 7"
    values: dict[str, str]
    listed: list[str] | None = None  # the labels, where the file has a list of them
    rejected: bool = False  # the row says that its label does not hold
    unlabelled: str | None = None  # why the row is no example

    @property
    def is_blank(self) -> bool:
        return not any(value for field, value in self.values.items() if not field.startswith(KEPT))


Columns = Mapping[str, Column]
Cells = Sequence[Any]


def as_string(value: Any) -> str:
    if value is None or type(value).__name__ == "NAType" or value != value:  # pandas marks a gap with NA or NaN
        return ""
    return str(value).lower() if isinstance(value, bool) else str(value).strip()


def key(name: Any) -> str:
    return " ".join(as_string(name).casefold().split())


def matches(header: Iterable[Any], columns: Columns) -> int:
    return len({key(name) for name in header} & {key(c.name) for c in columns.values() if c.required and not c.number})


def reach(row: Cells) -> int:
    return max((at for at, cell in enumerate(row, 1) if as_string(cell)), default=0)


def positions(place: str, header: Cells, columns: Columns, named: bool = True) -> dict[str, int]:
    """A name in the header comes before a number, since pandas names columns 0, 1 and 2."""
    keys, places = [key(name) for name in header] if named else [], {}
    for field, column in columns.items():
        if column.pattern:
            continue
        name = next((name for name in (key(column.name), *column.aliases) if name in keys), None)
        if name is not None and keys.count(name) > 1:
            raise InputError(f'{place} has {keys.count(name)} columns named "{column.name}". Rename all but one.')
        if name is not None:
            places[field] = keys.index(name)
        elif column.number and column.number <= len(header):
            places[field] = column.number - 1
        elif column.number:
            raise InputError(f"{place} has {len(header)} column(s), so no column {column.number}. {column.setting}")
        elif column.required:
            names = ", ".join(as_string(name)[:40] for name in header[:20] if as_string(name)) or "none"
            raise InputError(f'{place} has no column "{column.name}" (it has: {names}). {column.setting}')
    for pattern in (column.pattern for column in columns.values() if column.pattern):
        for at, name in enumerate(keys):
            if pattern.fullmatch(name) and at not in places.values():
                places.setdefault(KEPT + name, at)
    return places


def _column(rows: Sequence[Cells], at: int) -> list[str]:
    return [key(row[at]) if at < len(row) else "" for row in rows]


def _is_prose(cells: Sequence[str]) -> bool:
    return sum(cell.count(" ") >= 2 for cell in cells) >= len(cells) / 2


def _is_labels(cells: Sequence[str]) -> bool:
    few = len(set(cells)) <= max(len(cells) / 4, 2) < len(cells)
    return few and sum(map(bool, cells)) > len(cells) / 2 and max(map(len, cells)) <= 80 and not _is_prose(cells)


def _shown(row: Cells) -> str:
    return " | ".join(as_string(cell)[:40] for cell in row[:10] if as_string(cell))


def _is_number(cell: str) -> bool:
    return cell.lstrip("+-").replace(".", "", 1).isdecimal()


def is_data(rows: Sequence[Cells]) -> bool:
    """Whether the first row is like those below it, and so is no header."""
    below = [row for row in rows[1:] if row != rows[0]]
    found = [(cell, _column(below, at)) for at, cell in enumerate(map(key, rows[0]))] if below else []
    if any(cell.isidentifier() and _is_prose(cells) for cell, cells in found):  # as in "message,spam"
        return False
    for cell, cells in found:
        if cell and (cell in cells or (cell.count(" ") >= 4 and _is_prose(cells))):
            return True
        if _is_number(cell) and all(map(_is_number, cells)) and not all(map(_is_number, map(key, rows[0]))):
            return True
    return False


def evident(rows: Sequence[Cells], columns: Columns) -> dict[str, int]:
    """The only column of prose and the only one of a few repeated values, for the fields that the user left unset."""
    taken = {column.number - 1 for column in columns.values() if column.number}
    free = {at: _column(rows, at) for at in range(max(map(reach, rows))) if at not in taken}
    found = {}
    for field, fits in (("text", _is_prose), ("label", _is_labels)):
        if field in columns and columns[field].name == field:
            fitting = [at for at, cells in free.items() if len(free) == 1 or fits(cells)]
            found.update({field: fitting[0]} if len(fitting) == 1 else {})
    return found if len(set(found.values())) == len(found) else {}


def without_title(rows: Sequence[Cells]) -> int:
    """Where the table starts: a title or note above it has one cell, or fewer than half as many."""
    usual = Counter(map(reach, rows)).most_common(1)[0][0]
    return next((at for at, row in enumerate(rows[:HEADER_WITHIN]) if reach(row) > usual / 2), 0)


def _named_header(rows: Sequence[Cells], columns: Columns) -> int | None:
    """The row with most of the wanted names. A row of data that holds one of them is not it."""
    top = rows[:HEADER_WITHIN]
    best = max(range(len(top)), key=lambda at: (matches(top[at], columns), reach(top[at])))
    found = matches(top[best], columns)
    under_a_full_row = any(reach(row) >= reach(top[best]) > 1 for row in top[:best])
    return best if found > 1 or (found and not (under_a_full_row and is_data(rows[best:]))) else None


def _unnamed(name: str, rows: Sequence[Cells], columns: Columns, header: bool | None) -> dict[str, int]:
    """The columns of a table that has no header row."""
    guessed = evident(rows, columns) if header is False or "label" in columns else {}
    numbered = {field: column for field, column in columns.items() if column.number}
    found = {**guessed, **positions(name, max(rows, key=len), numbered, named=False)}
    if missing := [field for field, column in columns.items() if column.required and field not in found]:
        raise InputError(
            f'{name} has no header row, so no column "{columns[missing[0]].name}" (it starts: {_shown(rows[0])}). '
            f"Add one, or set header: false and give {' and '.join(missing)} as column numbers, counted from 1."
        )
    if guessed and header is None:
        read = " and ".join(f"the {field} from column {at + 1}" for field, at in found.items())
        log.warning(f"{name} has no header row, so it gives {read}.")
    return found


def _layout(
    name: str, rows: Sequence[Cells], columns: Columns, header: bool | None
) -> tuple[int, bool, dict[str, int]]:
    """The table's first row, whether that is a header, and the position of each column."""
    start = None if header is False else _named_header(rows, columns)
    if start is None:
        start = without_title(rows)
        if header is False or (header is None and is_data(rows[start:])):
            return start, False, _unnamed(name, rows[start:], columns, header)
        if header is None and "label" in columns:
            columns = {field: c._replace(setting=f"{c.setting} {NO_HEADER}") for field, c in columns.items()}
    found = positions(name, rows[start], columns)
    if header is None and all(column.number for column in columns.values() if column.required):
        log.warning(f'{name}: the row "{_shown(rows[start])}" is taken for a header. {NO_HEADER}')
    return start, True, found


def table(
    name: str, rows: Iterator[tuple[str, Cells]], columns: Columns, header: bool | None, split: bool = True
) -> Iterator[Row]:
    """Each row below the header, blank ones too. `split` says that a separator made the cells."""
    top: list[tuple[str, Cells]] = []
    filled: list[int] = []
    for place, row in rows:
        if reach(row):
            filled.append(len(top))
        top.append((place, row))
        if len(filled) == SAMPLE:
            break
    if not filled:
        return
    sample = [top[at][1] for at in filled]
    start, has_header, found = _layout(name, sample, columns, header)
    names = [key(cell) for cell in sample[start][: reach(sample[start])]] if has_header else None
    width = len(sample[start]) if has_header else Counter(map(len, sample[start:])).most_common(1)[0][0]
    for place, row in itertools.chain(top[filled[start] + has_header :], rows):
        if split and any(map(as_string, row[width:])):
            raise InputError(
                f"{name}, {place} has {len(row)} cells, but {'the header has' if has_header else 'most have'} {width}. "
                "Put quotes around text that holds the separator."
            )
        if not names or list(map(key, row[: reach(row)])) != names:  # files that were joined repeat the header
            yield Row(
                f"{name}, {place}", {field: as_string(row[at]) if at < len(row) else "" for field, at in found.items()}
            )
