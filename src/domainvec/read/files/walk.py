"""Open the files of a source, through compression and archives, as streams. Nothing is unpacked."""

import bz2
import fnmatch
import gzip
import io
import logging
import lzma
import tarfile
import zipfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import IO, Any, TypeVar

from domainvec.errors import InputError, damage_named
from domainvec.read.files.file import HEAD_BYTES, NOT_CONVERTED, SUFFIXES, File, Unreadable
from domainvec.read.files.locate import hidden_in, is_hidden, paths
from domainvec.settings import Source

log = logging.getLogger(__name__)


def _zstd(stream: IO[bytes]) -> Any:
    from backports import zstd

    return zstd.open(stream)


COMPRESSIONS: dict[bytes, Callable[..., Any]] = {
    b"\x1f\x8b": gzip.open,
    b"\xfd7zXZ\x00": lzma.open,
    b"\x28\xb5\x2f\xfd": _zstd,
    **{b"BZh%d" % level: bz2.open for level in range(1, 10)},
}
NAMED = 50  # a warning names this many skipped files of one kind, and the log has them all


@dataclass
class Tally:
    """How many files were read and skipped."""

    read: int = 0
    skipped: list[str] = field(default_factory=list)
    encodings: Counter[str] = field(default_factory=Counter)  # how many files had each guess other than UTF-8
    remarks: set[str] = field(default_factory=set)

    def note(self, file: File) -> None:
        if file.remark and file.remark not in self.remarks:
            self.remarks.add(file.remark)
            log.warning(f"{file.name} {file.remark}")
        if file.guessed:
            self.encodings[file.guessed] += 1
            if self.encodings[file.guessed] == 1:
                log.warning(f"{file.name} is not UTF-8, and is read as {file.guessed}. If that is wrong, set encoding.")


T = TypeVar("T")
Reader = Callable[[File], Iterator[T]]


def _warn_of_strays(names: list[str]) -> None:
    """Each kind of file gets its own warning, so that a thousand pictures do not hide one document."""
    kinds = defaultdict(list)
    for name in names:
        kinds[PurePosixPath(name.lower()).suffix].append(name)
    for found in kinds.values():
        more = f" and {len(found) - NAMED:,} more" if len(found) > NAMED else ""
        log.warning(
            f"Skipped {', '.join(found[:NAMED])}{more}. To have such a file read, save it as PDF, docx or text."
        )


def read_files(
    source: Source,
    choose: Callable[[File], Reader[T] | None],
    wanted: str,
    tally: Tally | None = None,
    lenient: bool = False,
) -> Iterator[T]:
    """Run the reader that `choose` gives on each file of a source. A file that has none is a stray.

    With `lenient`, no fault in one file of a folder or archive stops the others, and warnings name the strays too.
    """
    tally = tally or Tally()
    read, skipped = tally.read, len(tally.skipped)
    hidden: list[str] = []
    strays: list[str] = []
    faults: list[InputError] = []

    def contents(name: str, stream: IO[bytes], member: str) -> Iterator[T]:
        file = File(name, _decompressed(stream), source)
        if (members := _members(file)) is not None:
            for inner, content in members:
                if is_hidden(inner):
                    skip(f"{name}/{inner}", hidden)
                else:
                    yield from visit(f"{name}/{inner}", content, inner)
        elif source.members and member and not any(fnmatch.fnmatchcase(member, p) for p in source.patterns):
            return
        elif reader := choose(file):
            try:
                yield from reader(file)
            except InputError as error:
                if lenient or source.members or not member or isinstance(error, Unreadable):
                    raise
                raise InputError(f"{error} To leave this file out, set the source's members.") from None
            finally:
                tally.note(file)
            tally.read += 1
        else:
            skip(name, strays)

    def visit(name: str, given: Path | IO[bytes], member: str) -> Iterator[T]:
        started = False
        try:
            with damage_named(name), given.open("rb") if isinstance(given, Path) else given as stream:
                for item in contents(name, stream, member):
                    started = True
                    yield item
        except InputError as error:
            if not (member and (lenient or isinstance(error, Unreadable))):
                raise
            log.warning(f"Skipped the rest of a file: {error}" if started else f"Skipped: {error}")
            faults.append(error)
            tally.skipped.append(name)

    def skip(name: str, kind: list[str]) -> None:
        log.info(f"Skipped {name}")
        kind.append(name)
        tally.skipped.append(name)

    root = Path(str(source.path))
    for path in paths(str(root)):
        member = "" if path == root else str(path.relative_to(root) if path.is_relative_to(root) else path)
        if hidden_in(root, path):
            skip(str(path), hidden)
        else:
            yield from visit(str(path), path, member)

    if tally.read == read:
        if faults:
            raise faults[0]
        if source.members and len(tally.skipped) == skipped:
            raise InputError(f'No file in {root} matches members "{source.members}". Correct the pattern.')
        raise InputError(f"{root} does not hold {wanted}. Convert it, or set the source's format.")
    if lenient:
        _warn_of_strays(strays)
        if hidden:
            log.warning(f"Skipped {len(hidden):,} hidden file(s), such as {', '.join(hidden[:3])}.")


def _decompressed(stream: Any) -> io.BufferedReader:
    buffered = io.BufferedReader(stream, HEAD_BYTES)
    start = buffered.peek(6)[:6]
    for magic, decompress in COMPRESSIONS.items():
        if start.startswith(magic):
            return io.BufferedReader(decompress(buffered), HEAD_BYTES)
    return buffered


def _members(file: File) -> Iterator[tuple[str, IO[bytes]]] | None:
    if file.head.startswith((b"ustar\0", b"ustar  \0"), 257) or file.suffix in (".tar", ".tgz"):
        return _tar_members(file.stream)
    is_zip = file.head.startswith(b"PK\x03\x04") and file.suffix not in NOT_CONVERTED
    if is_zip and not {file.format, SUFFIXES.get(file.suffix)} & {"xlsx", "office"}:
        return _zip_members(file)
    return None


def _tar_members(stream: IO[bytes]) -> Iterator[tuple[str, IO[bytes]]]:
    with tarfile.open(fileobj=stream, mode="r:") as archive:
        for member in archive:
            if member.isfile() and (content := archive.extractfile(member)):
                yield member.name, content
    # tarfile takes a cut between two members for the end. A whole archive has a second empty block.
    if stream.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
        raise EOFError("it has no end marker")
    while stream.read(HEAD_BYTES):  # a decompressor checks its sum at the very end
        pass


def _zip_members(file: File) -> Iterator[tuple[str, IO[bytes]]]:
    with file.seekable() as stream, zipfile.ZipFile(stream) as archive:
        for member in sorted(archive.infolist(), key=lambda member: PurePosixPath(member.filename)):
            if member.is_dir():
                continue
            try:
                content = archive.open(member)
            except RuntimeError as error:  # a password, or a compression that Python lacks
                raise InputError(f"{file.name} cannot be read in place ({error}). Unpack it first.") from None
            with content:
                yield member.filename, content
