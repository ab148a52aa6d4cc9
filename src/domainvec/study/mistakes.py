"""The test sentences that the model got wrong, the classes that it confuses, and what a cutoff would hold back."""

import itertools
import json
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import binomtest

from domainvec.core.decision import label_probabilities
from domainvec.paper.findings import Findings
from domainvec.read.spreadsheets import as_text
from domainvec.serve.classifier import WORD, Classifier
from domainvec.study.per_class import held

SHOWN = 4  # mistakes on the page
LONGEST = 200  # characters of a mistake on the page
MARKED = 3  # words of a mistake, at most
IN_THE_MATRIX = 25  # classes, at most
CONFUSIONS = 10  # pairs of classes that the page lists
CUTOFFS = (0, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)


def mistakes(found: Findings) -> pd.DataFrame:
    """The least likely given label comes first, since that one is most often itself wrong."""
    task = found.task
    rows = found.tested_probabilities.astype(np.float64)
    has, said = (held(labels, len(task.classes)) for labels in found.tested)
    if task.multilabel:
        sure = np.where(has != said, np.where(said, rows, 1 - rows), 0).max(axis=1)  # the surest wrong choice
        likely = np.where(has, rows, 1 - rows).prod(axis=1)  # just the given labels, and no other
    else:
        sure, likely = rows[said], rows[has]
    classes = np.array(task.classes, object)
    tested = {
        "text": [task.texts[at] for at in found.tested_rows],
        "label": [classes[row].tolist() for row in has],
        "predicted": [classes[row].tolist() for row in said],
        "probability": sure,
        "label_probability": likely,
    }
    return pd.DataFrame(tested)[~found.right].sort_values("label_probability", kind="stable")


def write_errors(found: Findings, path: Path) -> None:
    def shown(names: list[str]) -> str:
        return json.dumps(names, ensure_ascii=False) if found.task.multilabel else as_text(names[0])

    wrong = mistakes(found)
    wrong["text"] = wrong["text"].map(as_text)
    wrong[["label", "predicted"]] = wrong[["label", "predicted"]].map(shown)
    wrong.to_csv(path, index=False, encoding="utf-8-sig", float_format="%.6f", lineterminator="\r\n")


def _shortened(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= LONGEST else line[: LONGEST - 1].rstrip() + "…"


def examples(found: Findings) -> pd.DataFrame:
    """Give the first few mistakes that have different texts, each cut to a line or two."""
    wrong = mistakes(found)
    return wrong.assign(text=wrong["text"].map(_shortened)).drop_duplicates("text").head(SHOWN)


def marked(text: str, wrong: Sequence[str], model: Classifier | None) -> list[str]:
    """Cut a text so that every second part is a word that speaks strongly for the first of the `wrong` labels."""
    weights = model.explain(text, wrong[0]) if model and wrong else []
    strongest = {word.casefold() for word, weight in weights[:MARKED] if weight > max(weights[0][1] / 4, 0)}
    cuts = [at for word in WORD.finditer(text) if word[0].casefold() in strongest for at in word.span()]
    return [text[start:stop] for start, stop in itertools.pairwise([0, *cuts, len(text)])]


def confusion(found: Findings) -> tuple[pd.DataFrame, list[str], pd.Series]:
    """Count the tested sentences by their true class (rows) and their predicted class (columns).

    Also give the classes that take part in the most mistakes, and the counts of the commonest mistakes.
    """
    classes = found.task.classes
    pairs = np.zeros((len(classes), len(classes)), int)
    np.add.at(pairs, found.tested, 1)
    counts = pd.DataFrame(pairs, index=classes, columns=classes)
    wrong = counts.mask(np.eye(len(classes), dtype=bool), 0)
    worst = (wrong.sum(axis=0) + wrong.sum(axis=1)).sort_values(ascending=False, kind="stable").head(IN_THE_MATRIX)
    commonest = wrong.stack().sort_values(ascending=False, kind="stable").head(CONFUSIONS)
    return counts, [name for name in classes if name in worst], commonest[commonest > 0]


def cutoffs(found: Findings) -> Iterator[list[str]]:
    """Give each cutoff's row of the page: how many sentences it keeps, and how many of those are right."""
    sure = label_probabilities(found.tested_probabilities, found.tested[1])
    for cutoff in CUTOFFS:
        if (kept := sure >= cutoff).any():
            right = found.right[kept]
            low, high = binomtest(int(right.sum()), len(right)).proportion_ci()
            shares = f"{kept.mean():.1%}", f"{right.mean():.1%}", f"{low:.1%} to {high:.1%}"
            yield [f"{cutoff:.2f}" if cutoff else "any", *shares, f"{kept.sum():,}"]
