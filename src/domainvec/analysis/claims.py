"""Each finding of the paper, as a comparison that a study can support or contradict."""

from collections.abc import Iterator
from typing import NamedTuple

from domainvec.analysis import paper
from domainvec.analysis.intervals import Compare, Interval, Side
from domainvec.analysis.scores import Scores
from domainvec.classify.measures import MEASURES
from domainvec.grid import METHODS, Cell

PAIRS = (
    ("domain", "general"),
    *((method, baseline) for method in ("concat", "fusion", "interpol") for baseline in ("general", "domain")),
    ("interpol", "concat"),
    ("interpol", "fusion"),
    ("interpol", "reverse"),  # the footnote on direction
)
LOW_LAMBDA = 0.5


class Claim(NamedTuple):
    name: str
    dim: int
    measure: str
    interval: Interval
    paper: float | None


def _comparisons(scores: Scores, dim: int, measure: str) -> Iterator[tuple[str, Side, Side, float | None]]:
    def chosen(cells: list[Cell]) -> Side:
        return [scores.choose(cells, measure)] if cells else []

    def mean_of(cells: list[Cell]) -> Side:
        return [[cell] * scores.runs for cell in cells]

    def best_at(dim: int) -> Side:
        return chosen([cell for name, m in METHODS.items() if not m.rival for cell in scores.candidates(name, dim)])

    for first, second in PAIRS:
        sides = chosen(scores.candidates(first, dim)), chosen(scores.candidates(second, dim))
        yield f"{first}>{second}", *sides, paper.method_gap(dim, first, second)

    mixes = scores.candidates("interpol", dim)
    aligned = [cell for cell in mixes if cell.weight == 1]
    low = [cell for cell in mixes if (cell.weight or 0) <= LOW_LAMBDA]
    yield "lambda_1>general", chosen(aligned), chosen(scores.candidates("general", dim)), None
    yield "low_lambda>high_lambda", mean_of(low), mean_of([cell for cell in mixes if cell not in low]), None
    if dim != (smallest := scores.dims[0]):
        yield f"d{smallest}>d{dim}", best_at(smallest), best_at(dim), paper.dim_gap(smallest, dim)


def claims(scores: Scores, compare: Compare, with_paper: bool = False) -> list[Claim]:
    """Every claim whose two sides are in the study. The paper reports `f1` alone."""
    return [
        Claim(name, dim, measure, compare(first, second, measure), gap if with_paper and measure == "f1" else None)
        for dim in scores.dims
        for measure in MEASURES
        for name, first, second, gap in _comparisons(scores, dim, measure)
        if first and second
    ]
