"""Make the task, from a study's files or from lists: draw its folds, and say in plain words how that was done."""

import logging
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold

from domainvec.core.texts import checked
from domainvec.errors import InputError
from domainvec.read.files.checksums import describe
from domainvec.read.files.columns import as_string
from domainvec.read.files.locate import paths
from domainvec.read.labels.classes import positive_class, spelling
from domainvec.read.labels.labelled import NO_TEXT, Example
from domainvec.read.labels.parts import DEV, TEST, TRAIN
from domainvec.read.labels.splitting import Examples, Integers, Splitting, by_groups, crossing, read_task
from domainvec.read.labels.suggested import many_were_suggested
from domainvec.read.labels.task import Task, TaskCard
from domainvec.read.labels.values import SEVERAL, given_labels, labels_in, one_for_each, values
from domainvec.settings import FOLDS, Source

log = logging.getLogger(__name__)

LISTS = "The list of texts"
NAMED = 10


def _numbered(splits: Any, size: int) -> Integers:
    folds = np.empty(size, np.int64)
    with warnings.catch_warnings(action="ignore"):  # of a small stratum
        for fold, (_, members) in enumerate(splits):
            folds[members] = fold
    return folds


def _dealt(strata: Integers, units: Integers, count: int, seed: int) -> Integers:
    """For what scikit-learn refuses. Each unit, the largest first, goes to the fold that has least of its classes.

    A run holds back two neighbouring folds, so a class's few examples keep away from each other.
    """
    units = np.unique(units, return_inverse=True)[1]
    held = sparse.csr_array((np.ones(len(units)), (units, strata)))
    sizes = np.bincount(units)
    totals = np.bincount(strata)
    shares = np.zeros((len(totals), count))  # of each class in each fold
    filled = np.zeros(count)
    folds = np.empty(len(sizes), np.int64)
    for unit in np.lexsort((np.random.default_rng(seed).permutation(len(sizes)), -sizes)):
        span = slice(*held.indptr[unit : unit + 2])
        own, amounts = held.indices[span], held.data[span]
        crowding = amounts @ shares[own]
        beside = np.roll(crowding, 1) + np.roll(crowding, -1)
        fold = np.lexsort((filled, beside, crowding, filled > 0))[0]  # the last key decides first
        folds[unit] = fold
        shares[own, fold] += amounts / totals[own]
        filled[fold] += sizes[unit]
    return folds[units]


def _random(strata: Integers, copies: Integers, seed: int) -> Integers:
    firsts, owner = np.unique(copies, return_inverse=True)
    if np.unique(strata[firsts], return_counts=True)[1].min() < FOLDS:
        return _dealt(strata[firsts], firsts, FOLDS, seed)[owner]
    splitter = StratifiedKFold(FOLDS, shuffle=True, random_state=seed)
    return _numbered(splitter.split(firsts, strata[firsts]), len(firsts))[owner]


def _grouped(strata: Integers, groups: Integers, count: int, seed: int) -> Integers:
    if count == FOLDS and np.bincount(strata).max() >= FOLDS:
        splitter = StratifiedGroupKFold(FOLDS, shuffle=True, random_state=seed)
        folds = _numbered(splitter.split(strata, strata, groups), len(strata))
        if len(np.unique(folds)) == FOLDS:
            return folds
    return _dealt(strata, groups, count, seed)


def _given(strata: Integers, parts: Integers, copies: Integers, seed: int) -> Integers:
    folds = parts.copy()
    if DEV not in folds:
        log.warning("The given split has no dev part, so a tenth of each training class serves as one.")
        random = np.random.default_rng(seed)
        training = np.flatnonzero(folds == TRAIN)
        firsts = np.sort(training[np.unique(copies[training], return_index=True)[1]])
        chosen = [random.permutation(firsts[strata[firsts] == stratum])[1::FOLDS] for stratum in np.unique(strata)]
        folds[training[np.isin(copies[training], copies[np.concatenate(chosen)])]] = DEV
    return folds


