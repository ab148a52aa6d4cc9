"""Search as a judge of vectors: each method's nDCG@10 and recall@100 on each query, and paired intervals."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypedDict

import numpy as np

from domainvec.paper.cell import Cell
from domainvec.paper.intervals import Interval, corrected_t
from domainvec.search.judgements import Judged
from domainvec.stored import FileFormat

OF_THE_INDEX = BM25, CROPS, HYBRID = "bm25", "crops", "hybrid"  # the methods that are no cells
DEPTH = 100
MEASURES = ("ndcg10", "recall100")

Rankings = Sequence[Sequence[Any]]  # for each query, the ids of its documents, best first


class QueryScores(TypedDict):
    name: str  # a cell's name, or one of OF_THE_INDEX
    dim: int | None
    ndcg10: list[float]  # This and the next have a score for each query.
    recall100: list[float]


class SearchCard(TypedDict):
    queries: list[str]  # their ids
    methods: list[QueryScores]
    warnings: list[str]


SEARCH = FileFormat[SearchCard]()


def scored(name: str, dim: int | None, rankings: Rankings, judged: Judged) -> QueryScores:
    """Score the rankings with trec_eval. That breaks ties by id, so it is given ranks in place of scores."""
    import ir_measures

    queries, measures = judged["queries"], (ir_measures.nDCG @ 10, ir_measures.R @ DEPTH)
    run = {q: {str(d): -float(at) for at, d in enumerate(found)} for q, found in zip(queries, rankings, strict=True)}
    results = ir_measures.pytrec_eval.iter_calc(measures, judged["grades"], run)
    values = {(result.measure, result.query_id): result.value for result in results}
    ndcg, recall = ([values[measure, query] for query in queries] for measure in measures)
    return {"name": name, "dim": dim, "ndcg10": ndcg, "recall100": recall}


def _interval(values: Any) -> Interval:
    """Give Student's t interval for the mean of the queries' values."""
    if len(values) < 2:
        return Interval(float(values[0]), -1, 1, 1)
    return corrected_t(np.asarray(values), sentences=len(values), test_to_train=0)


def gap(first: QueryScores, second: QueryScores) -> Interval:
    return _interval(np.subtract(first["ndcg10"], second["ndcg10"]))


def level(method: QueryScores) -> Interval:
    found = _interval(method["ndcg10"])
    return replace(found, low=max(found.low, 0))


def named(card: SearchCard, name: str) -> QueryScores:
    return next(method for method in card["methods"] if method["name"] == name)


def title(method: QueryScores) -> str:
    name = method["name"]
    return name.upper() if name in OF_THE_INDEX else Cell.parse(name).label


def write_scores(card: SearchCard, path: Path) -> None:
    lines = [",".join(("method", "dim", *MEASURES))]
    for method in card["methods"]:
        means = (f"{np.mean(values):.6f}" for values in (method["ndcg10"], method["recall100"]))
        lines.append(",".join((method["name"].partition("-")[0], str(method["dim"] or ""), *means)))
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")
