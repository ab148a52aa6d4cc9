"""Make the task, from a study's files or from lists: draw its folds, and say in plain words how that was done."""

import logging
import re
import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold

from domainvec.core.label_names import NO, YES, label_matrix, spelling
from domainvec.errors import InputError
from domainvec.read.files.locate import describe, paths
from domainvec.read.files.walk import Tally
from domainvec.read.labels.annotations import DEV, TEST, TRAIN, Labelled
from domainvec.read.labels.labelled import read_sentences
from domainvec.read.labels.splitting import Integers, Splitting, Unfit, at_random, by_groups, choose_split, crossing
from domainvec.read.labels.task import Task, TaskCard
from domainvec.read.labels.values import given_labels, read_lists, values
from domainvec.settings import FOLDS, Source

log = logging.getLogger(__name__)

NAMED = 10  # a warning names so many rare classes
SUGGESTED_AS = (".csv", ".tsv", ".xlsx", ".ods")  # `suggest` writes the first, and a spreadsheet may save the others
MANY_SUGGESTED = 0.1  # a smaller share of the test sentences hardly moves a score
# `suggest` gives the place "notes.txt, line 7", or a file's name or path. The user's own table may have towns there.
_PLACE = re.compile(r", [a-z]+ \d+$|\.[A-Za-z]\w{1,4}$|^\S{2,}/\S+$")


def _numbered(splits: Any, size: int) -> Integers:
    folds = np.empty(size, np.int64)
    with warnings.catch_warnings(action="ignore"):  # scikit-learn warns of a small stratum
        for fold, (_, members) in enumerate(splits):
            folds[members] = fold
    return folds


def _dealt(strata: Integers, units: Integers, count: int, seed: int) -> Integers:
    """Deal the folds that scikit-learn refuses to draw.

    Each unit, the largest first, goes to the fold that has least of its classes.
    A run holds back two neighbouring folds, so a class's few examples keep away from each other.
    """
    units = np.unique(units, return_inverse=True)[1]
    held = sparse.csr_array((np.ones(len(units)), (units, strata)))
    sizes = np.bincount(units)
    totals = np.bincount(strata)
    shares = np.zeros((len(totals), count))  # each fold's share of each class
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


def _random(splitting: Splitting, seed: int) -> Integers:
    firsts, owner = np.unique(splitting.copies, return_inverse=True)
    strata = splitting.strata[firsts]
    if np.unique(strata, return_counts=True)[1].min() < FOLDS:
        return _dealt(strata, firsts, FOLDS, seed)[owner]
    splitter = StratifiedKFold(FOLDS, shuffle=True, random_state=seed)
    return _numbered(splitter.split(firsts, strata), len(firsts))[owner]


def _grouped(splitting: Splitting, seed: int) -> Integers:
    strata = splitting.strata
    if splitting.fold_count == FOLDS and np.bincount(strata).max() >= FOLDS:
        splitter = StratifiedGroupKFold(FOLDS, shuffle=True, random_state=seed)
        folds = _numbered(splitter.split(strata, strata, splitting.units), len(strata))
        if len(np.unique(folds)) == FOLDS:
            return folds
    return _dealt(strata, splitting.units, splitting.fold_count, seed)


def _given(splitting: Splitting, seed: int) -> Integers:
    strata, copies = splitting.strata, splitting.copies
    folds = splitting.units.copy()
    if DEV not in folds:
        log.warning("The given split has no dev part, so a tenth of each training class serves as one.")
        random = np.random.default_rng(seed)
        training = np.flatnonzero(folds == TRAIN)
        firsts = np.sort(training[np.unique(copies[training], return_index=True)[1]])
        chosen = [random.permutation(firsts[strata[firsts] == stratum])[1::FOLDS] for stratum in np.unique(strata)]
        folds[training[np.isin(copies[training], copies[np.concatenate(chosen)])]] = DEV
    return folds


def _many_were_suggested(splitting: Splitting) -> bool:
    """`suggest` chooses hard texts, so a test on its rows is no fair sample."""
    units = zip(splitting.examples, splitting.units.tolist(), strict=True)
    tested = [one.row for one, unit in units if splitting.kind != "given" or unit == TEST]
    places = [row.values.get("place", "") for row in tested if row.file.lower().endswith(SUGGESTED_AS)]
    return sum(bool(_PLACE.search(place)) for place in places) > MANY_SUGGESTED * len(tested)


def _described(splitting: Splitting, folds: Integers, way_out: str, suggested: bool) -> str:
    """Say how the text was split, and what a score on it covers. `way_out` tells the user how to give groups."""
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
    if apart := crossing(splitting.copies, folds):
        how += f"; {apart:,} rows have a near copy on another side of the split, which can raise the figure"
    elif copies := len(folds) - len(np.unique(splitting.copies)):
        how += f"; {copies:,} near {'copy' if copies == 1 else 'copies'} stayed with the text that came first"
    return f"{how}." if suggested else f"{how}. {covers}"


def _warn(splitting: Splitting, folds: Integers) -> None:
    """Warn of what could make a score mislead."""
    members = {name: found for name, found in splitting.members.items() if found}
    if rare := sorted((len(found), name) for name, found in members.items() if len(found) < FOLDS):
        named = ", ".join(f'"{name}" {count}' for count, name in rare[:NAMED]) + (", …" if rare[NAMED:] else "")
        place = splitting.examples[members[rare[0][1]][0]].row.place
        log.warning(
            f"{len(rare):,} class(es) have too few examples to be scored well: {named}. "
            f"Add some, or correct the spelling. The first is in {place}."
        )
    if lacking := len(set(folds) - set.intersection(*(set(folds[found]) for found in members.values()))):
        log.warning(f"{lacking} fold(s) lack a class, which they cannot judge.")
    if repeated := crossing(splitting.copies, folds):
        if splitting.kind == "grouped":
            log.warning("Shared sentences link too many groups to share a fold, so only each group stays whole.")
        log.warning(f"{repeated:,} sentences also stand in another fold, which can raise every model's scores.")


