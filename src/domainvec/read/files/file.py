"""One open file, with its encoding and its format."""

import codecs
import io
import itertools
import json
import mimetypes
import re
import shutil
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath
from typing import IO, NamedTuple

import chardet

from domainvec.errors import InputError
from domainvec.settings import Source

BIO_TAG = re.compile(r"O|[BIESLU]([-_].+)?", re.IGNORECASE)
_TAG = re.compile(r"(?i:O|[BIESLU][-_].+)|[A-Z][A-Z$|_-]*|[\W_]+")  # a tag of an entity or of a part of speech
_COMMENT = re.compile(r"-DOCSTART-|# ?(newdoc|newpar|[\w.]+ = )")

HEAD_BYTES = 1 << 22  # the encoding and the format are told from this much of a file
MAX_DOCUMENT_BYTES = 50_000_000

# A file's format, by its suffix. Any other file is told by how it starts.
SUFFIXES = {
    **dict.fromkeys((".html", ".htm", ".xhtml"), "html"),
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), "jsonl"),
    **dict.fromkeys((".tokens", ".bio", ".iob", ".iob2", ".conll", ".conllu"), "bio"),
    **dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".ods"), "xlsx"),
    **dict.fromkeys((".arrow", ".feather"), "arrow"),
    **dict.fromkeys((".eml", ".mbox"), "mail"),
    **dict.fromkeys((".docx", ".docm", ".dotx", ".pptx", ".pptm", ".ppsx", ".odt", ".odp", ".epub"), "office"),
    ".csv": "csv",
    ".parquet": "parquet",
    ".pdf": "pdf",
    ".ipynb": "notebook",
    ".kv": "kv",
}
OPENINGS = {"<doc ": "wikiextractor", "<mediawiki": "mediawiki", "<!doctype html": "html", "<html": "html"}
# Documents of other programs, which are zip files but no archives.
NOT_CONVERTED = (".pages", ".key", ".numbers", ".odg", ".vsdx", ".xps", ".oxps")
NOT_PROSE = (".css", ".js", ".ini", ".lnk", *NOT_CONVERTED)
_OFFICE_STARTS = (b"\xd0\xcf\x11\xe0", b"PK")
WORD = (".doc", ".dot", ".docx")
WEB_ARCHIVE = "a web archive"
# What web applications export under the suffixes of Word and Excel, which open it all the same.
_MARKUP = {
    WEB_ARCHIVE: re.compile(r"(?=[\w-]+:)(.+\n)*?mime-version:"),
    "XML": re.compile(r"(?s)(?=<).{0,2000}?<(\?mso-application|(\w+:)?(workbook|worddocument)\b)"),
    "HTML": re.compile(r"(?s)(?=<).*?<(html|head|body|meta|style|table|div|p|h1)[\s>]"),
}
# What `datasets` saves beside the rows.
_DESCRIBING = re.compile(r"dataset_(dict|infos?)\.json|cache-[0-9a-f]{16}.*\.arrow")
_MAIL = re.compile(r"(from \S+ .*\n)?([\w-]+:.*\n([ \t].*\n)*){3,}")
_COLLECTIONS = {
    "trec": re.compile(r"<doc>.{0,500}<docno>|<top>.{0,500}<num>", re.DOTALL),
    "smart": re.compile(r"\.i\s+\d+\s+\.[a-z]\s"),
}


class Token(NamedTuple):
    line: int
    word: str
    tag: str | None


def _sentences(lines: Iterable[tuple[int, str]]) -> Iterator[list[tuple[int, list[str]]]]:
    rows = ((number, line.split()) for number, line in lines if not _COMMENT.match(line))
    return (list(group) for filled, group in itertools.groupby(rows, key=lambda row: bool(row[1])) if filled)


