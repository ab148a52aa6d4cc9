"""Give each sentence its fold, and say in plain words how that was done."""

import logging
import warnings
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold

from domainvec.data.labels.examples import Examples, Numbers
from domainvec.data.labels.parts import DEV, TRAIN
from domainvec.data.labels.splitting import Splitting, crossing
from domainvec.study import FOLDS

log = logging.getLogger(__name__)


def _numbered(splits: Any, size: int) -> Numbers:
    folds = np.empty(size, np.int64)
    with warnings.catch_warnings(action="ignore"):  # of a small stratum
        for fold, (_, members) in enumerate(splits):
            folds[members] = fold
    return folds


def _dealt(strata: Numbers, units: Numbers, count: int, seed: int) -> Numbers:
    """For what scikit-learn refuses. Each unit, the largest first, goes to the fold that has least of its classes.

    A run holds back two neighbouring folds, so a class's few examples keep away from each other.
    """
    units = np.unique(units, return_inverse=True)[1]
    held = sparse.csr_array((np.ones(len(units)), (units, strata)))
    sizes, totals = np.bincount(units), np.bincount(strata)
    shares, filled, folds = np.zeros((len(totals), count)), np.zeros(count), np.empty(len(sizes), np.int64)
    before, after = np.roll(np.arange(count), 1), np.roll(np.arange(count), -1)
    for unit in np.lexsort((np.random.default_rng(seed).permutation(len(sizes)), -sizes)):
        span = slice(*held.indptr[unit : unit + 2])
        own, amounts = held.indices[span], held.data[span]
        crowding = amounts @ shares[own]
        fold = folds[unit] = np.lexsort((filled, crowding[before] + crowding[after], crowding, filled > 0))[0]
        shares[own, fold] += amounts / totals[own]
        filled[fold] += sizes[unit]
    return folds[units]


def _random(strata: Numbers, copies: Numbers, seed: int) -> Numbers:
    firsts, owner = np.unique(copies, return_inverse=True)
    if np.unique(strata[firsts], return_counts=True)[1].min() < FOLDS:
        return _dealt(strata[firsts], firsts, FOLDS, seed)[owner]
    splitter = StratifiedKFold(FOLDS, shuffle=True, random_state=seed)
    return _numbered(splitter.split(firsts, strata[firsts]), len(firsts))[owner]


def _grouped(strata: Numbers, groups: Numbers, count: int, seed: int) -> Numbers:
    if count == FOLDS and np.bincount(strata).max() >= FOLDS:
        splitter = StratifiedGroupKFold(FOLDS, shuffle=True, random_state=seed)
        folds = _numbered(splitter.split(strata, strata, groups), len(strata))
        if len(np.unique(folds)) == FOLDS:
            return folds
    return _dealt(strata, groups, count, seed)


def _given(strata: Numbers, parts: Numbers, copies: Numbers, seed: int) -> Numbers:
    folds = parts.copy()
    if DEV not in folds:
        log.warning("The given split has no dev part, so a tenth of each training class serves as one.")
        random, training = np.random.default_rng(seed), np.flatnonzero(folds == TRAIN)
        firsts = np.sort(training[np.unique(copies[training], return_index=True)[1]])
        chosen = [random.permutation(firsts[strata[firsts] == stratum])[1::FOLDS] for stratum in np.unique(strata)]
        folds[training[np.isin(copies[training], copies[np.concatenate(chosen)])]] = DEV
    return folds


def draw(examples: Examples, splitting: Splitting, seed: int) -> Numbers:
    if splitting.kind == "given":
        return _given(examples.strata, splitting.units, examples.copies, seed)
    if splitting.kind == "grouped":
        return _grouped(examples.strata, splitting.units, splitting.fold_count, seed)
    return _random(examples.strata, splitting.units, seed)


def described(examples: Examples, splitting: Splitting, folds: Numbers, way_out: str) -> str:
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
    return f"{how}. {covers}"
