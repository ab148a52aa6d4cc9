"""Find the wanted columns of a table: by the names in its header, by number, or by what they hold."""

import itertools
import logging
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from domainvec.errors import InputError
from domainvec.read.spreadsheets import BOM

log = logging.getLogger(__name__)

HEADER_WITHIN = 30  # rows; a title or notes may stand above the header
SAMPLE = 1000  # rows, from which a table without a header is told
NO_HEADER = "If that row is data, set header: false."
TITLES = ("title", "headline", "subject")
KEPT = "keep:"  # starts the field of a column that was found by a pattern
# What Qualtrics and SurveyMonkey write in the further rows of their headers.
_SURVEY = re.compile(r"\{.importid.:.*|response id|open-ended response")


class Column(NamedTuple):
    names: str | Sequence[str]  # or numbers, from 1
    setting: str  # what to tell a user whose column has another name
    required: bool = True
    aliases: tuple[str, ...] = ()
    pattern: re.Pattern[str] | None = None  # stands for all other columns with such a name
    repeated: bool = False  # whether several columns may have its name

    @property
    def each(self) -> list["Column"]:
        return [self] if isinstance(self.names, str) else [self._replace(names=name) for name in self.names]

    @property
    def name(self) -> str:
        """The last of several names counts, since a body follows its title."""
        return self.names if isinstance(self.names, str) else self.names[-1]

    @property
    def number(self) -> int | None:
        return int(self.name) if self.name.isdecimal() and int(self.name) else None


Columns = Mapping[str, Column]
Cells = Sequence[Any]


class RawRow(NamedTuple):
    """All the cells of a row, as the reader of its format gives them."""

    place: str  # "labelled.csv, line 7"
    header: tuple[Any, ...]
    cells: Cells
    holds: bool | None = None  # the answer, where the row asks whether its label holds
    classes: Sequence[str] | None = None  # the names of the classes, if the file says that its labels number them


class Row(NamedTuple):
    """The wanted cells of a row, as text."""

    place: str
    values: dict[str, str]
    label: list[Any] | dict[str, Any] | None = None  # the label as the file has it, if that is more than one value
    holds: bool | None = None
    classes: Sequence[str] | None = None
    unlabelled: str | None = None  # why the row is no example
    file: str = ""

    @property
    def is_blank(self) -> bool:
        return not (self.values.get("text") or self.values.get("label"))


def as_string(value: Any) -> str:
    if value is None or type(value).__name__ == "NAType" or value != value:  # pandas marks a gap with NA or NaN
        return ""
    return str(value).lower() if isinstance(value, bool) else str(value).strip()


def key(name: Any) -> str:
    return " ".join(as_string(name).casefold().removeprefix(BOM).split())


def each(columns: Columns) -> list[Column]:
    return [one for column in columns.values() for one in column.each]


def matches(header: Iterable[Any], columns: Columns) -> int:
    """How many of the wanted names a row has."""
    wanted = {key(column.name) for column in each(columns) if column.required and not column.number}
    return len(wanted.intersection(map(key, header)))


def reach(row: Cells) -> int:
    """The number of a row's last filled cell, counted from 1."""
    return max((at for at, cell in enumerate(row, 1) if as_string(cell)), default=0)


def _positions(place: str, header: Cells, column: Column) -> list[int]:
    """A name in the header comes before a number, since pandas names columns 0, 1 and 2."""
    keys = [key(name) for name in header]
    if (name := next((name for name in (key(column.name), *column.aliases) if name in keys), None)) is not None:
        if column.repeated:  # pandas numbers such columns
            return [at for at, other in enumerate(keys) if re.fullmatch(rf"{re.escape(name)}(\.\d+)?", other)]
        if column.required and keys.count(name) > 1:
            raise InputError(
                f'{place} has {keys.count(name)} columns named "{column.name}". Rename all but one, '
                "or set task.multilabel: true if each holds a label."
            )
        return [keys.index(name)]
    if column.number and column.number > len(header):
        raise InputError(f"{place} has {len(header)} column(s), so no column {column.number}. {column.setting}")
    if column.required and not column.number:
        names = ", ".join(as_string(name)[:40] for name in header[:20] if as_string(name)) or "none"
        raise InputError(f'{place} has no column "{column.name}" (it has: {names}). {column.setting}')
    return [column.number - 1] if column.number else []


