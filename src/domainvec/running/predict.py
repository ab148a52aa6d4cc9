"""The commands `predict` and `evaluate`. A server has few packages, so what needs more is imported on use."""

import itertools
import json
import math
import os
import stat
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

import numpy as np

from domainvec.data.files.piped import STANDARD_INPUT, piped_lines
from domainvec.data.spreadsheets import as_text, from_text, write_table
from domainvec.errors import InputError, printable
from domainvec.model.classifier import Model
from domainvec.model.decision import Labels

if TYPE_CHECKING:
    from domainvec.study import Source

NAMED = 20


def _inputs(path: str) -> Iterator[tuple[str, os.stat_result]]:
    if path == "-":
        yield STANDARD_INPUT, os.fstat(sys.stdin.fileno())
    else:
        from domainvec.data.files.locate import hidden_in, paths

        yield from ((str(file), file.stat()) for file in paths(path) if not hidden_in(Path(path), file))


def check_apart(path: str, stream: TextIO) -> None:
    """Output that goes into the input would be read in turn, without end."""
    try:
        output = os.fstat(stream.fileno())
        inputs = _inputs(path) if stat.S_ISREG(output.st_mode) else iter(())
        name = next((name for name, status in inputs if os.path.samestat(status, output)), None)
    except OSError:  # a stream in memory, or a fault that the reader will name
        return
    if name:
        raise InputError(f"The output goes into {name}, which is being read. Send it to a file elsewhere.")


def read_records(
    path: str, column: str | list[str], encoding: str | None, keep: Sequence[str]
) -> Iterator[tuple[str, list[str]]]:
    """Each text with its kept values. "-" is standard input: lines, or a table if there are columns to keep."""
    if path == "-" and not keep:
        return ((line, []) for line in piped_lines(encoding))
    from domainvec.data.files.texts import records

    return records(path, column, encoding, keep)


def _rows(model: Model, records: Iterable[tuple[str, list[str]]], every_class: bool) -> Iterator[list[Any]]:
    """A blank text keeps its row, but gets no label."""
    records, again = itertools.tee(records)
    for (_, kept), (text, label, sure, row) in zip(records, model.stream(text for text, _ in again), strict=True):
        said = [label, *(round(float(value), 6) for value in (sure, *(row if every_class else ())))]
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
    records: Iterable[tuple[str, list[str]]],
    keep: Sequence[str],
    every_class: bool,
    stream: TextIO,
    jsonl: bool = False,
) -> None:
    """As CSV, in which a formula gets an apostrophe, or as JSON Lines, in which all text stands as it is."""
    ours = ["text", "label", "probability", *(f"p_{name}" for name in model.card["classes"] if every_class)]
    header = [*_kept_names(keep, ours), *ours]
    rows = _rows(model, records, every_class)
    first = list(itertools.islice(rows, 1))  # a faulty file is named before any output
    if jsonl:
        lines = (
            json.dumps(dict(zip(header, row, strict=True)), ensure_ascii=False) for row in itertools.chain(first, rows)
        )
        stream.writelines(f"{line}\n" for line in (map(printable, lines) if stream.isatty() else lines))
    else:
        write_table(([*map(_cell, header, row)] for row in itertools.chain([header], first, rows)), stream)


def _labelled(model: Model, source: "Source") -> tuple[list[str], Labels]:
    """The texts, and a row of 0 and 1 for each in the order of the model's classes."""
    from domainvec.data.labels.classes import spelling
    from domainvec.data.labels.labelled import Notes, read_sentences

    classes = model.card["classes"]
    numbers = {spelling(name): number for number, name in enumerate(classes)}
    sentences = read_sentences([source.model_copy(update={"multilabel": model.multilabel})], notes=(notes := Notes()))
    # A model may know the classes by the numbers for which this file has names.
    for number, name in enumerate(notes.classes):
        if str(number) in numbers:
            numbers.setdefault(spelling(name), numbers[str(number)])
    held = np.zeros((len(sentences), len(classes)), np.int64)
    for row, sentence in zip(held, sentences, strict=True):
        whole = " ".join(sentence.labels)  # the reader may have split one name at its spaces
        for label in [whole] if spelling(whole) in numbers else sentence.labels:
            if spelling(label) not in numbers:
                known = ", ".join(classes[:NAMED]) + (", …" if len(classes) > NAMED else "")
                raise InputError(f'{sentence.place} has the label "{label}", but the model knows {known}. Correct it.')
            row[numbers[spelling(label)]] = 1
    return [sentence.text for sentence in sentences], held


