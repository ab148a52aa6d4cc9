"""The sheets of a workbook: xlsx, xls or ods."""

import itertools
import logging
from collections.abc import Iterator
from typing import Any, NamedTuple

from domainvec.errors import InputError
from domainvec.read.files.columns import HEADER_WITHIN, Columns, RawRow, each, matches, reach, table
from domainvec.read.files.file import File

log = logging.getLogger(__name__)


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
