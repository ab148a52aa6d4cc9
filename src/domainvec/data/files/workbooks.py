"""The sheets of a workbook: xlsx, xls or ods."""

import logging
from collections.abc import Iterator
from typing import Any

from domainvec.data.files.columns import HEADER_WITHIN, Columns, Record, each, matches, reach, table
from domainvec.data.files.file import File
from domainvec.errors import InputError

log = logging.getLogger(__name__)


def _cell(value: Any) -> Any:
    """A sheet has no whole numbers, so the id 7 comes as 7.0."""
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return value.replace("\r\n", "\n") if isinstance(value, str) else value


def _sheets(file: File) -> Iterator[tuple[str, bool, list[list[Any]]]]:
    """The name of each, whether it is visible, and its rows."""
    import python_calamine as calamine

    with file.seekable() as stream:
        try:
            book = calamine.CalamineWorkbook.from_filelike(stream)
            for sheet in book.sheets_metadata:
                if sheet.typ == calamine.SheetTypeEnum.WorkSheet:
                    rows = book.get_sheet_by_name(sheet.name).to_python(skip_empty_area=False)
                    yield sheet.name, sheet.visible == calamine.SheetVisibleEnum.Visible, rows
        except calamine.CalamineError as error:
            raise InputError(
                f"{file.name} is truncated or damaged, has a password, or is not a workbook ({error}). "
                "Save it again as xlsx or CSV."
            ) from None


def workbook(file: File, columns: Columns) -> Iterator[Record]:
    sheets = [(*sheet, filled) for sheet in _sheets(file) if (filled := list(filter(reach, sheet[2])))]
    found = {title: max(matches(row, columns) for row in filled[:HEADER_WITHIN]) for title, _, _, filled in sheets}
    best = max((found[title] for title, visible, _, _ in sheets if visible), default=0)
    for title, visible, rows, filled in sheets:
        name = f'{file.name}, sheet "{title}"'
        if visible and found[title] == best:
            placed = ((f"row {number}", [*map(_cell, row)]) for number, row in enumerate(rows, 1))
            yield from table(name, placed, columns, file.source.header, split=False)
        else:
            wanted = " and ".join(f'"{column.name}"' for column in each(columns) if column.required)
            reason = f"has no header with {wanted}" if visible else "is hidden"
            log.warning(f"{name} {reason}, so its {len(filled):,} row(s) are left out.")
