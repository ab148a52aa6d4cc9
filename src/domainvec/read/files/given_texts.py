"""Read the texts that a command is given: a file, a folder, a glob or standard input."""

import io
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from domainvec.errors import STANDARD_INPUT, InputError, damage_named
from domainvec.read.files.columns import Column
from domainvec.read.files.file import HEAD_BYTES, File
from domainvec.read.files.locate import paths
from domainvec.read.files.rows import TABLES, is_table, rows
from domainvec.read.files.walk import Reader, T, read_files
from domainvec.settings import Source

NAME_THE_TEXT = "Name the column with --text."


def given_source(path: str, **keys: Any) -> Source:
    """The path "-" is standard input."""
    if path != "-" and not any(paths(path)):
        raise InputError(f"There is no file {path}.")
    return Source(path=STANDARD_INPUT if path == "-" else path, **keys)


def read_given(
    source: Source, choose: Callable[[File], Reader[T] | None], lenient: bool = False, pipe: Any = None
) -> Iterator[T]:
    """Call `read_files`, or read standard input as one file. `pipe` replaces standard input."""
    if source.path != STANDARD_INPUT:
        yield from read_files(source, choose, "sentences", lenient=lenient)
        return
    piped: Any = pipe or sys.stdin.buffer
    with damage_named(STANDARD_INPUT):
        file = File(STANDARD_INPUT, io.BufferedReader(piped, HEAD_BYTES), source)
        if not (reader := choose(file)):
            raise InputError(f"{STANDARD_INPUT} holds neither lines of text nor a table.")
        yield from reader(file)


def read_texts(
    path: str, column: str | list[str] = "text", encoding: str | None = None, keep: Sequence[str] = (), pipe: Any = None
) -> Iterator[tuple[str, list[str]]]:
    """Yield the text of every line or row, blank ones too, and its values in the columns `keep`."""
    kept = {f"keep {at}": Column(name, "Correct the name after --keep.") for at, name in enumerate(keep)}

    def read(file: File) -> Iterator[tuple[str, list[str]]]:
        if not (keep or is_table(file)):
            return ((line.strip(), []) for _, line in file.lines())
        if keep and file.format == "bio":
            raise InputError(f"{file.name} has a token on each line, and no columns to keep. Leave out --keep.")
        found = rows(file, {"text": Column(column, NAME_THE_TEXT), **kept})
        return ((row.values["text"], [row.values.get(field, "") for field in kept]) for row in found)

    source = given_source(path, text=column, encoding=encoding)
    return read_given(source, lambda file: read if file.format in ("text", *TABLES) else None, pipe=pipe)
