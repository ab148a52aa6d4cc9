"""Where a source has its labels: beside each text, or in the names of its folders or files."""

import itertools
import logging
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePath

from domainvec.errors import InputError, damage_named
from domainvec.read.files.columns import Column, Columns, Row
from domainvec.read.files.documents import READERS
from domainvec.read.files.file import File, Unreadable
from domainvec.read.files.rows import TABLES, is_table, rows
from domainvec.read.files.walk import Reader, Tally, read_files
from domainvec.read.labels.annotations import part_within
from domainvec.read.spreadsheets import as_text, damage, from_text
from domainvec.settings import Source

log = logging.getLogger(__name__)

DOCUMENTS = ("text", "lines", "html", "xml", "pdf", "office", "notebook", "mail")
LINES = ("text", "lines", "jsonl", "bio")
SPREADSHEETS = ("csv", "tsv", "xlsx")
WANTED = "labelled sentences (a table, lines with labels, BIO tags, or a folder or file for each class)"
LEAST_LINES = 5  # the usual file of a class has so many; shorter files are rather documents


@dataclass
class LooseFile:
    """A file that is no table by its format. What it is depends on the files beside it."""

    name: str
    format: str | None
    content: bytes
    source: Source
    tally: Tally

    def opened(self) -> File:
        return File.of(self.name, self.content, self.source)

    def read(self, reader: Reader[Row]) -> list[Row]:
        file = self.opened()
        try:
            with damage_named(self.name):
                return list(reader(file))
        except Unreadable as error:
            log.warning(f"Skipped: {error}")
            return []
        finally:
            self.tally.note(file)


def each_line(file: File) -> Iterator[Row]:
    if file.format == "mail":
        return rows(file, {"text": Column("text", "")})
    return (Row(f"{file.name}, line {number}", {"text": line.strip()}, file=file.name) for number, line in file.lines())


def whole(file: File) -> Iterator[Row]:
    if file.format == "mail":
        return each_line(file)
    text = "\n".join(document.plain() for document in READERS[file.format](file)).strip()
    return iter([Row(file.name, {"text": text}, unlabelled=None if text else "are empty files", file=file.name)])


def _check_damage(file: File, found: list[Row]) -> None:
    if how := damage([row.values["text"] for row in found]):
        fault = f"The texts of {file.name} came back {how}."
        if not file.source.encoding:
            raise InputError(
                f"{fault} Copy your labels beside the original texts, and save as xlsx or CSV UTF-8. "
                "If the texts are meant to be so, set encoding."
            )
        log.warning(fault)


def _remove_apostrophes(found: list[Row]) -> None:
    """A table that we wrote has an apostrophe before every formula. If one formula has none, they are the user's."""
    for field in ("text", "label"):
        cells = [row.values for row in found if field in row.values]
        if all(as_text(from_text(values[field])) == values[field] for values in cells):
            for values in cells:
                values[field] = from_text(values[field]).strip()


def walk(source: Source, columns: Columns, tally: Tally, leave_out: Collection[Path] = ()) -> list[Row | LooseFile]:
    """Read the rows of the source's tables, and keep its other files for later."""

    def table(file: File) -> Iterator[Row | LooseFile]:
        found = list(rows(file, columns))
        if file.format in SPREADSHEETS:
            _check_damage(file, found)
            _remove_apostrophes(found)
        yield from found

    def loose(file: File) -> Iterator[Row | LooseFile]:
        yield LooseFile(file.name, file.format, file.stream.read(), source, tally)

    def choose(file: File) -> Reader[Row | LooseFile] | None:
        if Path(file.name).absolute() in leave_out:
            return None
        # One document among thousands may look like JSON or like tagged tokens.
        by_its_looks = file.format in TABLES and file.suffix in ("", ".txt") and not (source.format or source.labels)
        if is_table(file) and not by_its_looks and file.format != "mail":
            return table
        return loose if by_its_looks or file.format in DOCUMENTS else None

    return list(read_files(source, choose, WANTED, tally))


def _are_tables(files: Sequence[LooseFile], columns: Columns) -> bool:
    """A few files from all over the source decide."""

    def is_one(file: LooseFile) -> bool:
        try:
            return file.format in LINES and any(rows(file.opened(), columns))
        except (InputError, UnicodeError):
            return False

    sample = files[:: len(files) // 9 + 1]
    return sum(map(is_one, sample)) > len(sample) / 2


def _class_folders(files: Sequence[LooseFile], columns: Columns) -> list[Row]:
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
    found = [row for file in deep for row in file.read(whole)]
    log.warning(f"Each of {len(found):,} texts is one example, labelled by its folder, such as {min(names)}.")
    if strays := [name for name, path in folders.items() if len(path) <= level]:
        log.warning(f"Skipped {len(strays):,} file(s) in no class's folder, such as {strays[0]}.")
    for row in found:
        row.values["label"] = folders[row.file][level]
        if parts is not None:
            row.values["split"] = folders[row.file][parts]
    return found


def _shared(lists: Sequence[Sequence[str]]) -> int:
    """Count the items that all the lists start with."""
    return len(list(itertools.takewhile(lambda items: len(set(items)) == 1, zip(*lists, strict=False))))


def _class_files(files: Sequence[LooseFile], columns: Columns) -> list[Row]:
    """The class is what differs between the names of the files, train, dev and test aside."""
    files = list(filter(_has_rows, files))
    names = (re.findall(r"[ ._-]*[^ ._-]+", PurePath(file.name).name) for file in files)
    words = [[word for word in name if part_within(word) is None] for name in names]
    start = _shared(words)
    end = _shared([name[::-1] for name in words])
    labels = ["".join(name[start : len(name) - end]).lstrip(" ._-") for name in words]
    # Names that differ only in a number are those of documents or shards.
    are_names = all(labels) and len({re.sub(r"\d", "", label) for label in labels}) == len(set(labels)) > 1
    if not are_names or columns["label"].names != "label" or _are_tables(files, columns):
        return []
    lines = [[row for row in file.read(each_line) if not row.is_blank] for file in files]
    has_labels = any(len({row.values["text"] for row in found}) < len(found) / 2 for found in lines)
    if has_labels or sorted(map(len, lines))[len(lines) // 2] < LEAST_LINES:
        return []
    log.warning(
        f"Each of {len(files):,} files is a class, such as {labels[0]}, and each line or mail in it an example."
    )
    for label, found in zip(labels, lines, strict=True):
        for row in found:
            row.values["label"] = label
    return [row for found in lines for row in found]


def labels_within(source: Source, columns: Columns, tally: Tally) -> list[Row]:
    walked = walk(source, columns, tally)
    loose = [item for item in walked if isinstance(item, LooseFile)]
    has_tables = len(loose) < len(walked)
    if len(loose) > 1 and not has_tables and (found := _class_folders(loose, columns) or _class_files(loose, columns)):
        return found
    # Beside tables, a text file that the source does not name is a stray.
    named = source.format or source.members or not has_tables
    found = []
    for item in walked:
        if isinstance(item, Row):
            found.append(item)
        elif item.format in ("jsonl", "bio") or (named and _has_rows(item)):
            found += item.read(lambda file: rows(file, columns))
        else:
            log.info(f"Skipped {item.name}")
    return found


def _has_rows(file: LooseFile) -> bool:
    is_note = file.name != file.source.path and PurePath(file.name).stem.lower() in ("readme", "license", "licence")
    return file.format in (*LINES, "mail") and not is_note
