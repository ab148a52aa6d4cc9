"""Read columns from the sheets of an Excel workbook."""

import itertools
import logging
import warnings
from collections.abc import Iterator
from typing import Any

from domainvec.data.files.columns import HEADER_WITHIN, Columns, Row, matches, reach, table
from domainvec.data.files.file import File
from domainvec.errors import InputError

log = logging.getLogger(__name__)


def _rows(sheet: Any) -> Iterator[tuple[str, list[Any]]]:
    """Up to the last row that holds something. A format alone can make a sheet a million rows long."""
    from openpyxl.utils.escape import unescape

    def value(cell: Any) -> Any:
        if cell.data_type == "e":  # #N/A and its kind
            return None
        return unescape(cell.value).replace("\r\n", "\n") if isinstance(cell.value, str) else cell.value

    sheet.reset_dimensions()  # some programs write a wrong size, which would hide rows
    last = 0
    for number, cells in enumerate(sheet.iter_rows(), 1):
        if cells and any(cell.value is not None for cell in cells):
            yield from ((f"row {blank}", []) for blank in range(last + 1, number))
            yield f"row {number}", [value(cell) for cell in cells]
            last = number


def _sheets(file: File, book: Any, columns: Columns) -> Iterator[Row]:
    tops = {
        sheet: list(itertools.islice((row for _, row in _rows(sheet) if reach(row)), HEADER_WITHIN))
        for sheet in book.worksheets
    }
    found = {sheet: max(matches(row, columns) for row in top) for sheet, top in tops.items() if top}
    best = max((count for sheet, count in found.items() if sheet.sheet_state == "visible"), default=0)
    for sheet, count in found.items():
        name = f'{file.name}, sheet "{sheet.title}"'
        if sheet.sheet_state == "visible" and count == best:
            yield from table(name, _rows(sheet), columns, file.source.header, split=False)
            continue
        wanted = " and ".join(f'"{column.name}"' for column in columns.values() if column.required)
        reason = f"has no header with {wanted}" if sheet.sheet_state == "visible" else "is hidden"
        size = sum(reach(row) > 0 for _, row in _rows(sheet))
        log.warning(f"{name} {reason}, so its {size:,} row(s) are left out.")


def workbook(file: File, columns: Columns) -> Iterator[Row]:
    import openpyxl

    with file.seekable() as stream:
        try:
            with warnings.catch_warnings(action="ignore"):  # of styles and extensions, which hold no text
                book = openpyxl.load_workbook(stream, read_only=True, data_only=True)
            yield from _sheets(file, book, columns)
        except KeyError:
            raise InputError(f"{file.name} is not a workbook. Save it as xlsx or CSV.") from None
        except (SyntaxError, ValueError, TypeError, IndexError) as error:  # what openpyxl makes of broken XML
            raise EOFError(error) from None
