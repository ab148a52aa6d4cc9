"""How a model does class by class, and the sentences that it gets wrong."""

import csv
import json
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from domainvec.data.spreadsheets import as_text
from domainvec.evaluation.findings import Findings
from domainvec.evaluation.measures import MEASURE
from domainvec.evaluation.results import key
from domainvec.model.decision import Labels, Probabilities
from domainvec.report.layout import Table, entries

CONFUSIONS = 10


def _held(labels: Labels, classes: int) -> NDArray[np.bool_]:
    """A row per sentence and a column per class."""
    return labels == 1 if labels.ndim == 2 else labels[:, None] == np.arange(classes)


def _share(part: int, whole: int) -> str:
    return f"{part / whole:.3f}" if whole else "–"


def per_class(truth: Labels, predicted: Labels, classes: Sequence[str]) -> Table:
    has, given = _held(truth, len(classes)), _held(predicted, len(classes))
    counts = zip(classes, (has & given).sum(axis=0), has.sum(axis=0), given.sum(axis=0), strict=True)
    rows = [
        entries(number, name, f"{real:,}", _share(hits, claimed), _share(hits, real), _share(2 * hits, real + claimed))
        for number, (name, hits, real, claimed) in enumerate(counts, 1)
    ]
    note = "Precision: how many of the sentences given a class have it. Recall: how many that have it are given it."
    return Table("Each class.", ("No.", "Class", "Sentences", "Precision", "Recall", "F1"), [rows], [note])


def confusion(truth: Labels, predicted: Labels, classes: int) -> NDArray[np.intp]:
    """A row for each true class, and a column for each predicted one."""
    return np.bincount(truth * classes + predicted, minlength=classes**2).reshape(classes, classes)


def most_confused(counts: NDArray[np.intp], classes: Sequence[str]) -> Table:
    wrong = counts - np.diag(np.diag(counts))
    pairs = (divmod(at, len(wrong)) for at in np.argsort(-wrong, axis=None, kind="stable")[:CONFUSIONS])
    rows = [entries(classes[true], classes[taken], wrong[true, taken]) for true, taken in pairs if wrong[true, taken]]
    return Table("The commonest mistakes.", ("Class", "Taken for", "Sentences"), [rows] if rows else [])


def write_errors(found: Findings, probabilities: Mapping[str, Probabilities], path: Path) -> None:
    """The blend's mistakes, the surest first. With several labels, `probability` is that of the surest wrong choice."""
    task, runs, (truth, predicted) = found.task, found.distinct_runs, found.tested
    tested = np.concatenate([task.split(run).test for run in runs])
    rows = np.vstack([probabilities[key(run, MEASURE, "test")] for run in runs])
    has, given = _held(truth, len(task.classes)), _held(predicted, len(task.classes))
    sure = np.where(has != given, np.where(given, rows, 1 - rows), 0).max(axis=1) if task.multilabel else rows[given]

    def names(held: NDArray[np.bool_]) -> str:
        listed = [task.classes[at] for at in np.flatnonzero(held)]
        return json.dumps(listed, ensure_ascii=False) if task.multilabel else as_text(listed[0])

    with path.open("w", encoding="utf-8", newline="") as stream:
        writer = csv.writer(stream)
        writer.writerow(("text", "label", "predicted", "probability"))
        for at in np.argsort(-sure, kind="stable"):
            if (has[at] != given[at]).any():
                writer.writerow((as_text(task.texts[tested[at]]), names(has[at]), names(given[at]), f"{sure[at]:.6f}"))
