"""The comparisons that a study can support or contradict: the paper's findings, and each rival's."""

from dataclasses import replace
from itertools import product
from typing import NamedTuple

from domainvec.paper import reported as paper
from domainvec.paper.cell import METHODS, Cell
from domainvec.paper.findings import Findings, causes
from domainvec.paper.intervals import Compare, Interval, Models
from domainvec.paper.measures import MEASURES
from domainvec.paper.method import Side
from domainvec.paper.scores import Scores


class Claim(NamedTuple):
    name: str
    dim: int
    measure: str
    interval: Interval
    paper: float | None  # the paper's own difference
    rival: bool  # whether the claim is a rival's, and not the paper's


def _claims_at(scores: Scores, compare: Compare, dim: int, measure: str, with_paper: bool) -> list[Claim]:
    found = []

    def chosen(cells: list[Cell]) -> Models:
        return [scores.choose(cells, measure)] if cells else []

    def models(side: Side) -> Models:
        cells = [cell for cell in scores.candidates(side.method, dim) if side.where(cell.point)]
        return [[cell] * scores.runs for cell in cells] if side.averaged else chosen(cells)

    def best_at(dim: int) -> Models:
        return chosen([cell for name, m in METHODS.items() if not m.rival for cell in scores.candidates(name, dim)])

    def add(name: str, first: Models, second: Models, theirs: float | None, rival: bool) -> None:
        if first and second:
            theirs = theirs if with_paper and measure == "f1" else None  # The paper reports `f1` alone.
            found.append(Claim(name, dim, measure, compare(first, second, measure), theirs, rival))

    for name, method in METHODS.items():
        for other in method.beats:
            theirs = paper.method_gap(dim, name, other)
            add(f"{name}>{other}", models(Side(name)), models(Side(other)), theirs, method.rival)
        for claim, (first, second) in method.claims.items():
            add(claim, models(first), models(second), None, method.rival)
    if dim != (smallest := scores.dims[0]):
        add(f"d{smallest}>d{dim}", best_at(smallest), best_at(dim), paper.dim_gap(smallest, dim), rival=False)
    return sorted(found, key=lambda claim: claim.rival)


def claims(scores: Scores, compare: Compare, with_paper: bool = False) -> list[Claim]:
    """Test every claim whose two sides are in the study, at each dim and under each measure."""
    settings = product(scores.dims, MEASURES)
    return [claim for dim, measure in settings for claim in _claims_at(scores, compare, dim, measure, with_paper)]


def study_claims(found: Findings, with_paper: bool = False) -> list[Claim]:
    """A study that measured nothing decides no claim, since its models differ only in how often they give a label."""
    found = found.of_grid()
    decides = not any(causes(found))
    tested = claims(found.scores, found.compare, with_paper)
    return [claim._replace(interval=replace(claim.interval, decides=decides)) for claim in tested]
