"""Read a source's documents for search, each with its id and its place."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from domainvec.data.files.columns import Column
from domainvec.data.files.documents import READERS, has_records, text_column
from domainvec.data.files.file import File
from domainvec.data.files.rows import rows
from domainvec.data.files.walk import read_files
from domainvec.errors import InputError
from domainvec.model.passages import Id
from domainvec.study import Source

ID_NAMES = ("id", "_id", "doc_id", "docid", "docno")
UNITS = {"pdf": "page", "docx": "paragraph"}  # what a line of such a file's text is; in others it is a line


class Entry(NamedTuple):
    """A document to search."""

    id: Id
    parts: list[tuple[str, str]]  # the place and the text of each page, or else of the whole
    unit: str | None = None  # what the lines are called, if it is a whole file that has lines


def _numbered(file: str, place: str, text: str) -> Entry:
    """The place "notes.csv, line 7" gives the id notes.csv:7."""
    numbers = [part.split(" ", 1)[-1].strip('"') for part in place.removeprefix(f"{file}, ").split(", ")]
    return Entry(":".join([file, *numbers]), [(place, text)])


def id_column(file: File, usual: Sequence[str] = ID_NAMES) -> Column:
    """The one that the source names, or else any with a usual name."""
    if file.source.id:
        return Column(file.source.id, "Set the source's id key to the column's name.")
    return Column(usual[0], "", required=False, aliases=tuple(usual))


def _records(file: File) -> Iterator[Entry]:
    named = file.source.id
    for row in rows(file, {"text": text_column(file), "id": id_column(file)}):
        if not (text := row.values["text"]):
            continue
        if named and not row.values.get("id"):
            raise InputError(f'{row.place} has no id in the column "{named}". Give each document its own.')
        given = row.values.get("id")
        yield Entry(given, [(row.place, text)]) if given else _numbered(file.name, row.place, text)


def _lines(file: File) -> Iterator[Entry]:
    return (_numbered(file.name, f"{file.name}, line {number}", line) for number, line in file.lines())


def _documents(file: File) -> Iterator[Entry]:
    found = READERS[file.format](file)
    first = list(itertools.islice(found, 2))
    if len(first) != 1:
        for number, document in enumerate(itertools.chain(first, found), 1):
            yield _numbered(file.name, f"{file.name}, document {number}", document.plain())
    elif file.format == "pdf":
        pages = enumerate(first[0].content.split("\n"), 1)
        yield Entry(file.name, [(f"{file.name}, page {number}", page) for number, page in pages], UNITS["pdf"])
    else:
        unit = UNITS.get(str(file.format), "line") if first[0].kind == "file" else None
        yield Entry(file.name, [(file.name, first[0].plain())], unit)


def _read(file: File) -> Iterator[Entry]:
    if has_records(file):
        return _records(file)
    is_shard = file.format == "text" and not file.is_small
    return _lines(file) if file.format == "lines" or is_shard else _documents(file)


def _of_source(source: Source) -> Iterator[Entry]:
    """As in `documents`, the documents of a source that is one file are its lines."""
    found = read_files(source, lambda file: _read if file.format in READERS else None, "text")
    first = list(itertools.islice(found, 2))
    if len(first) != 1 or not first[0].unit:
        return itertools.chain(first, found)
    name, parts, unit = first[0]
    lines = enumerate("\n".join(text for _, text in parts).split("\n"), 1)
    return (_numbered(str(name), f"{name}, {unit} {number}", line) for number, line in lines)


def entries(sources: Iterable[Source], data_dir: str = ".") -> Iterator[Entry]:
    """Files are named as the study names them, without its `data_dir`."""
    prefix = f"{Path(data_dir).expanduser()}/"
    for entry in itertools.chain.from_iterable(map(_of_source, sources)):
        parts = [(place.removeprefix(prefix), text) for place, text in entry.parts]
        yield Entry(str(entry.id).removeprefix(prefix), parts)