def _positive(counts: Mapping[str, int], asked: bool | str | None, multilabel: bool) -> tuple[str | None, str]:
    """Choose the class whose F1 is reported, and say why. None stands for macro F1."""
    names = {spelling(label): label for label in sorted(counts)}
    if multilabel or len(names) > 2:
        unused = "" if asked is None else ", so positive is not used"
        over = "labels, several to a sentence" if multilabel else "classes"
        return None, f"Scores are macro F1 over {len(names)} {over}{unused}."
    negated = [key for key in names if f"not {key}" in names or (key == "relevant" and "irrelevant" in names)]
    if asked is not None:
        # YAML reads an unquoted yes or no as a boolean.
        keys = (YES if asked else NO) if isinstance(asked, bool) else (spelling(asked),)
        label, reason = next((names[key] for key in keys if key in names), None), "as the study says"
        if label is None:
            raise InputError(f'The positive label "{asked}" is not in the task. Choose {" or ".join(sorted(counts))}.')
    elif evident := [names[key] for key in (*YES, *negated) if key in names]:
        label, reason = evident[0], "the evident positive label"
    else:
        label, reason = min(names.values(), key=counts.__getitem__), "the rarer label"
    return label, f'Scores are the F1 of "{label}", {reason}.'


def _task(labelled: Labelled, splitting: Splitting, positive: bool | str | None, seed: int, way_out: str) -> Task:
    folds = {"random": _random, "grouped": _grouped, "given": _given}[splitting.kind](splitting, seed)
    counts = {name: len(found) for name, found in splitting.members.items()}
    label, measure = _positive(counts, positive, labelled.multilabel)
    suggested = _many_were_suggested(splitting)
    card: TaskCard = {
        "sources": [],
        "classes": counts,
        "positive": label,
        "measure": measure,
        "split": splitting.kind,
        "folds": _described(splitting, folds, way_out, suggested),
        "fold_count": splitting.fold_count,
        "labels_needed": splitting.labels_needed(),
        "unlabelled": len(labelled.unlabelled),
        "repeated_across_folds": crossing(splitting.copies, folds),
        "distinct": len(np.unique(splitting.copies)),
        "multilabel": labelled.multilabel,
        "suggested": suggested,
    }
    if labelled.multilabel:
        labels = label_matrix([one.labels for one in labelled.examples], list(counts))[:, :-1].copy()
    else:
        labels = np.zeros(len(folds), np.int64)
        for number, found in enumerate(splitting.members.values()):
            labels[found] = number
    return Task([one.text for one in labelled.examples], labels, folds, card, splitting.copies, labelled.unlabelled)


def prepare_task(sources: Sequence[Source], split: str | None, positive: bool | str | None, seed: int) -> Task:
    """Make the task of a study. With `split` unset, the task's columns decide."""
    apart = [Source(path=source.labels) for source in sources if source.labels and any(paths(source.labels))]
    cards = [describe(source) for source in (*sources, *apart)]
    tally = Tally()
    labelled = read_sentences(sources, split, tally=tally)
    splitting = choose_split(sources, labelled, split)
    way_out = "set task.group to a column that names each row's source" + (", and remove split" if split else "")
    if isinstance(positive, str) and spelling(positive) not in map(spelling, splitting.members):
        positive = {str(number): name for number, name in enumerate(labelled.class_of_number)}.get(positive, positive)
    task = _task(labelled, splitting, positive, seed, way_out)
    task.card.update({"sources": cards, "left_out": dict(labelled.left_out), "encodings": dict(tally.encodings)})
    if not task.card["labels_needed"]:
        _warn(splitting, task.folds)
        log.warning(task.card["measure"])
    return task


def task_from_lists(
    texts: Iterable[str],
    labels: Iterable[Any],
    positive: bool | str | None = None,
    seed: int = 0,
    groups: Iterable[Any] | None = None,
    weights: Iterable[float] | None = None,
) -> Task:
    """Make a task whose classes are the labels as text, as a file would have them. Texts of one group share a fold.

    If any label is a list, tuple or set, the task is multilabel. So it is for a matrix or lists of 0 and 1, whose
    classes are the numbers of the columns. A text whose label is missing, or whose weight is 0, is unlabelled.
    A blank text is left out.
    """
    labels = given_labels(labels)
    labelled, kept = read_lists(texts, labels, groups, weights)
    columns = range(labels.shape[1] if isinstance(labels, np.ndarray) else 0)
    splitting = at_random("The list of texts", labelled.examples, order=map(str, columns))
    if groups is not None:
        try:
            splitting = by_groups(splitting, splitting.cells("group"), "groups")
        except Unfit as reason:  # an outer cross-validation may have left few groups
            splitting = replace(splitting, passed_over=("groups", str(reason)))
    task = _task(labelled, splitting, positive, seed, "give fit each row's source as groups")
    own = values(labels, task.classes)
    return replace(task, weights=np.array(kept) / np.mean(kept), values=() if own == task.classes else own)
