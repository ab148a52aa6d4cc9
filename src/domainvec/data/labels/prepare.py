"""Make the task: check the classes of labelled sentences, and give each sentence its fold."""

import hashlib
import logging
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from domainvec.data.files.checksums import describe
from domainvec.data.files.columns import as_string
from domainvec.data.files.locate import paths
from domainvec.data.files.records import MINUS_ONE
from domainvec.data.labels.classes import classes, positive_class, spelling
from domainvec.data.labels.folds import Numbers, given_folds, grouped_folds, random_folds
from domainvec.data.labels.labelled import Notes, Sentence, is_multilabel, read_sentences
from domainvec.data.labels.parts import TRAIN
from domainvec.data.labels.task import Task, TaskCard
from domainvec.data.text.near_copies import near_copies
from domainvec.errors import InputError
from domainvec.model.tokeniser import MAX_TOKENS, tokenise
from domainvec.study import FOLDS, Source

log = logging.getLogger(__name__)

Members = dict[str, list[int]]  # the sentences of each class
SEVERAL = (list, tuple, set, frozenset)  # what can hold the labels of one text


def _limited_tokens(text: str, place: str) -> list[str]:
    tokens = tokenise(text)
    if len(tokens) > MAX_TOKENS:
        raise InputError(f"{place} has {len(tokens):,} tokens, over the limit of {MAX_TOKENS:,}. Split the text.")
    return tokens


def _copies(sentences: Sequence[Sentence]) -> Numbers:
    """For each sentence, the position of the first with the same tokens."""
    firsts: dict[bytes, int] = {}
    texts = (" ".join(_limited_tokens(sentence.text, sentence.place)) for sentence in sentences)
    return np.array([firsts.setdefault(hashlib.sha256(text.encode()).digest(), at) for at, text in enumerate(texts)])


def _members(sentences: Sequence[Sentence]) -> Members:
    written = [label for sentence in sentences for label in sentence.labels]
    names = classes(written)
    class_of = {label: names[spelling(label)] for label in set(written)}
    members: Members = {name: [] for name in names.values()}
    for at, sentence in enumerate(sentences):
        for name in {class_of[label] for label in sentence.labels}:
            members[name].append(at)
    return members


def _check_sizes(origin: str, sentences: Sequence[Sentence], members: Members, copies: Numbers, split: str) -> None:
    if len(members) < 2:
        has = f'only the label "{next(iter(members))}"' if members else "no labels"
        raise InputError(f"{origin} has {has}. Add examples of another class.")
    needed = 3 if split == "given" else FOLDS
    for name, found in sorted(members.items(), key=lambda item: len(item[1])):
        start = f'{sentences[found[0]].place} has the label "{name}", which has {len(found):,} example(s)'
        if len(found) < needed:
            raise InputError(
                f"{start} but needs {needed}, one for each fold. "
                "Correct it, add examples, or merge it into another class."
            )
        if split == "random" and (distinct := len(set(copies[found]))) < needed:
            raise InputError(
                f"{start}, but they repeat only {distinct} distinct sentence(s). Identical sentences share a fold, "
                f"so it needs {needed}. Add other sentences, or merge it into another class."
            )


def _strata(members: Members, copies: Numbers) -> Numbers:
    """Each sentence counts under the rarest class that it or a copy has, so that rare ones reach every fold."""
    strata = np.full(len(copies), len(members))
    firsts = [np.unique(copies[found]) for found in members.values()]
    for number in sorted(range(len(firsts)), key=lambda number: -len(firsts[number])):
        strata[firsts[number]] = number
    return strata[copies]


def _check_folds(sentences: Sequence[Sentence], members: Members, folds: Numbers, split: str) -> None:
    places = {name: set(folds[found]) for name, found in members.items()}
    for name, found in members.items():
        if TRAIN not in places[name] if split == "given" else len(places[name]) < 3:  # a run holds two folds back
            raise InputError(
                f'{sentences[found[0]].place} has the label "{name}", which a run\'s training sentences '
                "could lack. Add examples to other groups or to train, or merge it into another class."
            )
    if lacking := len(set(folds) - set.intersection(*places.values())):
        log.warning(f"{lacking} fold(s) lack a class, which they cannot judge.")


