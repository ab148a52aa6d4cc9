"""The index with its defaults: its nDCG@10 beside its halves and its teacher, and its speed."""

import tempfile
from collections.abc import Iterator
from functools import partial

import numpy as np

from benchmarks.case import Case, Collection, Line
from benchmarks.scoring import in_turns, timed
from domainvec import load
from domainvec.encode.domain_vectors import DomainVectors
from domainvec.encode.hub import model_folder
from domainvec.encode.teacher import Teacher
from domainvec.search.judgements import Judged
from domainvec.search.retrieval import QueryScores, level
from domainvec.search.search_index import SearchIndex
from domainvec.search.searcher import passages_given
from domainvec.search.searching import judge_index, judge_vectors

CHANGED, QUERIES, QUERY_WORDS = 20, 50, 10


def _judged(collection: Collection) -> Judged:
    queries = {name: collection.queries[name] for name in collection.grades}
    return {"queries": queries, "grades": collection.grades, "warnings": [], "sources": {}}


def _line(found: QueryScores, seconds: float) -> Line:
    ndcg = level(found)
    line = {"model": found["name"], "score": ndcg.difference, "margin": ndcg.high - ndcg.difference}
    return line | {"recall100": np.mean(found["recall100"]), "seconds": round(seconds, 1)}


def index(case: Case) -> list[Line]:
    documents = case.data.documents
    unfitted = SearchIndex(DomainVectors(case.teacher) if case.teacher else None)
    fitted, seconds = timed(lambda: unfitted.fit(documents.values(), documents.keys()))
    return [_line(found, seconds) for found in judge_index(fitted._index, _judged(case.data))]


def encoder(case: Case) -> list[Line]:
    """The teacher in 8 bits, with its own prompts for passages and for queries."""
    model = Teacher(model_folder(case.teacher, None)).transformer
    passages = passages_given(case.data.documents.values(), case.data.documents.keys())
    return [
        _line(*timed(lambda: judge_vectors("encoder", model.passages, passages, _judged(case.data), model.queries)))
    ]


def speed(case: Case) -> Iterator[Line]:
    """Without a teacher. The fit starts from fitted vectors, so it is the cheapest that could replace a change."""
    old, new = case.data[:-CHANGED], case.data[-CHANGED:]
    vectors = DomainVectors(dim=128, min_count=2).fit(old[::10])
    fitted, seconds = timed(lambda: SearchIndex(vectors).fit(old))
    yield {"model": "fit", "seconds": seconds, "count": len(old)}
    ids = range(0, len(old), len(old) // CHANGED)[:CHANGED]
    queries = [" ".join(text.replace('"', "").split()[:QUERY_WORDS]) for text in old[:: len(old) // QUERIES]]
    work = {
        "add": (lambda loaded: loaded.add(new), CHANGED),
        "replace": (lambda loaded: loaded.add(new, ids=ids), CHANGED),
        "remove": (lambda loaded: loaded.remove(ids), CHANGED),
        "search": (lambda loaded: [loaded.search(query) for query in queries], len(queries)),
    }
    with tempfile.TemporaryDirectory() as scratch:
        fitted.save(folder := f"{scratch}/index")
        times = in_turns({name: lambda own=own: partial(own, load(folder)) for name, (own, _) in work.items()})
    yield from ({"model": name, "seconds": times[name], "count": count} for name, (_, count) in work.items())
