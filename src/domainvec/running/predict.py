"""The command `predict`. Standard input needs fewer packages than a file, so a file's are imported on use."""

import io
import itertools
import json
import os
import stat
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, TextIO

from domainvec.data.files.damage import STANDARD_INPUT, damage_named
from domainvec.data.spreadsheets import BOM, as_text, write_table
from domainvec.errors import InputError, printable
from domainvec.model.classifier import Model

TextsToLabel = Iterable[tuple[str, list[str]]]  # each text, with its values in the columns to keep


def _files(path: str) -> Iterator[tuple[str, os.stat_result]]:
    if path == "-":
        yield STANDARD_INPUT, os.fstat(sys.stdin.fileno())
    else:
        from domainvec.data.files.locate import hidden_in, paths

        yield from ((str(file), file.stat()) for file in paths(path) if not hidden_in(Path(path), file))


def check_apart(path: str, stream: TextIO) -> None:
    """Output that goes into the input would be read in turn, without end."""
    try:
        output = os.fstat(stream.fileno())
        files = _files(path) if stat.S_ISREG(output.st_mode) else iter(())
        name = next((name for name, status in files if os.path.samestat(status, output)), None)
    except OSError:  # a stream in memory, or a fault that the reader will name
        return
    if name:
        raise InputError(f"The output goes into {name}, which is being read. Send it to a file elsewhere.")


def piped_lines(encoding: str | None = None) -> Iterator[str]:
    """Every line of standard input, blank ones too."""
    with damage_named(STANDARD_INPUT):
        for line in io.TextIOWrapper(sys.stdin.buffer, encoding or "utf-8"):
            yield line.removeprefix(BOM).strip()


def read_inputs(path: str, column: str | list[str], encoding: str | None, keep: Sequence[str]) -> TextsToLabel:
    """The path "-" is standard input: lines, or a table if there are columns to keep."""
    if path == "-" and not keep:
        return ((line, []) for line in piped_lines(encoding))
    from domainvec.data.files.texts import read_texts

    return read_texts(path, column, encoding, keep)


def _rows(model: Model, inputs: TextsToLabel, every_class: bool) -> Iterator[list[Any]]:
    """A blank text keeps its row, but gets no label."""
    inputs, again = itertools.tee(inputs)
    for (_, kept), (text, label, sure, row) in zip(inputs, model.stream(text for text, _ in again), strict=True):
        probabilities = [sure, *row] if every_class else [sure]
        said = [label, *(round(float(value), 6) for value in probabilities)]
        yield [*kept, text, *(said if text.strip() else [None] * len(said))]


def _cell(name: str, value: Any) -> str:
    if isinstance(value, float) and name != "label":
        return f"{value:.6f}"
    return as_text(value or "") if isinstance(value, str | None) else json.dumps(value, ensure_ascii=False)


def _kept_names(keep: Sequence[str], ours: Sequence[str]) -> Iterator[str]:
    """A kept column gives way to one of ours, whatever the case of either, and takes no other kept column's name."""
    reserved = {name.casefold() for name in ours}
    taken = reserved | {name.casefold() for name in keep}
    for name in keep:
        if name.casefold() in reserved:
            while name.casefold() in taken:
                name = f"input_{name}"
        yield name


def write_predictions(
    model: Model,
    inputs: TextsToLabel,
    keep: Sequence[str],
    every_class: bool,
    stream: TextIO,
    jsonl: bool = False,
) -> None:
    """As CSV, in which a formula gets an apostrophe, or as JSON Lines, in which all text stands as it is."""
    ours = ["text", "label", "probability", *(f"p_{name}" for name in model.card["classes"] if every_class)]
    header = [*_kept_names(keep, ours), *ours]
    rows = _rows(model, inputs, every_class)
    rows = itertools.chain(list(itertools.islice(rows, 1)), rows)  # a faulty file is named before any output
    if not jsonl:
        write_table(([*map(_cell, header, row)] for row in itertools.chain([header], rows)), stream)
        return
    for row in rows:
        line = json.dumps(dict(zip(header, row, strict=True)), ensure_ascii=False)
        print(printable(line) if stream.isatty() else line, file=stream)
