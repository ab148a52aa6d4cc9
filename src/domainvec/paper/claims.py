"""The comparisons that a study can support or contradict: the paper's findings, and each rival's."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from domainvec.paper import reported as paper
from domainvec.paper.causes import causes
from domainvec.paper.cell import Cell
from domainvec.paper.findings import Findings
from domainvec.paper.intervals import Compare, Interval, Models
from domainvec.paper.measures import MEASURES
from domainvec.paper.method import Side
from domainvec.paper.registry import METHODS
from domainvec.paper.scores import Scores


class Claim(NamedTuple):
    name: str
    dim: int
    measure: str
    interval: Interval
    paper: float | None  # the paper's own difference
    rival: bool  # it is a rival's claim, not the paper's


class _Pair(NamedTuple):
    name: str
    first: Models
    second: Models
    paper: float | None
    rival: bool


def _pairs(scores: Scores, dim: int, measure: str) -> Iterator[_Pair]:
    def chosen(cells: list[Cell]) -> Models:
        return [scores.choose(cells, measure)] if cells else []

    def models(side: Side) -> Models:
        cells = [cell for cell in scores.candidates(side.method, dim) if side.where(cell.point)]
        return [[cell] * scores.runs for cell in cells] if side.averaged else chosen(cells)

    def of_methods(rival: bool) -> Iterator[_Pair]:
        for name, method in METHODS.items():
            if method.rival == rival:
                for other in method.beats:
                    gap = paper.method_gap(dim, name, other)
                    yield _Pair(f"{name}>{other}", models(Side(name)), models(Side(other)), gap, rival)
                for claim, (first, second) in method.claims.items():
                    yield _Pair(claim, models(first), models(second), None, rival)

    def best_at(dim: int) -> Models:
        return chosen([cell for name, m in METHODS.items() if not m.rival for cell in scores.candidates(name, dim)])

    yield from of_methods(rival=False)
    if dim != (smallest := scores.dims[0]):
        yield _Pair(f"d{smallest}>d{dim}", best_at(smallest), best_at(dim), paper.dim_gap(smallest, dim), False)
    yield from of_methods(rival=True)


def claims(scores: Scores, compare: Compare, with_paper: bool = False) -> list[Claim]:
    """Every claim whose two sides are in the study. The paper reports `f1` alone."""
    return [
        Claim(
            name, dim, measure, compare(first, second, measure), gap if with_paper and measure == "f1" else None, rival
        )
        for dim in scores.dims
        for measure in MEASURES
        for name, first, second, gap, rival in _pairs(scores, dim, measure)
        if first and second
    ]


def study_claims(found: Findings, with_paper: bool = False) -> list[Claim]:
    """A study that measured nothing decides none: its models differ only in how often they give each label."""
    found = found.of_grid()
    tested, decides = claims(found.scores, found.compare, with_paper), not any(causes(found))
    return [claim._replace(interval=replace(claim.interval, decides=decides)) for claim in tested]