def _draw(examples: Examples, splitting: Splitting, seed: int) -> Integers:
    if splitting.kind == "given":
        return _given(examples.strata, splitting.units, examples.copies, seed)
    if splitting.kind == "grouped":
        return _grouped(examples.strata, splitting.units, splitting.fold_count, seed)
    return _random(examples.strata, splitting.units, seed)


def _described(examples: Examples, splitting: Splitting, folds: Integers, way_out: str, suggested: bool) -> str:
    """How the text was split, and what a score on it covers. `way_out` tells the user how to give groups."""
    column = f'"{splitting.column}"'
    if splitting.kind == "given":
        source = f"their value of {column}" if splitting.column else "the names of their files"
        how = f"The rows were split into training and test by {source}"
        covers = "The figure holds for new text that is like your test rows."
    elif splitting.kind == "grouped":
        source = f"with the same value of {column}" if splitting.column else "of one file"
        how = f"Rows {source} were kept together, so none was tested after training on the others"
        covers = f"The figure holds for new {f'values of {column}' if splitting.column else 'files'} like these."
    else:
        how = "The rows were split at random"
        if splitting.passed_over:
            how += ' and not by "{}", since {}'.format(*splitting.passed_over)
        covers = (
            "If several rows come from one document or person, the figure holds for more rows from those same "
            f"sources and may be lower on new ones; to measure that, {way_out}."
        )
    if apart := crossing(examples.copies, folds):
        how += f"; {apart:,} rows have a near copy on another side of the split, which can raise the figure"
    elif copies := len(examples) - len(np.unique(examples.copies)):
        how += f"; {copies:,} near {'copy' if copies == 1 else 'copies'} stayed with the text that came first"
    return f"{how}." if suggested else f"{how}. {covers}"


def _warn(examples: Examples, split: str, folds: Integers) -> None:
    """Of what could mislead in a score."""
    members = {name: found for name, found in examples.members.items() if found}
    if rare := sorted((len(found), name) for name, found in members.items() if len(found) < FOLDS):
        named = ", ".join(f'"{name}" {count}' for count, name in rare[:NAMED]) + (", …" if rare[NAMED:] else "")
        place = examples.sentences[members[rare[0][1]][0]].place
        log.warning(
            f"{len(rare):,} class(es) have too few examples to be scored well: {named}. "
            f"Add some, or correct the spelling. The first is in {place}."
        )
    if lacking := len(set(folds) - set.intersection(*(set(folds[found]) for found in members.values()))):
        log.warning(f"{lacking} fold(s) lack a class, which they cannot judge.")
    if repeated := crossing(examples.copies, folds):
        if split == "grouped":
            log.warning("Shared sentences link too many groups to share a fold, so only each group stays whole.")
        log.warning(f"{repeated:,} sentences also stand in another fold, which can raise every model's scores.")


def _task(
    examples: Examples,
    splitting: Splitting,
    unlabelled: list[str],
    positive: bool | str | None,
    seed: int,
    way_out: str,
    suggested: bool = False,
) -> Task:
    folds = _draw(examples, splitting, seed)
    members = examples.members
    multilabel = examples.multilabel
    counts = {name: len(found) for name, found in members.items()}
    labels = np.zeros((len(examples), len(members)) if multilabel else len(examples), np.int64)
    for number, found in enumerate(members.values()):
        if multilabel:
            labels[found, number] = 1
        else:
            labels[found] = number
    if multilabel:
        unused = "" if positive is None else ", so positive is not used"
        label = None
        measure = f"Scores are macro F1 over {len(counts)} labels, several to a sentence{unused}."
    else:
        label, measure = positive_class(counts, positive)
    card: TaskCard = {
        "sources": [],
        "classes": counts,
        "positive": label,
        "measure": measure,
        "split": splitting.kind,
        "folds": _described(examples, splitting, folds, way_out, suggested),
        "fold_count": splitting.fold_count,
        "labels_needed": splitting.labels_needed(examples),
        "unlabelled": len(unlabelled),
        "repeated_across_folds": crossing(examples.copies, folds),
        "distinct": len(np.unique(examples.copies)),
        "multilabel": multilabel,
        "suggested": suggested,
    }
    return Task([sentence.text for sentence in examples.sentences], labels, folds, card, examples.copies, unlabelled)


