"""The test sentences that the blend got wrong, and how many a cutoff on its probability would hold back."""

import csv
import json
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from domainvec.data.spreadsheets import as_text
from domainvec.evaluation.findings import Findings
from domainvec.report.classes import held
from domainvec.report.layout import Table, entries

SHOWN = 4  # mistakes on the page
LONGEST = 200  # characters of each
CUTOFFS = (0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)


class Mistake(NamedTuple):
    text: str
    label: list[str]
    predicted: list[str]
    probability: float  # of the predicted label; with several labels, of the surest wrong choice
    label_probability: float  # of the given label; with several, of just these and no other


def mistakes(found: Findings) -> list[Mistake]:
    """The least likely given label first, since that one is most often itself wrong."""
    task = found.task
    rows = found.tested_probabilities.astype(np.float64)
    has, said = (held(labels, len(task.classes)) for labels in found.tested)
    if task.multilabel:
        sure = np.where(has != said, np.where(said, rows, 1 - rows), 0).max(axis=1)
        likely = np.where(has, rows, 1 - rows).prod(axis=1)
    else:
        sure, likely = rows[said], rows[has]

    def names(row: NDArray[np.bool_]) -> list[str]:
        return [task.classes[at] for at in np.flatnonzero(row)]

    return [
        Mistake(task.texts[found.tested_rows[at]], names(has[at]), names(said[at]), sure[at], likely[at])
        for at in np.argsort(likely, kind="stable")
        if not found.right[at]
    ]


def write_errors(found: Findings, path: Path) -> None:
    def shown(names: list[str]) -> str:
        return json.dumps(names, ensure_ascii=False) if found.task.multilabel else as_text(names[0])

    with path.open("w", encoding="utf-8-sig", newline="") as stream:
        writer = csv.writer(stream)
        writer.writerow(Mistake._fields)
        for text, label, predicted, sure, likely in mistakes(found):
            writer.writerow((as_text(text), shown(label), shown(predicted), f"{sure:.6f}", f"{likely:.6f}"))


def _shortened(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= LONGEST else line[: LONGEST - 1].rstrip() + "…"


def examples(found: Findings) -> list[Mistake]:
    """The first few mistakes with different texts, each cut to a line or two."""
    distinct: dict[str, Mistake] = {}
    for mistake in mistakes(found):
        distinct.setdefault(_shortened(mistake.text), mistake)
    return [mistake._replace(text=text) for text, mistake in list(distinct.items())[:SHOWN]]


def _printed_probability(found: Findings) -> NDArray[np.float64]:
    """What `predict` prints: with several labels that of the least sure, and with none that the likeliest is absent."""
    rows = found.tested_probabilities
    said = held(found.tested[1], len(found.task.classes))
    return np.where(said.any(axis=1), np.where(said, rows, 1).min(axis=1), 1 - rows.max(axis=1))


def cutoffs(found: Findings) -> Table:
    sure = _printed_probability(found)
    rows = []
    for cutoff in (0, *CUTOFFS):
        if (kept := sure >= cutoff).any():
            shares = f"{kept.mean():.1%}", f"{found.right[kept].mean():.1%}"
            rows.append(entries(f"{cutoff:.2f}" if cutoff else "any", *shares, f"{kept.sum():,}"))
    notes = ["A row that rests on few sentences is a rough guide."]
    if found.task.multilabel:
        notes += ["The probability is that of the least sure label, and a sentence is right if all its labels are."]
    return Table(
        "The test sentences that a cutoff keeps, and the share of those that are right.",
        ("At least", "Kept", "Right", "Sentences"),
        [rows],
        notes,
    )
