"""Open the files of a source, through compression and archives, as streams. Nothing is unpacked."""

import bz2
import fnmatch
import gzip
import io
import logging
import lzma
import tarfile
import zipfile
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import IO, Any, TypeVar

from domainvec.data.files.damage import damage_named
from domainvec.data.files.file import HEAD_BYTES, File, Unreadable
from domainvec.data.files.locate import hidden_in, is_hidden, paths
from domainvec.errors import InputError
from domainvec.study import Source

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
ZIPPED_DOCUMENTS = (".xlsx", ".docx", ".pptx", ".odt", ".epub")


@dataclass
class Tally:
    """How many files were read and skipped."""

    read: int = 0
    skipped: list[str] = field(default_factory=list)
    encodings: Counter[str] = field(default_factory=Counter)  # the files read in each guessed one, UTF-8 aside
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


def read_files(
    source: Source, choose: Callable[[File], Reader[T] | None], wanted: str, tally: Tally | None = None
) -> Iterator[T]:
    """Run the reader that `choose` gives on each file of a source. A file that has none is a stray."""
    tally = tally or Tally()
    read, skipped = tally.read, len(tally.skipped)

    def visit(name: str, stream: IO[bytes], member: str) -> Iterator[T]:
        with damage_named(name):
            file = File(name, _decompressed(stream), source)
            if (members := _members(file)) is not None:
                for inner, content in members:
                    if is_hidden(inner):
                        skip(f"{name}/{inner}")
                    else:
                        yield from visit(f"{name}/{inner}", content, inner)
            elif source.members and member and not any(fnmatch.fnmatchcase(member, p) for p in source.patterns):
                return
            elif reader := choose(file):
                tally.read += 1
                try:
                    yield from reader(file)
                except InputError as error:
                    if member and isinstance(error, Unreadable):
                        log.warning(f"Skipped: {error}")
                        tally.read -= 1
                        tally.skipped.append(name)
                        return
                    hint = " To leave this file out, set the source's members." if member and not source.members else ""
                    raise InputError(f"{error}{hint}") from None
                finally:
                    tally.note(file)
            else:
                skip(name)

    def skip(name: str) -> None:
        log.info(f"Skipped {name}")
        tally.skipped.append(name)

    root = Path(str(source.path))
    for path in paths(str(root)):
        member = "" if path == root else str(path.relative_to(root) if path.is_relative_to(root) else path)
        if hidden_in(root, path):
            skip(str(path))
            continue
        with damage_named(str(path)), path.open("rb") as stream:
            yield from visit(str(path), stream, member)

    if tally.read == read:
        if source.members and len(tally.skipped) == skipped:
            raise InputError(f'No file in {root} matches members "{source.members}". Correct the pattern.')
        raise InputError(f"{root} does not hold {wanted}. Convert it, or set the source's format.")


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
    if (
        file.head.startswith(b"PK\x03\x04")
        and file.suffix not in ZIPPED_DOCUMENTS
        and file.format not in ("xlsx", "docx")
    ):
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
