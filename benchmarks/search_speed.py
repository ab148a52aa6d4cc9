"""One query's time against MiniLM's, how an index grows from 100,000 passages to a million, and its changes."""

import itertools
import multiprocessing
import re
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

import domainvec
from benchmarks.data import Data
from benchmarks.timing import Row, faster, in_turns, seconds
from domainvec.read.files.documents import documents

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
SMALL, LARGE, WORDS = 100_000, 1_000_000, 50  # passages, and the words of each
TAUGHT = 2000  # passages; with more, only the table's values would change
QUERIES, QUERY_WORDS = 50, 10
CHANGED = 20  # documents


def _passages(data: Data) -> Iterator[str]:
    """Stretches of the general text, from its start again if it is too short."""
    while True:
        for document in documents(data.sources["general"][0]):
            words = document.plain().split()
            yield from (" ".join(words[at : at + WORDS]) for at in range(0, len(words) - WORDS + 1, WORDS))


def _peak_mb() -> float:
    """`getrusage` would count the parent's peak."""
    return int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1000


def _per_query(search: Callable[[str], object], queries: list[str]) -> float:
    search(queries[0])
    return 1000 * seconds(lambda: [*map(search, queries)]) / len(queries)


def _build(folder: Path, size: int) -> tuple[float, ...]:
    index = domainvec.SearchIndex(domainvec.DomainVectors.from_pretrained(folder / "encoder"))
    with (folder / "passages.txt").open(encoding="utf-8") as lines:
        took = seconds(lambda: index.fit(itertools.islice(lines, size)).save(folder / str(size)))
    return took, _peak_mb(), sum(file.stat().st_size for file in (folder / str(size)).rglob("*")) / 1e6


def _serve(folder: Path, queries: list[str]) -> tuple[float, ...]:
    opened = []
    took = seconds(lambda: opened.append(domainvec.load(folder)))
    with threadpool_limits(1):
        return took, *in_turns(partial(_per_query, opened[0].search, queries)), _peak_mb()


def _apart(function: Callable[..., tuple[float, ...]], *arguments: Any) -> tuple[float, ...]:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def _against_minilm(folder: Path, queries: list[str]) -> Iterator[Row]:
    """MiniLM searches random vectors, since their values do not change its time, and at its faster precision."""
    import torch
    from sentence_transformers import SentenceTransformer

    from domainvec.search.index import Index, best_passages

    index, random = Index.load(folder), np.random.default_rng(0)
    models = [SentenceTransformer(ENCODER, device="cpu").to(kind) for kind in (torch.float32, torch.bfloat16)]
    widths = {"": len(models[0].encode("a")), ", cut to our width": index.vectors.shape[1]}

    def minilm(model: Any, vectors: np.ndarray, query: str) -> object:
        vector = model.encode(query, show_progress_bar=False)[: vectors.shape[1]].astype(np.float32)
        return best_passages(vectors @ vector, index.passages.documents, 10)

    torch.set_num_threads(1)
    for name, width in widths.items():
        vectors = np.asfortranarray(random.standard_normal((SMALL, width), np.float32))
        searches = partial(index.search, count=10), *(partial(minilm, model, vectors) for model in models)
        with threadpool_limits(1):
            ours, *theirs = in_turns(*(partial(_per_query, search, queries) for search in searches), rounds=5)
        yield faster(f"one query on {SMALL:,} passages and one core, against MiniLM{name}", min(theirs), ours, "ms")


def search_speed(data: Data) -> Iterator[Row]:
    (folder := data.fresh("search")).mkdir()
    with (folder / "passages.txt").open("w", encoding="utf-8") as stream:
        stream.writelines(f"{passage}\n" for passage in itertools.islice(_passages(data), LARGE))
    with (folder / "passages.txt").open(encoding="utf-8") as lines:
        sample = list(itertools.islice(lines, 0, SMALL, SMALL // TAUGHT))
    domainvec.DomainVectors(ENCODER).fit(sample).save_pretrained(folder / "encoder")
    queries = [" ".join(passage.split()[:QUERY_WORDS]) for passage in sample[:: TAUGHT // QUERIES]]

    small, large = ([*_apart(_build, folder, n), *_apart(_serve, folder / str(n), queries)] for n in (SMALL, LARGE))
    yield from _against_minilm(folder / str(SMALL), queries)
    measures = ("building, s", "building, peak MB", "folder, MB", "opening, s", "one query, ms", "searching, peak MB")
    for what, first, second in zip(measures, small, large, strict=True):
        yield f"{what}: {SMALL:,} passages, and {LARGE:,}", f"{first:,.1f}", f"{second:,.1f}", f"{second / first:.1f}×"


def search_changes(data: Data) -> Iterator[Row]:
    """Without a teacher. The new fit starts from fitted vectors, so it is the cheapest that could replace a change."""
    texts = list(itertools.islice(_passages(data), SMALL + CHANGED))
    old, new = texts[:SMALL], texts[SMALL:]
    index = domainvec.SearchIndex(domainvec.DomainVectors(dim=128, min_count=2).fit(old[::10]))
    fit = seconds(lambda: index.fit(old))
    index.save(folder := data.fresh("changes"))
    ids = range(0, SMALL, SMALL // CHANGED)
    changes = {
        "adding": lambda loaded: loaded.add(new),
        "replacing": lambda loaded: loaded.add(new, ids=ids),
        "removing": lambda loaded: loaded.remove(ids),
    }
    for name, change in changes.items():
        (took,) = in_turns(lambda change=change: seconds(partial(change, domainvec.load(folder))))
        yield faster(f"{name} {CHANGED} documents of {SMALL:,}, against a new fit", fit, took)

    words = [text.replace('"', "").split()[:QUERY_WORDS] for text in old[:: SMALL // QUERIES]]
    queries = [" ".join(query) for query in words]
    quoting = [f'"{" ".join(query[:2])}" {" ".join(query[2:5])}' for query in words]  # a longer one is prose
    with threadpool_limits(1):
        plain, among, quoted = in_turns(
            partial(_per_query, index.search, queries),
            partial(_per_query, partial(index.search, among=range(0, SMALL, 100)), queries),
            partial(_per_query, index.search, quoting),
        )
    yield faster("a query among a hundredth of them, against a plain one", plain, among, "ms")
    yield faster("a query that quotes two words, against a plain one", plain, quoted, "ms")
