"""nDCG@10 of the index with its default settings, against BM25 and against the transformer that it learned from."""

import csv
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks import judged
from benchmarks.data import Data
from benchmarks.timing import Row
from domainvec import DomainVectors, SearchIndex
from domainvec.encode.hub import model_folder
from domainvec.encode.teacher import Teacher
from domainvec.search.judgements import Judged
from domainvec.search.retrieval import BM25, HYBRID, QueryScores, gap
from domainvec.search.searching import judge_index, judge_vectors

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
RIVALS = {BM25: "BM25", "minilm": "MiniLM"}
SCORES = Path("results/benchmark/pieces/search/all.csv")


def _asked(collection: judged.Collection) -> Judged:
    queries = {name: collection.queries[name] for name in collection.grades}
    return {"queries": queries, "grades": collection.grades, "warnings": [], "sources": {}}


def _with_a_tenth_added(collection: judged.Collection) -> QueryScores:
    """Neither the vectors nor the index learn from that tenth."""
    documents = collection.documents
    added = {name: documents[name] for name in list(documents)[::10]}
    first = {name: text for name, text in documents.items() if name not in added}
    index = SearchIndex(DomainVectors(ENCODER)).fit(first.values(), first.keys()).add(added.values(), added.keys())
    return next(judge_index(index._index, _asked(collection)))


def _methods(collection: judged.Collection) -> dict[str, QueryScores]:
    documents, asked = collection.documents, _asked(collection)
    taught, alone = (SearchIndex(v).fit(documents.values(), documents.keys()) for v in (DomainVectors(ENCODER), None))
    teacher, passages = Teacher(model_folder(ENCODER, None)), taught._index.passages

    def minilm(texts: list[str]) -> np.ndarray:
        return teacher(texts).astype(np.float32)

    found = [
        *judge_index(taught._index, asked),
        judge_vectors("distilled", taught.vectors_.transform, passages, asked),
        judge_vectors("minilm", minilm, passages, asked),
    ]
    return {method["name"]: method for method in found} | {"hybrid_no_teacher": next(judge_index(alone._index, asked))}


def search(data: Data) -> Iterator[Row]:
    if missing := judged.missing(data.folder):
        yield f"search is left out: {', and '.join(missing)}", "–", "–", "–"
        return
    means: dict[str, dict[str, float]] = {}
    records = []
    for name, read in judged.COLLECTIONS.items():
        collection = read(data.folder)
        methods = _methods(collection)
        means[name] = own = {method: float(np.mean(found["ndcg10"])) for method, found in methods.items()}
        records += [(name, m, f"{own[m]:.4f}", f"{np.mean(found['recall100']):.4f}") for m, found in methods.items()]
        for rival, title in RIVALS.items():
            lead = gap(methods[HYBRID], methods[rival])
            shown = f"{lead.difference:+.3f} ({lead.low:+.3f} to {lead.high:+.3f})"
            yield f"nDCG@10 on {name}, against {title}", f"{own[rival]:.3f}", f"{own[HYBRID]:.3f}", shown
        if name == "scifact":
            added = np.mean(_with_a_tenth_added(collection)["ndcg10"])
            what = f"nDCG@10 on {name} with a tenth added later, against a new fit"
            yield what, f"{own[HYBRID]:.3f}", f"{added:.3f}", f"{added - own[HYBRID]:+.3f}"
    for rival, title in RIVALS.items():
        theirs, ours = (np.mean([own[method] for own in means.values()]) for method in (rival, HYBRID))
        yield f"the mean of those, against {title}", f"{theirs:.3f}", f"{ours:.3f}", f"{ours - theirs:+.3f}"
    SCORES.parent.mkdir(parents=True, exist_ok=True)
    with SCORES.open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream, lineterminator="\n").writerows([("dataset", "method", "score", "recall100"), *records])
