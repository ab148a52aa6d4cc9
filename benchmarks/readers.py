"""A reader for each form of data set. datasets.yaml has their arguments."""

import csv
import io
import itertools
import re
from ast import literal_eval
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.case import Collection, Part, Task
from domainvec.read.files.documents import documents
from domainvec.read.files.file import File
from domainvec.read.files.walk import read_files
from domainvec.read.labels.annotations import DEV, TEST, TRAIN, part_of
from domainvec.read.labels.labelled import read_sentences
from domainvec.read.text.copies import quotes
from domainvec.settings import Source

DOMAIN_WORDS = 2_000_000
HELD_OUT, MOST_LABELS = 3000, 6000  # of a data set that has no test part
PASSAGE_WORDS = 50
STRING = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\"""")

Sources = Sequence[Source]


def _part(examples: Sequence[Any], names: Mapping[str, str]) -> Part:
    labels = [str(example.labels[0]) for example in examples]
    return Part.of([example.text for example in examples], [names.get(label, label) for label in labels])


def unlabelled(train: Part, held_out: list[str], domain: Sequence[str] = ()) -> list[str]:
    """The training texts that are no held-out text, and the domain's documents that quote none."""
    spelled = {text.casefold() for text in held_out}
    texts = [text for text in train.texts if text.casefold() not in spelled]
    return [*texts, *itertools.compress(domain, quotes(domain, held_out).sum(axis=1) == 0)] if domain else texts


def official(
    task: Sources, domain: Sources, measure: str, names: Mapping[int, str] | None = None, members: Any = None
) -> Task:
    """The names of the task's files tell its parts. `names` has a name for each class that the files give a code."""
    examples = read_sentences([source.model_copy(update={"members": members or source.members}) for source in task])
    by_code = {str(code): name for code, name in (names or {}).items()}
    train, dev, test = (
        _part([each for each in examples.examples if part_of(each.row.file.split("/")) == part], by_code)
        for part in (TRAIN, DEV, TEST)
    )
    found = [document.plain() for source in domain for document in documents(source)]
    np.random.default_rng(0).shuffle(found)
    sample = found[: np.searchsorted(np.cumsum([len(text.split()) for text in found]), DOMAIN_WORDS)]
    return Task(train, test, unlabelled(train, [*dev.texts, *test.texts], sample), measure)


def intents(task: Sources, folder: str, strange: str | None = None) -> Task:
    """The usual draw has five labels to a class. The first of each class make the draw of one to a class."""

    def part(name: str) -> Part:
        source = Source(path=task[0].path, members=f"{folder}/{name}/seq.in", labels=f"{folder}/{name}/label")
        return _part(read_sentences([source]).examples, {})

    train, dev, test, five = map(part, ("train", "valid", "test", "train_5"))
    one = five.take(np.sort(np.unique(five.labels, return_index=True)[1]))
    no_class = tuple(part(strange).texts) if strange else ()
    return Task(train, test, unlabelled(train, [*dev.texts, *test.texts]), "accuracy", (one, five), no_class)


def _member(task: Sources, name: str) -> str:
    def whole(file: File) -> Iterator[str]:
        yield file.text.read()

    return next(read_files(Source(path=task[0].path, members=f"*{name}", encoding="utf-8"), lambda _: whole, name))


def _table(task: Sources, name: str) -> list[dict[str, str]]:
    return list(csv.DictReader(io.StringIO(_member(task, name))))


def _distinct(rows: Sequence[tuple[str, str]]) -> Part:
    labels = {text.strip(): label for text, label in rows if text.strip()}
    return Part.of(list(labels), list(labels.values()))


def _split(whole: Part) -> Task:
    order = np.random.default_rng(0).permutation(len(whole.texts))
    train = whole.take(order[HELD_OUT : HELD_OUT + MOST_LABELS])
    return Task(train, whole.take(order[:HELD_OUT]), list(train.texts), "macro F1")


def chinese(task: Sources) -> Task:
    names = {"0": "negative", "1": "positive"}
    return _split(_distinct([(row["review"], names[row["label"]]) for row in _table(task, "waimai_10k.csv")]))


def thai(task: Sources) -> Task:
    files = {"positive": "/pos.txt", "neutral": "/neu.txt", "negative": "/neg.txt", "question": "/q.txt"}
    return _split(_distinct([(line, name) for name, file in files.items() for line in _member(task, file).split("\n")]))


def german(task: Sources) -> Task:
    def part(name: str) -> Part:
        lines = _member(task, f"germeval2018.{name}.txt").strip().split("\n")
        return _distinct([(text, label) for text, label, _ in (line.rsplit("\t", 2) for line in lines)])

    train, test = part("training"), part("test")
    return Task(train, test, unlabelled(train, list(test.texts)), "macro F1")


def scifact(task: Sources) -> Collection:
    """BEIR's test queries are the validation claims. An abstract is a printed array of sentences."""
    abstracts = {
        row["doc_id"]: " ".join([row["title"], *map(literal_eval, STRING.findall(row["abstract"]))])
        for row in _table(task, "corpus_train.csv")
    }
    claims = _table(task, "claims_validation.csv")
    grades = {row["id"]: dict.fromkeys(re.findall(r"\d+", row["cited_doc_ids"]), 1) for row in claims}
    return Collection(abstracts, {row["id"]: row["claim"] for row in claims}, grades)


def smart(task: Sources, files: Sequence[str]) -> Collection:
    """A record starts with .I, and its text with .W. Records are numbered by position."""

    def texts(content: str) -> dict[str, str]:
        records = re.split(r"^\.I .*\n", content, flags=re.MULTILINE)[1:]
        return {str(at): " ".join(record.partition(".W")[2].split()) for at, record in enumerate(records, 1)}

    abstracts, queries, judgements = (_member(task, name) for name in files)
    grades: dict[str, dict[str, int]] = {}
    for query, document, grade in map(str.split, judgements.strip().splitlines()):
        if int(grade) > 0:
            grades.setdefault(query, {})[document] = 1
    return Collection(texts(abstracts), texts(queries), grades)


def passages(general: Sources, count: int) -> list[str]:
    """The first stretches of the text, all of one length."""

    def stretches() -> Iterator[str]:
        for document in documents(general[0]):
            words = document.plain().split()
            starts = range(0, len(words) - PASSAGE_WORDS + 1, PASSAGE_WORDS)
            yield from (" ".join(words[start : start + PASSAGE_WORDS]) for start in starts)

    return list(itertools.islice(stretches(), count))


READERS = {reader.__name__: reader for reader in (official, intents, chinese, thai, german, scifact, smart, passages)}


def read(data_dir: str, reader: str, **arguments: Any) -> Any:
    for role in arguments.keys() & {"task", "domain", "general"}:
        arguments[role] = [Source(**each | {"path": str(Path(data_dir, each["path"]))}) for each in arguments[role]]
    return READERS[reader](**arguments)
