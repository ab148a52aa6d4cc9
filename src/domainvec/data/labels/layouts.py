"""A source that holds its labels: beside each text, or in the names of folders or files."""

import itertools
import logging
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePath

from domainvec.data.files.columns import Column, Columns, Row
from domainvec.data.files.damage import damage_named
from domainvec.data.files.documents import READERS
from domainvec.data.files.file import File, Unreadable
from domainvec.data.files.rows import TABLES, is_table, rows
from domainvec.data.files.walk import Reader, Tally, read_files
from domainvec.data.labels.parts import part_within
from domainvec.data.spreadsheets import as_text, from_text
from domainvec.errors import InputError
from domainvec.study import Source

log = logging.getLogger(__name__)

DOCUMENTS = ("text", "lines", "html", "xml", "pdf", "docx", "mail")
LINES = ("text", "lines", "jsonl", "bio")
WANTED = "labelled sentences (a table, lines with labels, BIO tags, or a folder or file for each class)"
LEAST_LINES = 5  # in the usual file of a class; with fewer, the files are rather documents

Found = tuple[str, Row]  # a row, and its file


@dataclass
class Held:
    """A file that is no table by its format. What it is depends on the files beside it."""

    name: str
    format: str | None
    content: bytes
    source: Source
    tally: Tally

    def read(self, reader: Reader[Row]) -> list[Found]:
        file = File.of(self.name, self.content, self.source)
        try:
            with damage_named(self.name):
                return [(self.name, row) for row in reader(file)]
        except Unreadable as error:
            log.warning(f"Skipped: {error}")
            return []
        finally:
            self.tally.note(file)


def each_line(file: File) -> Iterator[Row]:
    if file.format == "mail":
        return rows(file, {"text": Column("text", "")})
    return (Row(f"{file.name}, line {number}", {"text": line.strip()}) for number, line in file.lines())


def whole(file: File) -> Iterator[Row]:
    if file.format == "mail":
        return each_line(file)
    text = "\n".join(document.plain() for document in READERS[file.format](file)).strip()
    return iter([Row(file.name, {"text": text}, unlabelled=None if text else "are empty files")])


def _unguarded(found: list[Row]) -> list[Row]:
    """A table that we wrote has an apostrophe before every formula. If one formula has none, they are the user's."""
    for field in ("text", "label"):
        cells = [row.values for row in found if field in row.values]
        if all(as_text(from_text(values[field])) == values[field] for values in cells):
            for values in cells:
                values[field] = from_text(values[field]).strip()
    return found


def walk(source: Source, columns: Columns, tally: Tally, leave_out: Collection[Path] = ()) -> list[list[Found] | Held]:
    def tables(file: File) -> Iterator[list[Found] | Held]:
        found = list(rows(file, columns))
        yield [(file.name, row) for row in (_unguarded(found) if file.format in ("csv", "tsv", "xlsx") else found)]

    def hold(file: File) -> Iterator[list[Found] | Held]:
        yield Held(file.name, file.format, file.stream.read(), source, tally)

    def choose(file: File) -> Reader[list[Found] | Held] | None:
        if Path(file.name).absolute() in leave_out:
            return None
        # One document among thousands may look like JSON or like tagged tokens.
        by_its_looks = file.format in TABLES and file.suffix in ("", ".txt") and not (source.format or source.labels)
        if is_table(file) and not by_its_looks and file.format != "mail":
            return tables
        return hold if by_its_looks or file.format in DOCUMENTS else None

    return list(read_files(source, choose, WANTED, tally))


def _are_tables(files: Sequence[Held], columns: Columns) -> bool:
    """By a few of them, spread over the source."""

    def is_one(held: Held) -> bool:
        try:
            return (
                held.format in LINES
                and next(rows(File.of(held.name, held.content, held.source), columns), None) is not None
            )
        except (InputError, UnicodeError):
            return False

    sample = files[:: len(files) // 9 + 1]
    return sum(map(is_one, sample)) > len(sample) / 2


def _class_folders(files: Sequence[Held], columns: Columns) -> list[Found]:
    """The class is the first folder in which the paths differ, unless that one says train, dev or test."""
    folders = {file.name: PurePath(file.name).parts[:-1] for file in files}
    parts = None
    for level in range(max(map(len, folders.values()))):
        names = {path[level] for path in folders.values() if len(path) > level}
        if len(names) > 1 and all(part_within(name) is not None for name in names):
            parts = level
        elif len(names) > 1:
            break
    else:
        return []
    if _are_tables(files, columns):
        return []
    deep = [file for file in files if len(folders[file.name]) > level]
    found = [item for file in deep for item in file.read(whole)]
    log.warning(f"Each of {len(found):,} texts is one example, labelled by its folder, such as {min(names)}.")
    if strays := [name for name, path in folders.items() if len(path) <= level]:
        log.warning(f"Skipped {len(strays):,} file(s) in no class's folder, such as {strays[0]}.")
    for name, row in found:
        row.values["label"] = folders[name][level]
        if parts is not None:
            row.values["split"] = folders[name][parts]
    return found


def _shared(lists: Sequence[Sequence[str]]) -> int:
    """How many items all start with."""
    return len(list(itertools.takewhile(lambda items: len(set(items)) == 1, zip(*lists, strict=False))))


def _class_files(files: Sequence[Held], columns: Columns) -> list[Found]:
    """The class is what differs between the names of the files, train, dev and test aside."""
    files = list(filter(_has_rows, files))
    names = (re.findall(r"[ ._-]*[^ ._-]+", PurePath(file.name).name) for file in files)
    words = [[word for word in name if part_within(word) is None] for name in names]
    start, end = (_shared([name[::way] for name in words]) for way in (1, -1))
    labels = ["".join(name[start : len(name) - end]).lstrip(" ._-") for name in words]
    # Names that differ only in a number are those of documents or shards.
    are_names = all(labels) and len({re.sub(r"\d", "", label) for label in labels}) == len(set(labels)) > 1
    if not are_names or columns["label"].names != "label" or _are_tables(files, columns):
        return []
    lines = [[row for _, row in file.read(each_line) if not row.is_blank] for file in files]
    has_labels = any(len({row.values["text"] for row in found}) < len(found) / 2 for found in lines)
    if has_labels or sorted(map(len, lines))[len(lines) // 2] < LEAST_LINES:
        return []
    log.warning(
        f"Each of {len(files):,} files is a class, such as {labels[0]}, and each line or mail in it an example."
    )
    return [
        (file.name, row._replace(values={**row.values, "label": label}))
        for file, label, found in zip(files, labels, lines, strict=True)
        for row in found
    ]


def labels_within(source: Source, columns: Columns, tally: Tally) -> list[Found]:
    files = walk(source, columns, tally)
    held = [file for file in files if isinstance(file, Held)]
    if len(held) == len(files) > 1 and (found := _class_folders(held, columns) or _class_files(held, columns)):
        return found
    # Beside tables, a text file that the source does not name is a stray.
    named = source.format or source.members or len(held) == len(files)
    found = []
    for file in files:
        if not isinstance(file, Held):
            found += file
        elif file.format in ("jsonl", "bio") or (named and _has_rows(file)):
            found += file.read(lambda file: rows(file, columns))
        else:
            log.info(f"Skipped {file.name}")
    return found


def _has_rows(file: Held) -> bool:
    is_note = file.name != file.source.path and PurePath(file.name).stem.lower() in ("readme", "license", "licence")
    return file.format in (*LINES, "mail") and not is_note