def positions(place: str, header: Cells, columns: Columns) -> dict[str, list[int]]:
    found: dict[str, list[int]] = {}
    for field, column in columns.items():
        if column.pattern:
            for at, name in enumerate(map(key, header)):
                if column.pattern.fullmatch(name) and not any(at in taken for taken in found.values()):
                    found.setdefault(KEPT + name, [at])
        elif held := [at for one in column.each for at in _positions(place, header, one)]:
            found[field] = held
    return found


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
    """Guess what the user left unset: the text is the only prose, and the label the only column of a few values."""
    taken = {column.number - 1 for column in each(columns) if column.number}
    free = {at: _column(rows, at) for at in range(max(map(reach, rows))) if at not in taken}
    found = {}
    for field, fits in (("text", _is_prose), ("label", _is_labels)):
        if field in columns and columns[field].name == field:
            fitting = [at for at, cells in free.items() if len(free) == 1 or fits(cells)]
            if len(fitting) == 1:
                found[field] = fitting[0]
    return found if len(set(found.values())) == len(found) else {}


def without_title(rows: Sequence[Cells]) -> int:
    """Find the table's first row. A title or note above it has at most half as many cells as most rows."""
    usual = Counter(map(reach, rows)).most_common(1)[0][0]
    return next((at for at, row in enumerate(rows[:HEADER_WITHIN]) if reach(row) > usual / 2), 0)


def _named_header(rows: Sequence[Cells], columns: Columns) -> int | None:
    """Find the row with most of the wanted names. A row of data that holds one of them does not count."""
    top = rows[:HEADER_WITHIN]
    best = max(range(len(top)), key=lambda at: (matches(top[at], columns), reach(top[at])))
    found = matches(top[best], columns)
    under_a_full_row = any(reach(row) >= reach(top[best]) > 1 for row in top[:best])
    return best if found > 1 or (found and not (under_a_full_row and is_data(rows[best:]))) else None


def _unnamed(name: str, rows: Sequence[Cells], columns: Columns, header: bool | None) -> list[str]:
    """Make a header for a table that has none."""
    guessed = evident(rows, columns) if header is False or "label" in columns else {}
    numbered = {field: column for field, column in columns.items() if column.number}
    names = [""] * max(map(len, rows))
    found = guessed | {field: at[0] for field, at in positions(name, names, numbered).items()}
    if missing := [field for field, column in columns.items() if column.required and field not in found]:
        raise InputError(
            f'{name} has no header row, so no column "{columns[missing[0]].name}" (it starts: {_shown(rows[0])}). '
            f"Add one, or set header: false and give {' and '.join(missing)} as column numbers, counted from 1."
        )
    if guessed and header is None:
        read = " and ".join(f"the {field} from column {at + 1}" for field, at in found.items())
        log.warning(f"{name} has no header row, so it gives {read}.")
    for field, at in guessed.items():
        names[at] = field
    return names


def _layout(name: str, rows: Sequence[Cells], columns: Columns, header: bool | None) -> tuple[int, bool, Cells]:
    """The table's first row, whether that is a header, and the names of the columns."""
    start = None if header is False else _named_header(rows, columns)
    if start is None:
        start = without_title(rows)
        if header is False or (header is None and is_data(rows[start:])):
            return start, False, _unnamed(name, rows[start:], columns, header)
        if header is None and "label" in columns:
            columns = {field: c._replace(setting=f"{c.setting} {NO_HEADER}") for field, c in columns.items()}
    positions(name, rows[start], columns)  # a missing column is named here, with the way out that fits a table
    if header is None and all(column.number for column in columns.values() if column.required):
        log.warning(f'{name}: the row "{_shown(rows[start])}" is taken for a header. {NO_HEADER}')
    return start, True, rows[start]


def table(
    name: str, rows: Iterator[tuple[str, Cells]], columns: Columns, header: bool | None, split: bool = True
) -> Iterator[RawRow]:
    """Yield each row below the header, blank ones too. `split` says that a separator made the cells."""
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
    start, has_header, named = _layout(name, sample, columns, header)
    if has_header:
        names = [key(cell) for cell in named[: reach(named)]]
        width = len(named)
        further = [at for at, row in enumerate(sample[: start + 3]) if any(map(_SURVEY.fullmatch, map(key, row)))]
        first = filled[max([start, *further])] + 1
    else:
        names = []
        width = Counter(map(len, sample[start:])).most_common(1)[0][0]
        first = filled[start]
    for place, row in itertools.chain(top[first:], rows):
        if split and any(map(as_string, row[width:])):
            raise InputError(
                f"{name}, {place} has {len(row)} cells, but {'the header has' if has_header else 'most have'} {width}. "
                "Put quotes around text that holds the separator."
            )
        if not names or list(map(key, row[: reach(row)])) != names:  # files that were joined repeat the header
            yield RawRow(f"{name}, {place}", tuple(named), row)