def tagged_sentences(lines: Iterable[tuple[int, str]]) -> Iterator[list[Token]]:
    for rows in _sentences(lines):
        # CoNLL-U numbers the tokens, and gives a contraction a range beside its parts.
        words = [(line, cells) for line, cells in rows if not re.fullmatch(r"\d+[-.]\d+", cells[0])]
        if words and all(len(cells) > 2 and cells[0] == str(n) for n, (_, cells) in enumerate(words, 1)):
            rows = [(line, cells[1:]) for line, cells in words]
        yield [Token(line, cells[0], cells[-1] if len(cells) > 1 else None) for line, cells in rows]


def _even_rows(lines: Sequence[str]) -> list[list[str]]:
    """Give no rows unless blank lines part them into sentences, and nearly all have the same few columns."""
    if any(len(line.split()) > 12 for line in lines[:5] if not line.startswith("#")):
        return []
    sentences = list(_sentences(enumerate(lines)))
    rows = [cells for sentence in sentences for _, cells in sentence]
    if len(sentences) < 2 or len(rows) < 3 * len(sentences):
        return []
    width, count = Counter(map(len, rows)).most_common(1)[0]
    return [cells for cells in rows if len(cells) == width] if count >= 0.9 * len(rows) else []


def has_tagged_tokens(lines: Sequence[str]) -> bool:
    _, *columns = list(zip(*_even_rows(lines), strict=True)) or [()]
    return any(sum(map(bool, map(_TAG.fullmatch, column))) >= 0.95 * len(column) for column in columns)


def has_bare_tokens(lines: Sequence[str]) -> bool:
    rows = _even_rows(lines)
    return bool(rows) and len(rows[0]) == 1


class Unreadable(InputError):
    """A file that gives no text, such as a scan. Among other files it is skipped."""


