"""The command `suggest`."""

import codecs
import logging
import random
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, TextIO

from domainvec.classify.suggesting import suggest
from domainvec.classify.text_classifier import TextClassifier
from domainvec.encode.domain_vectors import DomainVectors
from domainvec.encode.fitted import FittedVectors
from domainvec.errors import InputError
from domainvec.read.files.columns import TITLES, Column, Columns, matches
from domainvec.read.files.documents import READERS, Document, file_documents, has_records
from domainvec.read.files.file import File
from domainvec.read.files.given_texts import NAME_THE_TEXT, given_source, read_given
from domainvec.read.files.locate import paths
from domainvec.read.files.rows import rows
from domainvec.read.labels.annotations import Labelled, SeveralLabels
from domainvec.read.labels.cells import is_gap
from domainvec.read.labels.labelled import read_sentences
from domainvec.read.labels.task import texts_in
from domainvec.read.spreadsheets import BOM, as_text, write_table
from domainvec.read.text.sentences import sentences
from domainvec.running.predict import kept_names
from domainvec.serve import classifier, static_encoder
from domainvec.serve.loading import load_classifier
from domainvec.settings import Source

log = logging.getLogger(__name__)

LONGEST = 30_000  # a text is cut at so many characters, since Excel spills a cell of over 32,767 into further rows
WEIGHED = 10_000  # to judge more texts in a round would take longer than to fit the model
QUICK_RUNS = 1  # the margins only rank the texts, so they need no finely fitted shares
WAYS_OUT = {name: f'A file for --labels needs the column "{name}".' for name in ("text", "label")}
# A file of labels with such a column would have it read before the text.
READ_AS_TEXT = [name for name in TITLES if name != "subject"]


class Candidate(NamedTuple):
    text: str
    place: str
    document: str = ""  # the document that the text is a part of
    has_label: bool = False  # whether its own table gives it a label
    kept: Sequence[str] = ()  # its values in the columns to keep


def _rows(file: File, kept: Columns) -> Iterator[Candidate]:
    columns = {"text": Column(file.source.text, NAME_THE_TEXT), "given": Column("label", "", required=False)}
    for row in rows(file, {**columns, **kept}):
        label = row.values.get("given", "")
        values = [row.values.get(field, "") for field in kept]
        yield Candidate(row.values["text"], row.place, has_label=not is_gap(label) and label != "[]", kept=values)


def _has_columns(file: File, kept: Columns) -> bool:
    """A pipe or a text file counts as a table if one of its first cells names a column to keep."""
    if has_records(file):
        return file.format != "bio"
    return file.format == "text" and matches(re.split(r'[,;\t|"\n]', file.opening(1000)), kept) > 0


def _parts(document: Document, is_text_file: bool) -> Iterator[Candidate]:
    """A text file is cut into lines, and any other into sentences."""
    if not is_text_file and document.unit != "page":
        yield from (Candidate(text, document.place, document.id) for text in sentences(document.plain()))
        return
    for number, line in enumerate(document.content.split("\n"), 1):
        for text in [line.strip()] if is_text_file else sentences(line):
            yield Candidate(text, f"{document.place}, {document.unit} {number}", document.id)


def _candidates(file: File, whole: bool) -> Iterator[Candidate]:
    if has_records(file):
        yield from _rows(file, {})
        return
    is_text_file = file.format == "text"
    for document in file_documents(file):
        if whole or (is_text_file and not document.unit):  # the documents of a large text file are its lines
            yield Candidate(" ".join(document.plain().split()), document.place)
        else:
            yield from _parts(document, is_text_file)


def read_pool(source: Source, whole: bool = False, keep: Sequence[str] = ()) -> list[Candidate]:
    """Read the texts to choose from. With `whole`, a document is one text. With `keep`, only tables count."""
    kept = {f"keep {at}": Column(name, "Correct the name after --keep.") for at, name in enumerate(keep)}
    no_tables: list[str] = []

    def read(file: File) -> Iterator[Candidate]:
        if not keep:
            yield from _candidates(file, whole)
        elif _has_columns(file, kept):
            yield from _rows(file, kept)
        else:
            no_tables.append(file.name)

    found = list(read_given(source, lambda file: read if file.format in READERS else None, lenient=True))
    if no_tables and not found:
        raise InputError(
            f'{no_tables[0]} is no table with a column "{keep[0]}". Leave out --keep: '
            "the column place says where each text is from."
        )
    if no_tables:
        log.warning(f"Skipped {len(no_tables):,} file(s) with no columns to keep, such as {no_tables[0]}.")
    return [one._replace(text=one.text[:LONGEST].rstrip()) for one in found if one.text]