def _is_chance(matches: int, expected: float) -> bool:
    """Whether chance alone gives so many at least once in a thousand times, by Poisson's law."""
    fewer = sum(math.exp(count * math.log(expected) - expected - math.lgamma(count + 1)) for count in range(matches))
    return 1 - fewer >= 0.001


def _new(model: Model, texts: list[str], held: Labels) -> tuple[list[str], Labels, list[str]]:
    """The rows that the model did not learn from, and what to say about the others.

    A row that matches by chance is as good as drawn at random, so to leave it out moves the score neither way.
    """
    if not model.learned:
        return texts, held, ["This model cannot tell which sentences it learned from. Any such here raise its score."]
    matches = model.learned.matches(texts)
    if not matches.any():
        return texts, held, []
    left_out = f"Left out {matches.sum():,} of {len(texts):,} sentences"
    expected = model.learned.chance * len(set(texts))
    if _is_chance(len(set(itertools.compress(texts, matches))), expected):
        note = f"{left_out} to be safe. They match the model's short hashes, but so many new ones do by chance."
    elif by_chance := round(model.learned.chance * np.sum(~matches)):
        note = f"{left_out}, since the model learned from them, but for about {by_chance:,} that match by chance."
    else:
        note = f"{left_out}, since the model learned from them."
    return list(itertools.compress(texts, ~matches)), held[~matches], [note]


def study_texts(results: Path) -> list[str]:
    """The labelled texts of the study in this folder, if there is one."""
    from domainvec.data.files.texts import records

    try:
        return [from_text(text) for text, _ in records(str(results / "task.csv"), encoding="utf-8")]
    except InputError:  # there is no such file, or it is another program's
        return []


def evaluate(folder: Path, source: "Source") -> str:
    """The model's score on new labelled sentences, in the study's own measure, and how it does on each class."""
    from domainvec.evaluation.measures import f1, resampled_f1
    from domainvec.report.classes import per_class
    from domainvec.report.layout import terminal

    model = Model.load(folder)
    model.recall(study_texts(folder.resolve().parent))
    classes = model.card["classes"]
    positive = model.decision.positive
    texts, held, notes = _new(model, *_labelled(model, source))
    if not texts:
        return " ".join([*notes, "So there is no score. Give sentences that it never had."])
    truth = held if model.multilabel else held.argmax(axis=1)
    predicted = model.decision.labels(model.probabilities(texts))

    low, high = np.quantile(resampled_f1(truth, predicted, len(classes), positive), [0.025, 0.975]).clip(0, 1)
    measure = "Macro F1" if positive is None else f'F1 of "{printable(classes[positive])}"'
    interval = f" (95% interval {low:.3f} to {high:.3f})" if high - low >= 0.001 else ""
    lines = [f"{measure}: {f1(truth, predicted, len(classes), positive):.3f} on {len(truth):,} sentences{interval}."]
    if not model.multilabel:
        lines.append(f"Accuracy: {np.mean(truth == predicted):.3f}.")
    lines += notes
    if absent := int(np.sum(held.sum(axis=0) == 0)):
        lines.append(f"The rows lack {absent} of the model's classes. Such a class counts only if it is predicted.")
    return "\n".join([*lines, "", terminal(per_class(truth, predicted, classes))])
