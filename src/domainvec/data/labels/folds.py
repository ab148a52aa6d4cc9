"""The three ways to give sentences their folds. Identical sentences are `copies` of the first, and follow it."""

import logging
import os
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold

from domainvec.data.labels.classes import spelling
from domainvec.data.labels.labelled import Sentence
from domainvec.data.labels.parts import DEV, TEST, TRAIN, part_named, part_of, part_within
from domainvec.errors import InputError
from domainvec.study import FOLDS

log = logging.getLogger(__name__)

Numbers = NDArray[np.int64]


def _numbered(splits: Any, size: int) -> Numbers:
    folds = np.empty(size, np.int64)
    with warnings.catch_warnings(action="ignore"):  # of a small stratum; the classes themselves are checked later
        for fold, (_, members) in enumerate(splits):
            folds[members] = fold
    return folds


def random_folds(strata: Numbers, copies: Numbers, seed: int) -> Numbers:
    """`copies` has, for each sentence, the position of the first with the same tokens."""
    firsts, owner = np.unique(copies, return_inverse=True)
    splitter = StratifiedKFold(FOLDS, shuffle=True, random_state=seed)
    return _numbered(splitter.split(firsts, strata[firsts]), len(firsts))[owner]


def grouped_folds(sentences: Sequence[Sentence], strata: Numbers, copies: Numbers, seed: int) -> Numbers:
    names, groups = np.unique([spelling(s.group) if s.group else s.file for s in sentences], return_inverse=True)
    if len(names) < FOLDS:
        raise InputError(
            f"{sentences[0].file} has {len(names)} group(s), too few for {FOLDS} folds. "
            "Set task.group to the column that names each sentence's document, or use split: random."
        )
    links = coo_array((np.ones(len(groups)), (groups, groups[copies])), shape=(len(names), len(names)))
    count, joined = connected_components(links, directed=False)
    # A greeting or a footer can link nearly all groups, and one fold would then hold most of the task.
    largest = max(2 * len(groups) / FOLDS, np.bincount(groups).max())
    if count >= FOLDS and np.bincount(joined[groups]).max() <= largest:
        groups = joined[groups]
    else:
        log.warning("Shared sentences link too many groups to keep them in one fold, so only each group stays whole.")
    splitter = StratifiedGroupKFold(FOLDS, shuffle=True, random_state=seed)
    return _numbered(splitter.split(strata, strata, groups), len(strata))


def _part(sentence: Sentence, shared: str) -> int:
    """The `shared` folder holds every file, so says nothing."""
    if sentence.split:
        part = part_named(sentence.split)
        if (part := part_within(sentence.split) if part is None else part) is None:
            raise InputError(f'{sentence.place} has the split "{sentence.split}". Write train, dev or test.')
    elif (part := part_of(Path(sentence.file).absolute().relative_to(shared).parts)) is None:
        raise InputError(
            f"{sentence.file} has none of train, dev and test in its name or its folder's. "
            "Rename it, leave it out with members, or set task.split."
        )
    return part


def given_folds(sentences: Sequence[Sentence], strata: Numbers, copies: Numbers, seed: int, hidden: bool) -> Numbers:
    """`hidden` says that a test part was left out, since its labels are held back."""
    examples = {(sentence.file, sentence.split): sentence for sentence in reversed(sentences)}
    shared = os.path.commonpath([Path(file).absolute().parent for file, _ in examples])
    parts = {key: _part(sentence, shared) for key, sentence in examples.items()}
    folds = np.array([parts[sentence.file, sentence.split] for sentence in sentences])
    if hidden and TEST not in folds and DEV in folds:
        log.warning("The given split's test part has no labels, so its dev part serves as the test.")
        folds[folds == DEV] = TEST
    for name, part in (("train", TRAIN), ("test", TEST)):
        if part not in folds:
            raise InputError(f"{sentences[0].file} has no {name} sentences. Add some, or use split: random.")
    if DEV not in folds:
        log.warning("The given split has no dev part, so a tenth of each training class serves as one.")
        random, training = np.random.default_rng(seed), np.flatnonzero(folds == TRAIN)
        firsts = np.sort(training[np.unique(copies[training], return_index=True)[1]])
        chosen = [random.permutation(firsts[strata[firsts] == stratum])[1::FOLDS] for stratum in np.unique(strata)]
        folds[training[np.isin(copies[training], copies[np.concatenate(chosen)])]] = DEV
    return folds