def prepare_task(sources: Sequence[Source], split: str | None, positive: bool | str | None, seed: int) -> Task:
    """With `split` unset, the task's columns decide."""
    apart = [Source(path=source.labels) for source in sources if source.labels and any(paths(source.labels))]
    cards = [describe(source) for source in (*sources, *apart)]
    examples, splitting, notes = read_task(sources, split)
    way_out = "set task.group to a column that names each row's source" + (", and remove split" if split else "")
    if isinstance(positive, str) and spelling(positive) not in map(spelling, examples.members):
        positive = {str(number): name for number, name in enumerate(notes.classes)}.get(positive, positive)
    tested = examples.sentences
    if splitting.kind == "given":
        tested = [tested[at] for at in np.flatnonzero(splitting.units == TEST).tolist()]
    task = _task(examples, splitting, notes.unlabelled, positive, seed, way_out, many_were_suggested(sources, tested))
    task.card.update({"sources": cards, "left_out": dict(notes.left_out), "encodings": dict(notes.tally.encodings)})
    if not task.card["labels_needed"]:
        _warn(examples, splitting.kind, task.folds)
        log.warning(task.card["measure"])
    return task


def _checked_weights(weights: Iterable[float]) -> list[float]:
    try:
        found = [float(weight) for weight in one_for_each(weights, "weights")]
    except (TypeError, ValueError):
        found = [-1]
    if not all(0 <= weight < np.inf for weight in found):
        raise InputError("sample_weight should have a number of 0 or more for each text.")
    return found


def task_from_lists(
    texts: Iterable[str],
    labels: Iterable[Any],
    positive: bool | str | None = None,
    seed: int = 0,
    groups: Iterable[Any] | None = None,
    weights: Iterable[float] | None = None,
) -> Task:
    """A task whose classes are the labels as text, as a file would have them. Texts of one group share a fold.

    If any label is a list, tuple or set, the task is multilabel. So it is for a matrix or lists of 0 and 1, whose
    classes are the numbers of the columns. A text whose label is missing, or whose weight is 0, is unlabelled.
    A blank text is left out.
    """
    texts = list(checked(texts))
    labels = as_given = given_labels(labels)
    columns = []
    if isinstance(labels, np.ndarray):
        columns = [str(column) for column in range(labels.shape[1])]
        labels = [np.flatnonzero(row).tolist() for row in labels]
    names = [""] * len(texts) if groups is None else list(map(as_string, one_for_each(groups, "groups")))
    counts = _checked_weights([1] * len(texts) if weights is None else weights)
    for what, given in (("label", labels), ("group", names), ("weight", counts)):
        if len(given) != len(texts):
            raise InputError(f"There are {len(texts):,} texts but {len(given):,} {what}s. Give one for each text.")
    multilabel = any(isinstance(label, SEVERAL) for label in labels)
    sentences, unlabelled, kept = [], [], []
    for number, (text, label, group) in enumerate(zip(texts, labels, names, strict=True), 1):
        if not text.strip():
            continue
        held = tuple(map(as_string, labels_in(label)))
        if (held or isinstance(label, SEVERAL)) and counts[number - 1]:
            kept.append(counts[number - 1])
            sentences.append(Example(text, held, f"Text {number}", LISTS, group))
        else:
            unlabelled.append(text)
    if blank := len(texts) - len(sentences) - len(unlabelled):
        log.warning(f"Left out {blank:,} row(s) that {NO_TEXT}.")
    examples = Examples.of(LISTS, sentences, multilabel, columns)
    if groups is None:
        splitting = Splitting("random", examples.copies)
    else:
        splitting = by_groups(examples, [sentence.group or "" for sentence in sentences])
    task = _task(examples, splitting, unlabelled, positive, seed, "give fit each row's source as groups")
    own = values(as_given, task.classes)
    return replace(task, weights=np.array(kept) / np.mean(kept), values=() if own == task.classes else own)
