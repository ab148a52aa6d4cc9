"""Read the sentences to label: the lines of a text file, or a column of a table."""

import codecs
import io
import sys
from collections.abc import Iterator, Sequence
from typing import Any

from domainvec.data.files.columns import Column
from domainvec.data.files.file import HEAD_BYTES, File
from domainvec.data.files.locate import paths
from domainvec.data.files.rows import TABLES, is_table, rows
from domainvec.data.files.walk import damage_named, read_files
from domainvec.errors import InputError
from domainvec.study import Source

STANDARD_INPUT = "standard input"


def check_file(path: str, encoding: str | None) -> None:
    if path != "-" and not any(paths(path)):
        raise InputError(f"There is no file {path}.")
    try:
        codecs.lookup(encoding or "utf-8")
    except LookupError:
        raise InputError(f'There is no encoding "{encoding}". Try utf-8 or cp1252.') from None


def records(
    path: str, column: str = "text", encoding: str | None = None, keep: Sequence[str] = ()
) -> Iterator[tuple[str, list[str]]]:
    """The text of every line or row, blank ones too, and its values in the columns `keep`.

    The path "-" is standard input: lines, or a table if there are columns to keep.
    """
    columns = {"text": Column(column, "Name the column with --text.")}
    columns |= {f"keep {at}": Column(name, "Correct the name after --keep.") for at, name in enumerate(keep)}

    def read(file: File) -> Iterator[tuple[str, list[str]]]:
        if not (keep or is_table(file)):
            return ((line.strip(), []) for _, line in file.lines())
        if keep and file.format == "bio":
            raise InputError(f"{file.name} has a token on each line, and no columns to keep. Leave out --keep.")
        found = rows(file, columns)
        return ((row.values["text"], [row.values.get(field, "") for field in list(columns)[1:]]) for row in found)

    def piped(stream: Any) -> Iterator[tuple[str, list[str]]]:
        with damage_named(STANDARD_INPUT):
            if keep:
                yield from read(File(STANDARD_INPUT, io.BufferedReader(stream, HEAD_BYTES), source))
            else:
                lines = io.TextIOWrapper(stream, encoding or "utf-8")
                yield from ((line.removeprefix("\ufeff").strip(), []) for line in lines)

    check_file(path, encoding)
    source = Source(path=STANDARD_INPUT if path == "-" else path, encoding=encoding, text=column)
    if path == "-":
        return piped(sys.stdin.buffer)
    return read_files(source, lambda file: read if file.format in ("text", *TABLES) else None, "sentences")