@dataclass
class File:
    """One decompressed file, on disk or in an archive."""

    name: str  # as messages show it
    stream: io.BufferedReader
    source: Source

    def __post_init__(self) -> None:
        self.head = self.stream.peek(HEAD_BYTES)
        self.guessed: str | None = None  # set once the file is read in a guessed encoding other than UTF-8
        self.remark: str | None = None  # a warning on how the file is read, given once for a whole source

    @classmethod
    def of(cls, name: str, content: bytes, source: Source) -> "File":
        return cls(name, io.BufferedReader(io.BytesIO(content), min(len(content) + 1, HEAD_BYTES)), source)

    @property
    def is_small(self) -> bool:
        """Whether `head` is the whole file."""
        return len(self.head) < HEAD_BYTES

    @cached_property
    def suffix(self) -> str:
        suffixes = [
            s for s in PurePosixPath(self.name.lower()).suffixes if s not in (".gz", ".bz2", ".xz", ".zst", ".zstd")
        ]
        return suffixes[-1] if suffixes else ""

    @cached_property
    def detected(self) -> str | None:
        """The encoding that the file declares or seems to have, or None if it is not text."""
        # chardet has no option against taking "BMW…" for a bitmap, so a space goes before a first word.
        sample = b" " + self.head if self.head[:2].isalnum() else self.head
        sample = sample.replace(b"\x1b[", b" [")  # chardet takes colour codes for binary data
        found = chardet.detect(sample, max_bytes=len(sample) + 1, exclude_encodings=("utf-7", "hz"))["encoding"]
        is_ascii = found and sample.isascii() and sample.decode(found, "replace") == sample.decode()
        return "utf-8" if is_ascii else found  # an accent may come after the head

    @cached_property
    def markup(self) -> str | None:
        """Which of HTML, Office's XML and a web archive the file starts as, in the words of a message."""
        if self.head.startswith(_OFFICE_STARTS) or not self.detected:
            return None
        start = self.opening(20_000).lstrip().lower()
        return next((name for name, opening in _MARKUP.items() if opening.match(start)), None)

    @cached_property
    def format(self) -> str | None:
        """The file's format, or None if we do not read its kind."""
        name = PurePosixPath(self.name).name
        if _DESCRIBING.fullmatch(name) or (name == "state.json" and b'"_data_files"' in self.head):
            return None
        if not self.source.format and self.suffix in (*WORD, ".mht", ".mhtml") and self.markup:
            return "office" if self.markup == "XML" else "html"
        if known := self.source.format or SUFFIXES.get(self.suffix):
            return "office" if known == "docx" else known
        if self.suffix == ".xls" and (self.head.startswith(_OFFICE_STARTS) or self.markup):  # any other .xls is text
            return "xlsx"
        is_old_office = self.suffix in (".doc", ".dot", ".ppt", ".pps") and self.head.startswith(_OFFICE_STARTS)
        if is_old_office or self.head.startswith(b"{\\rtf"):
            return "office"
        if self.suffix in (".tsv", ".tab"):
            return "bio" if self._has_tagged_tokens() else "tsv"
        kind = mimetypes.types_map.get(self.suffix, "")
        vouched_for = self.source.encoding and self.name == self.source.path
        if self.suffix in NOT_PROSE or kind.startswith(("image", "audio", "video")):
            return None
        if not (vouched_for or self.detected):
            return None
        start = self.opening(20_000).lstrip().lower()
        if self.suffix != ".txt" and (top := _MAIL.match(start)) and re.search("^from:.*@", top[0], re.MULTILINE):
            return "mail"
        if found := next((name for name, opening in _COLLECTIONS.items() if opening.match(start)), None):
            return found
        if start.startswith('{"') and (not self.suffix or self._starts_with_record()):
            return "jsonl"
        declared = start.startswith("<?xml")
        start = start.partition("?>")[2].lstrip() if declared else start
        if found := next((name for opening, name in OPENINGS.items() if start.startswith(opening)), None):
            return found
        if self.suffix in (".xml", ".nxml") or (declared and self.suffix != ".txt"):
            return "xml"
        return "bio" if self._has_tagged_tokens() else "text"

    def _starts_with_record(self) -> bool:
        try:
            record = json.loads(self.opening(HEAD_BYTES).lstrip().partition("\n")[0])
        except ValueError:
            return False
        return self.source.text_columns[-1].casefold() in map(str.casefold, record)

    def _has_tagged_tokens(self) -> bool:
        if self.source.header is not None or self.source.separator:
            return False
        start = self.opening(20_000).lstrip()
        first = start.partition("\n")[0].casefold().split("\t")
        is_header = self.source.text_columns[-1].casefold() in map(str.strip, first)
        return not is_header and has_tagged_tokens(start.splitlines())

    def opening(self, size: int) -> str:
        """The start of the text, without consuming it."""
        return self.head[:size].decode(self._text_encoding(), "ignore").replace("\r\n", "\n").replace("\r", "\n")

    @cached_property
    def text(self) -> io.TextIOWrapper:
        encoding = self._text_encoding()
        name = codecs.lookup(encoding).name
        if not (self.source.encoding or name.startswith("utf-8")):
            self.guessed = name
        return io.TextIOWrapper(self.stream, encoding)

    def lines(self) -> Iterator[tuple[int, str]]:
        for number, line in enumerate(iter(lambda: self.text.readline(MAX_DOCUMENT_BYTES + 1), ""), 1):
            yield number, self.within_limit(line, f", line {number}")

    @contextmanager
    def seekable(self) -> Iterator[IO[bytes]]:
        """Some formats are read out of order, and a step back in a compressed stream would start it over."""
        if self.is_small:
            yield io.BytesIO(self.head)
        elif isinstance(getattr(self.stream.raw, "raw", None), io.FileIO):
            yield self.stream
        else:
            with tempfile.TemporaryFile() as copy:
                shutil.copyfileobj(self.stream, copy)
                copy.seek(0)  # which also writes the last bytes out
                yield copy

    def within_limit(self, text: str, place: str = "") -> str:
        self.check_size(len(text), place)
        return text

    def check_size(self, characters: int, place: str = "") -> None:
        if characters > MAX_DOCUMENT_BYTES:
            raise InputError(
                f"{self.name}{place} holds a document over the limit of {MAX_DOCUMENT_BYTES // 10**6} MB. Split it."
            )

    def _text_encoding(self) -> str:
        if not (encoding := self.source.encoding or self.detected):
            raise InputError(f"{self.name} is not a text file. Save it as text, or set the source's format.")
        return "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding
