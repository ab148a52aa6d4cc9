"""The command `predict`. Standard input needs fewer packages than a file, so a file's are imported on use."""

import codecs
import io
import itertools
import json
import logging
import math
import os
import select
import stat
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple, TextIO

from domainvec.core.texts import CHARACTERS_AT_ONCE, TEXTS_AT_ONCE
from domainvec.errors import STANDARD_INPUT, InputError, damage_named, printable
from domainvec.read.spreadsheets import BOM, as_text, write_table
from domainvec.serve.classifier import Classifier

log = logging.getLogger(__name__)

EXPLAINED = 3  # how many of a text's words `--explain` shows
OTHER_BREAKS = "\r\v\f\x1c\x1d\x1e\x85\u2028\u2029"  # some readers end a line at these, as at a line feed
ESCAPES = {ord(mark): json.dumps(mark).strip('"') for mark in OTHER_BREAKS}

TextsToLabel = Iterable[tuple[str, list[str]]]  # each text, with its values in the columns to keep


def _files(path: str) -> dict[str, os.stat_result]:
    if path == "-":
        return {STANDARD_INPUT: os.fstat(sys.stdin.fileno())}
    from domainvec.read.files.locate import visible_files

    return {str(file): file.stat() for file in visible_files(path)}


def check_apart(path: str, stream: TextIO) -> None:
    """Output that goes into the input would be read in turn, without end."""
    try:
        output = os.fstat(stream.fileno())
        files = _files(path) if stat.S_ISREG(output.st_mode) else {}
    except OSError:  # the stream is in memory, or the input has a fault that the reader will name
        return
    for name, status in files.items():
        if os.path.samestat(status, output):
            raise InputError(f"The output goes into {name}, which is being read. Send it to a file elsewhere.")


class _Pipe(io.RawIOBase):
    """Standard input as sound UTF-8. It calls `before_waiting` whenever it has nothing more for now.

    Each character of `breaks` becomes a space.
    """

    def __init__(self, before_waiting: Callable[[], None], encoding: str, breaks: str) -> None:
        self.before_waiting = before_waiting
        self.encoding = encoding
        self.spaces = str.maketrans(breaks, " " * len(breaks))
        self.decoder = codecs.getincrementaldecoder(encoding)("replace")
        self.unread = b""
        self.has_warned = False

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while not self.unread:
            if not select.select([sys.stdin], [], [], 0)[0]:
                self.before_waiting()
            content = os.read(sys.stdin.fileno(), len(buffer))
            self.unread = self._repaired(content)
            if not content:
                break
        size = min(len(buffer), len(self.unread))
        buffer[:size] = self.unread[:size]
        self.unread = self.unread[size:]
        return size

    def _repaired(self, content: bytes) -> bytes:
        text = self.decoder.decode(content, final=not content)
        if "\ufffd" in text and not self.has_warned:
            self.has_warned = True
            log.warning(
                f"Some characters of {STANDARD_INPUT} cannot be read as {self.encoding}, and stand as U+FFFD. "
                "If it has another encoding, give that with --encoding."
            )
        return text.translate(self.spaces).encode(errors="replace")


def _lines(pipe: _Pipe) -> TextsToLabel:
    with damage_named(STANDARD_INPUT):
        for line in io.BufferedReader(pipe):
            yield line.decode().removeprefix(BOM).strip(), []


def _cell(name: str, value: Any) -> str:
    if isinstance(value, float) and name != "label":
        return f"{value:.6f}"
    return as_text(value or "") if isinstance(value, str | None) else json.dumps(value, ensure_ascii=False)


def kept_names(keep: Sequence[str], ours: Sequence[str]) -> Iterator[str]:
    """A kept column gives way to one of ours, whatever the case of either, and takes no other kept column's name."""
    reserved = {name.casefold() for name in ours}
    taken = reserved | {name.casefold() for name in keep}
    for name in keep:
        if name.casefold() in reserved:
            while name.casefold() in taken:
                name = f"input_{name}"
        yield name


class Columns(NamedTuple):
    """What `predict` prints beside a text's label and its probability."""

    keep: Sequence[str] = ()
    every_class: bool = False
    explain: bool = False


class PredictionWriter:
    """Write CSV, in which a formula gets an apostrophe, or JSON Lines, in which all text stands as it is."""

    def __init__(
        self, model: Classifier, stream: TextIO, columns: Columns, jsonl: bool = False, cutoff: float = 0
    ) -> None:
        if not (0 <= cutoff <= 1 or cutoff == math.inf):
            raise InputError(f"The cutoff is {cutoff:g}. Give a probability between 0 and 1, such as 0.8.")
        self.model, self.stream, self.columns, self.jsonl, self.cutoff = model, stream, columns, jsonl, cutoff
        ours = ["text", "label", "probability", *(f"p_{name}" for name in model.card["classes"] if columns.every_class)]
        ours += ["words"] if columns.explain else []
        self.header = [*kept_names(columns.keep, ours), *ours]
        self.has_started = False
        self.waiting: list[tuple[str, list[str]]] = []
        self.characters = 0

    def _rows(self) -> Iterator[list[Any]]:
        """A blank text keeps its row, but gets no label."""
        found = self.model.stream(text for text, _ in self.waiting)
        for (_, kept), (text, label, sure, row) in zip(self.waiting, found, strict=True):
            is_blank = math.isnan(sure) or not text.strip()
            sure = round(sure, 6)
            said = [label if sure >= self.cutoff else None, sure]
            if self.columns.every_class:
                said += [round(value, 6) for value in row.tolist()]
            if self.columns.explain:
                words = [word for word, weight in self.model.explain(text)[:EXPLAINED] if weight > 0]
                said.append(words if self.jsonl else " ".join(words))
            yield [*kept, text, *([None] * len(said) if is_blank else said)]

    def flush(self) -> None:
        """Answer all that has come in."""
        if self.jsonl:
            for row in self._rows():
                line = json.dumps(dict(zip(self.header, row, strict=True)), ensure_ascii=False).translate(ESCAPES)
                self.stream.write(f"{printable(line) if self.stream.isatty() else line}\n")
        else:
            rows = itertools.chain([] if self.has_started else [self.header], self._rows())
            write_table(([*map(_cell, self.header, row)] for row in rows), self.stream)
        self.has_started, self.waiting, self.characters = True, [], 0
        self.stream.flush()

    def _answer_waiting(self) -> None:
        if self.waiting:  # or else the header would come before a faulty file is named
            self.flush()

    def write_file(self, path: str, column: str | list[str] = "text", encoding: str | None = None) -> None:
        """The path "-" is standard input: lines, or a table if there are columns to keep."""
        keep = self.columns.keep
        breaks = "" if self.jsonl else OTHER_BREAKS  # JSON can escape them
        if keep:
            breaks += "\r"  # the readers of tables would end a row there
        pipe = _Pipe(self._answer_waiting, encoding or "utf-8", breaks)
        if path == "-" and not keep:
            self.write(_lines(pipe))
        else:
            from domainvec.read.files.given_texts import read_texts

            self.write(read_texts(path, column, "utf-8" if path == "-" else encoding, keep, pipe))

    def write(self, inputs: TextsToLabel) -> None:
        for text, kept in inputs:
            self.waiting.append((text, kept))
            self.characters += len(text)
            if len(self.waiting) == TEXTS_AT_ONCE or self.characters >= CHARACTERS_AT_ONCE:
                self.flush()
        self.flush()
