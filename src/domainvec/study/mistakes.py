"""The test sentences that the model got wrong, and how many a cutoff on its probability would hold back."""

import csv
import itertools
import json
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.stats import binomtest

from domainvec.core.decision import label_probabilities
from domainvec.paper.findings import Findings
from domainvec.paper.layout import Table, entries
from domainvec.read.spreadsheets import as_text
from domainvec.serve.classifier import Classifier
from domainvec.serve.explaining import WORD
from domainvec.study.classes import held

SHOWN = 4  # mistakes on the page
LONGEST = 200  # characters of each
MARKED = 3  # words of each, at most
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


class Example(NamedTuple):
    parts: list[tuple[str, bool]]  # of its text, and whether each is marked
    label: list[str]
    predicted: list[str]


def _marked(text: str, wrong: Sequence[str], model: Classifier | None) -> list[tuple[str, bool]]:
    """With the few words that speak most for the first of the `wrong` labels."""
    weights = model.explain(text, wrong[0]) if model and wrong else []
    strongest = {word.casefold() for word, weight in weights[:MARKED] if weight > max(weights[0][1] / 4, 0)}
    cuts = [
        0,
        *(at for word in WORD.finditer(text) if word[0].casefold() in strongest for at in word.span()),
        len(text),
    ]
    return [(text[start:stop], number % 2 == 1) for number, (start, stop) in enumerate(itertools.pairwise(cuts))]


def examples(found: Findings, model: Classifier | None = None) -> list[Example]:
    """The first few mistakes with different texts, each cut to a line or two. `model` is the exported one."""
    distinct: dict[str, Mistake] = {}
    for mistake in mistakes(found):
        distinct.setdefault(_shortened(mistake.text), mistake)
    return [
        Example(_marked(text, [name for name in predicted if name not in label], model), label, predicted)
        for text, (_, label, predicted, *_) in list(distinct.items())[:SHOWN]
    ]


def cutoffs(found: Findings) -> Table:
    sure = label_probabilities(found.tested_probabilities, found.tested[1])
    rows = []
    for cutoff in (0, *CUTOFFS):
        if (kept := sure >= cutoff).any():
            right = found.right[kept]
            low, high = binomtest(int(right.sum()), len(right)).proportion_ci()
            shares = f"{kept.mean():.1%}", f"{right.mean():.1%}", f"{low:.1%} to {high:.1%}"
            rows.append(entries(f"{cutoff:.2f}" if cutoff else "any", *shares, f"{kept.sum():,}"))
    notes = [
        "This assumes new text that is like the labelled text. If yours also has texts of no class, label a random "
        "sample of it, and let domainvec evaluate --precision choose the cutoff."
    ]
    if found.task.multilabel:
        notes += ["The probability is that of the least sure label, and a sentence is right if all its labels are."]
    return Table(
        "The test sentences that a cutoff keeps, and the share of those that are right.",
        ("At least", "Kept", "Right", "95% interval", "Sentences"),
        [rows],
        notes,
    )
