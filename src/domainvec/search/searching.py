"""Run the judged queries with an index, with each of its halves, and with other vectors of the same passages."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from domainvec import process
from domainvec.core.arrays import Matrix
from domainvec.encode.distillation import DistilledTables
from domainvec.encode.fitted import word_encoder
from domainvec.encode.fitting import GENERAL_WORDS
from domainvec.paper.cell import Cell
from domainvec.paper.recipe import Recipe, files_of
from domainvec.read.vocabulary import word_counts
from domainvec.search.index import Index, best_passages
from domainvec.search.judgements import Judged
from domainvec.search.passages import Id, Passages
from domainvec.search.retrieval import BM25, CROPS, DEPTH, HYBRID, QueryScores, scored
from domainvec.search.searcher import passage_vectors
from domainvec.serve.transformer import Transformer

Transform = Callable[[list[str]], Matrix]


def _best(passages: Passages, scores: Matrix, above: float) -> list[Id]:
    return [passages[at].id for at in best_passages(scores, passages.documents, DEPTH + 1, above)]


def _is_own(query: str, passages: Passages, judged: Judged) -> bool:
    """Whether the document with a query's id is the query itself. In many collections both just count from 1."""
    if query not in passages.numbers or query in judged["grades"][query]:
        return False
    text = " ".join(passages[at].text for at in np.flatnonzero(passages.documents == passages.numbers[query]))
    return "".join(judged["queries"][query].split()) in "".join(text.split())


def _scored(
    name: str, dim: int | None, rankings: Iterable[list[Id]], passages: Passages, judged: Judged
) -> QueryScores:
    """As in BEIR, a query's own document is left out of its ranking."""
    others = []
    for query, ranking in zip(judged["queries"], rankings, strict=True):
        own = query if _is_own(query, passages, judged) else None
        others.append([document for document in ranking if str(document) != own][:DEPTH])
    return scored(name, dim, others, judged)


def _by_cosine(name: str, passages: Passages, vectors: Matrix, transform: Transform, judged: Judged) -> QueryScores:
    queries = transform(list(judged["queries"].values()))
    rankings = (_best(passages, vectors @ query, -np.inf) if query.any() else [] for query in queries)
    return _scored(name, vectors.shape[1], rankings, passages, judged)


def judge_vectors(
    name: str, transform: Transform, passages: Passages, judged: Judged, of_queries: Transform | None = None
) -> QueryScores:
    """`of_queries` is for a model that reads a query otherwise than a passage."""
    return _by_cosine(name, passages, passage_vectors(transform, passages), of_queries or transform, judged)


def judge_index(index: Index, judged: Judged) -> Iterator[QueryScores]:
    queries, passages = judged["queries"].values(), index.passages
    hybrid = ([hit.id for hit in index.search(query, DEPTH + 1)] for query in queries)
    yield _scored(HYBRID, index.vectors.shape[1], hybrid, passages, judged)
    by_words = (_best(passages, index.keywords.scores(query), 0) for query in queries)
    yield _scored(BM25, None, by_words, passages, judged)
    yield _by_cosine(CROPS, passages, index.vectors, index.encoder.transform, judged)


def judge_cells(
    cells: Iterable[str], files: Any, params: Any, passages: Passages, judged: Judged
) -> Iterator[QueryScores]:
    """Judge the cells in a job's inputs. Word vectors make a text's vector as they do in the folder `encoder`."""
    counts = word_counts(files.domain)
    for cell in map(Cell.parse, cells):
        own = files_of(cell, files)
        transform: Transform
        of_queries = None
        if cell.has_vectors:
            space = Recipe.load(cell, own, params.settings[cell.method]).build_all(counts, GENERAL_WORDS)
            transform = word_encoder(space, counts).transform
        elif cell.spec.teacher:
            transform = DistilledTables(own["model"]).encoder().transform
        else:
            transformer = Transformer(Path(own["model"]), process.device())
            transform, of_queries = transformer.passages, transformer.queries
        found = judge_vectors(str(cell), transform, passages, judged, of_queries)
        yield {**found, "dim": cell.dim or found["dim"]}  # as in scores.csv, where CONCAT has the dim of its parts
