"""Does the replication's verdict hold under other choices? The small studies beside it, as Markdown."""

import json
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from benchmarks.lambda_one import FILE
from domainvec.paper.intervals import Interval, corrected_t
from domainvec.paper.layout import Table, bold_if, markdown
from domainvec.paper.measures import MEASURES
from domainvec.paper.method import LAMBDA
from tools.published import Published

DIM = 100


class Side(NamedTuple):
    """The cell that each run chooses on dev among those of a method, or of those with this λ."""

    study: str
    method: str
    weight: float | None = None


CHECKS = {
    "cbow": {
        "INTERPOL over DOMAIN": (Side("cbow", "interpol"), Side("cbow", "domain")),
        "INTERPOL over FUSION": (Side("cbow", "interpol"), Side("cbow", "fusion")),
        "DOMAIN over skip-gram's": (Side("cbow", "domain"), Side("replication", "domain")),
        "GENERAL over skip-gram's": (Side("cbow", "general"), Side("replication", "general")),
        "INTERPOL over skip-gram's": (Side("cbow", "interpol"), Side("replication", "interpol")),
    },
    "procrustes": {
        "INTERPOL over DOMAIN": (Side("procrustes", "interpol"), Side("procrustes", "domain")),
        "INTERPOL over FUSION": (Side("procrustes", "interpol"), Side("replication", "fusion")),
        "INTERPOL over least squares'": (Side("procrustes", "interpol"), Side("replication", "interpol")),
        "λ = 1 over GENERAL": (Side("procrustes", "interpol", 1), Side("procrustes", "general")),
    },
    "passes": {
        "DOMAIN over the 5-epoch one": (Side("passes", "domain"), Side("replication", "domain")),
        "FUSION over this DOMAIN": (Side("replication", "fusion"), Side("passes", "domain")),
        "INTERPOL over this DOMAIN": (Side("replication", "interpol"), Side("passes", "domain")),
    },
}


def gap_entry(gap: Interval, more: str = "") -> str:
    return bold_if(gap.verdict != "undecided", f"{gap.difference:+z.3f} ± {gap.high - gap.difference:.3f}{more}")


def checks(replication: Published) -> str:
    missing = [name for name in CHECKS if not replication.has_beside(name)]
    studies = {name: replication.paired(name) for name in (*CHECKS, "replication") if name not in missing}

    def tested(side: Side, measure: str) -> NDArray[np.float64]:
        scores = studies[side.study].scores
        cells = [c for c in scores.candidates(side.method, DIM) if side.weight in (None, c.point.get(LAMBDA))]
        return scores.of(scores.choose(cells, measure), f"test_{measure}")

    rows = [
        [study, name, *(gap_entry(corrected_t(tested(first, m) - tested(second, m))) for m in MEASURES)]
        for study, pairs in CHECKS.items()
        for name, (first, second) in pairs.items()
        if study in studies
    ]
    caption = f"Paired differences at dim {DIM}, with 95% intervals. Those that leave out zero are bold."
    notes = [f"The study {name} has no published scores yet." for name in missing]
    return markdown(Table(caption, ["Study", "Lead", "Test F1", "Tuned"], [rows], notes))


def lambda_one(replication: Published) -> str:
    found = json.loads((replication.folder / FILE).read_text())
    plain, (largest, smallest) = found["forms"]["GENERAL"], found["singular_values"]
    rows = [
        [name, f"{form['spread']:.2f}", form["directions"], f"{np.mean(form['test_f1']):.3f}"]
        + [
            "" if form is plain else gap_entry(corrected_t(np.subtract(form[f"test_{m}"], plain[f"test_{m}"])))
            for m in MEASURES
        ]
        for name, form in found["forms"].items()
    ]
    note = (
        "Spread is the shared words' distance from their mean, as a root mean square. Directions counts the principal "
        f"ones that hold 90% of their variance. The singular values of W run from {largest:.2f} to {smallest:.4f}."
    )
    header = ["Vectors", "Spread", "Directions", "Test F1", "Over GENERAL", "Tuned, over GENERAL"]
    return markdown(Table(f"The general vectors in several forms, at dim {DIM}.", header, [rows], [note]))
