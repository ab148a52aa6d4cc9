"""The labelled and the unlabelled text of a task, on its official split."""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np

from benchmarks.archives import archive_path
from benchmarks.domains.studies import official, shipped
from benchmarks.few_labels.settings import DRAWS, INTENTS
from benchmarks.pieces import Part
from domainvec.read.files.documents import documents
from domainvec.read.files.locate import locate
from domainvec.read.labels.annotations import DEV, TEST, TRAIN, part_of
from domainvec.read.labels.labelled import read_sentences
from domainvec.read.text.copies import quotes
from domainvec.settings import Source, load_study

DOMAIN_WORDS = 2_000_000


def _part(sentences: Sequence[Any]) -> Part:
    return Part(np.array([each.text for each in sentences], object), np.array([each.labels[0] for each in sentences]))


def intents(data_dir: str, name: str, part: str) -> Part:
    folder, path = f"*/Datasets/{name.upper()}/{part}", str(archive_path(data_dir, "intents"))
    return _part(read_sentences([Source(path=path, members=f"{folder}/seq.in", labels=f"{folder}/label")]).examples)


def _sources(data_dir: str, name: str, key: str) -> list[Source]:
    return locate(load_study(official(shipped(name, data_dir))), archive_path(data_dir, "intents").parent).sources[key]


def parts(data_dir: str, name: str) -> dict[int, Part]:
    """Train, dev and test. A task without a dev part gets an empty one."""
    if name in INTENTS:
        return {at: intents(data_dir, name, part) for at, part in ((TRAIN, "train"), (DEV, "valid"), (TEST, "test"))}
    found = read_sentences(_sources(data_dir, name, "task")).examples
    return {at: _part([each for each in found if part_of(each.row.file.split("/")) == at]) for at in (TRAIN, DEV, TEST)}


def labelled(data_dir: str, name: str, labels: int) -> list[Part]:
    """The intents come with one usual draw of each size."""
    if name in INTENTS:
        return [intents(data_dir, name, f"train_{labels // INTENTS[name]}")]
    return parts(data_dir, name)[TRAIN].draws(labels, DRAWS)


def _domain_text(data_dir: str, name: str) -> list[str]:
    found = [document.plain() for source in _sources(data_dir, name, "domain") for document in documents(source)]
    np.random.default_rng(0).shuffle(found)
    return found[: np.searchsorted(np.cumsum([len(text.split()) for text in found]), DOMAIN_WORDS)]


def unlabelled(data_dir: str, name: str) -> list[str]:
    """The training texts that are no dev or test text, and the domain's documents that quote none."""
    given = parts(data_dir, name)
    held_out = [*given[DEV].texts, *given[TEST].texts]
    spelled = {text.casefold() for text in held_out}
    texts = [text for text in given[TRAIN].texts if text.casefold() not in spelled]
    if name in INTENTS:
        return texts
    domain = _domain_text(data_dir, name)
    return [*texts, *itertools.compress(domain, quotes(domain, held_out).sum(axis=1) == 0)]