def _read_labels(patterns: Sequence[str], encoding: str | None) -> Labelled:
    """The shell has made the output's file by now, so a pattern may match an empty one."""
    # --encoding is that of the texts. The labels are in UTF-8 as we wrote them, or in what a spreadsheet chose.
    shared = encoding if encoding and codecs.lookup(encoding).name == "utf-8" else None
    sources = [given_source(pattern, encoding=shared) for pattern in patterns]
    sources = [source for source in sources if any(path.stat().st_size for path in paths(str(source.path)))]
    if not sources:
        return Labelled()
    try:
        return read_sentences(sources, ways_out=WAYS_OUT)
    except SeveralLabels:
        sources = [source.model_copy(update={"multilabel": True}) for source in sources]
        return read_sentences(sources, ways_out=WAYS_OUT)


def _by_quick_model(encoder: Path, pool: Sequence[Candidate], count: int, given: Labelled) -> list[Candidate]:
    examples = given.examples
    labelled = {example.text for example in examples}
    done = {one.text for one in pool if one.has_label}
    # A row that was left empty is not offered again, unless the labels stand in a table of all the texts.
    passed = set(given.unlabelled)
    if 2 * len(passed) < len({one.text for one in pool} - labelled):
        done |= passed

    model = TextClassifier(DomainVectors.from_pretrained(encoder), runs=QUICK_RUNS)
    if len({label for example in examples for label in example.spellings}) > 1:
        labels = [example.labels if given.multilabel else example.labels[0] for example in examples]
        model.fit([example.text for example in examples], labels)
        done -= labelled  # the model leaves these out itself, with their near copies
    elif examples:
        log.warning("The labels have only one class, so the choice is spread over all the topics.")
        done |= labelled
    pool = [one for one in pool if one.text not in done]
    size = max(WEIGHED, 100 * count)
    if len(pool) > size:
        drawn = random.Random(len(examples)).sample(pool, size)  # each round draws others
        pool = drawn + [one for one in pool if one.text in labelled]
    return [pool[at] for at in model.suggest([one.text for one in pool], count)]


def _by_study(results: Path, pool: Sequence[Candidate], count: int) -> list[Candidate]:
    task = texts_in(results / "task.csv")
    model = None
    if (results / "best" / classifier.CARD).is_file():
        model = load_classifier(results / "best")
        model.recall(task)
    labelled = task + [one.text for one in pool if one.has_label]
    chosen = suggest(
        [one.text for one in pool], count, lambda: FittedVectors.load(results / "encoder"), model, labelled
    )
    return [pool[at] for at in chosen]


def write_suggestions(
    results: Path,
    source: Source,
    count: int,
    stream: TextIO,
    labels: Sequence[str] = (),
    whole: bool = False,
    keep: Sequence[str] = (),
) -> None:
    """Write a CSV that Excel opens, and that is a task once its labels are filled in.

    Where the texts are parts of several documents, a column names those, so that a study keeps each in one fold.
    """
    if not (results / "encoder" / static_encoder.CARD).is_file():
        raise InputError(f"{results} has no folder encoder. Run the study, and give its results/NAME.")
    pool = read_pool(source, whole, keep)
    if labels:
        chosen = _by_quick_model(results / "encoder", pool, count, _read_labels(labels, source.encoding))
    else:
        chosen = _by_study(results, pool, count)
    header = ["text", "label", "place"]
    if len({one.document for one in pool} - {""}) > 1:
        header.append("document")
    header = [*kept_names(keep, [*header, *READ_AS_TEXT]), *header]
    lines = [header, *([*one.kept, one.text, "", one.place, one.document] for one in chosen)]
    if not stream.isatty():
        stream.write(BOM)
    write_table(([*map(as_text, line[: len(header)])] for line in lines), stream)
