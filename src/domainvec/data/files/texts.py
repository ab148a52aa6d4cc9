"""Read the sentences to label: the lines of a text file, or a column of a table."""

import io
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from domainvec.data.files.columns import Column
from domainvec.data.files.damage import damage_named
from domainvec.data.files.file import HEAD_BYTES, File
from domainvec.data.files.locate import paths
from domainvec.data.files.piped import STANDARD_INPUT, check_encoding
from domainvec.data.files.rows import TABLES, is_table, rows
from domainvec.data.files.walk import Reader, read_files
from domainvec.errors import InputError
from domainvec.study import Source


def check_file(path: str, encoding: str | None) -> None:
    if path != "-" and not any(paths(path)):
        raise InputError(f"There is no file {path}.")
    check_encoding(encoding)


def records(
    path: str,
    column: str | list[str] = "text",
    encoding: str | None = None,
    keep: Sequence[str] = (),
    labels: bool = False,
    others: Callable[[File], Reader[tuple[str, list[str]]] | None] = lambda _: None,
) -> Iterator[tuple[str, list[str]]]:
    """The text of every line or row, blank ones too, and its values in the columns `keep`.

    With `labels`, a table's last value is that of its label column, if it has one.
    `others` gives the reader of a file that has neither lines nor rows.
    The path "-" is standard input, which is read as a file is.
    """
    columns = {"text": Column(column, "Name the column with --text.")}
    columns |= {f"keep {at}": Column(name, "Correct the name after --keep.") for at, name in enumerate(keep)}
    columns |= {"given": Column("label", "", required=False)} if labels else {}

    def read(file: File) -> Iterator[tuple[str, list[str]]]:
        if not (keep or is_table(file)):
            return ((line.strip(), []) for _, line in file.lines())
        if keep and file.format == "bio":
            raise InputError(f"{file.name} has a token on each line, and no columns to keep. Leave out --keep.")
        found = rows(file, columns)
        return ((row.values["text"], [row.values.get(field, "") for field in list(columns)[1:]]) for row in found)

    def piped(stream: Any) -> Iterator[tuple[str, list[str]]]:
        with damage_named(STANDARD_INPUT):
            yield from read(File(STANDARD_INPUT, io.BufferedReader(stream, HEAD_BYTES), source))

    check_file(path, encoding)
    source = Source(path=STANDARD_INPUT if path == "-" else path, encoding=encoding, text=column)
    if path == "-":
        return piped(sys.stdin.buffer)
    return read_files(source, lambda file: read if file.format in ("text", *TABLES) else others(file), "sentences")