def _repeated_across_folds(copies: Numbers, folds: Numbers) -> int:
    places = defaultdict(list)
    for first, fold in zip(copies.tolist(), folds.tolist(), strict=True):
        places[first].append(fold)
    return sum(len(found) for found in places.values() if len(set(found)) > 1)


def _task(
    origin: str,
    sentences: Sequence[Sentence],
    split: str,
    positive: bool | str | None,
    seed: int,
    multilabel: bool,
    hidden_test: bool = False,
) -> Task:
    same, members = _copies(sentences), _members(sentences)
    _check_sizes(origin, sentences, members, same, split)
    copies = near_copies([sentence.text for sentence in sentences])
    strata = _strata(members, copies)
    if split == "given":
        folds = given_folds(sentences, strata, copies, seed, hidden_test)
    elif split == "grouped":
        folds = grouped_folds(sentences, strata, copies, seed)
    else:
        folds = random_folds(strata, copies, seed)
    _check_folds(sentences, members, folds, split)
    if repeated := _repeated_across_folds(copies, folds):
        log.warning(f"{repeated:,} sentences also stand in another fold, which can raise every model's scores.")

    counts = {name: len(found) for name, found in members.items()}
    labels = np.zeros((len(sentences), len(members)) if multilabel else len(sentences), np.int64)
    for number, found in enumerate(members.values()):
        if multilabel:
            labels[found, number] = 1
        else:
            labels[found] = number
    if multilabel:
        unused = "" if positive is None else ", so positive is not used"
        label, measure = None, f"Scores are macro F1 over {len(counts)} labels, several to a sentence{unused}."
    else:
        label, measure = positive_class(counts, positive)
    card: TaskCard = {
        "sources": [],
        "classes": counts,
        "positive": label,
        "measure": measure,
        "split": split,
        "repeated_across_folds": repeated,
        "distinct": len(set(same.tolist())),
        "multilabel": multilabel,
    }
    return Task([sentence.text for sentence in sentences], labels, folds, card, copies)


def prepare_task(sources: Sequence[Source], split: str, positive: bool | str | None, seed: int) -> Task:
    apart = [Source(path=source.labels) for source in sources if source.labels and any(paths(source.labels))]
    described, notes = [describe(source) for source in (*sources, *apart)], Notes()
    sentences = read_sentences(sources, split, notes)
    hidden_test = MINUS_ONE in notes.left_out
    task = _task(str(sources[0].path), sentences, split, positive, seed, is_multilabel(sources), hidden_test)
    task.card.update({"sources": described, "left_out": dict(notes.left_out), "encodings": dict(notes.tally.encodings)})
    log.warning(task.card["measure"])
    return task


def task_from_lists(
    texts: Iterable[str], labels: Iterable[Any], positive: bool | str | None = None, seed: int = 0
) -> Task:
    """A task in random folds. Its classes are the labels as text, as a file would have them.

    If any label is a list, tuple or set, the task is multilabel. So it is for a matrix of 0 and 1, whose classes are
    the numbers of its columns.
    """
    if getattr(labels, "ndim", 1) == 2:
        matrix = np.asarray(labels)
        if matrix.shape[1] > 1 and not np.isin(matrix, (0, 1)).all():
            raise InputError("A matrix of labels may hold only 0 and 1. Give a list of labels for each text instead.")
        labels = matrix[:, 0] if matrix.shape[1] == 1 else [np.flatnonzero(row) for row in matrix]
    texts, labels = list(texts), [label.tolist() if hasattr(label, "tolist") else label for label in labels]
    if len(texts) != len(labels):
        raise InputError(f"There are {len(texts):,} texts but {len(labels):,} labels. Give one for each text.")
    multilabel = any(isinstance(label, SEVERAL) for label in labels)
    sentences = []
    for number, (text, label) in enumerate(zip(texts, labels, strict=True), 1):
        place = f"Text {number}"
        if not (isinstance(text, str) and text.strip()):
            raise InputError(f"{place} is {text!r:.40}, which is no sentence. Leave it out.")
        given = label if isinstance(label, SEVERAL) else [label]
        names = tuple(name for name in map(as_string, given) if name)
        if not (names or multilabel):
            raise InputError(f"{place} has no label. Give it one, or leave it out.")
        sentences.append(Sentence(text, names, place, "The list of texts"))
    return _task("The list of texts", sentences, "random", positive, seed, multilabel)
