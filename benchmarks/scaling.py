"""How time, private memory and disk grow with the text and with N. Each job runs in a new process. Linux only."""

import multiprocessing
import re
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.data import Data, write_lines
from benchmarks.timing import Row
from domainvec.paper.word2vec import train
from domainvec.read.text.cleaning import Steps, clean
from domainvec.read.text.corpus import Corpus, TrainingText
from domainvec.read.text.reading import read_corpus
from domainvec.settings import Source, Word2VecSettings


class Cost(NamedTuple):
    seconds: float
    private_mb: float
    written_mb: float
    vocabulary: int


def _counter(file: str, name: str) -> int:
    return int(re.findall(rf"{name}:\s*(\d+)", Path("/proc/self", file).read_text())[0])


def _watch(job: Callable[..., int], *arguments: Any) -> Cost:
    """Private memory is RssAnon, which leaves out the mapped files that the system can drop."""
    samples, done = [], threading.Event()

    def sample() -> None:
        while not done.wait(0.02):
            samples.append(_counter("status", "RssAnon"))

    threading.Thread(target=sample, daemon=True).start()
    start, written = time.perf_counter(), _counter("io", "wchar")
    vocabulary = job(*arguments)
    done.set()
    return Cost(time.perf_counter() - start, max(samples) / 1e3, (_counter("io", "wchar") - written) / 1e6, vocabulary)


def _measure(job: Callable[..., int], *arguments: Any) -> Cost:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_watch, job, *arguments).result()


def _prepare(files: list[Path], read: Path, stored: Path) -> int:
    read_corpus([Source(path=str(file)) for file in files], read)
    clean(Corpus(read), Steps(), stored)
    return len(Corpus(stored).words)


def _train(parts: list[tuple[Path, int]], min_count: int = 5) -> int:
    text = TrainingText([(Corpus(folder), repeats) for folder, repeats in parts], min_count)
    return len(train(text, 100, Word2VecSettings(engine="numba", epochs=2)).words)


def _rows(what: str, small: Cost, large: Cost, *fields: str) -> Iterator[Row]:
    for field in fields:
        before, after = getattr(small, field), getattr(large, field)
        digits = 0 if field in ("vocabulary", "private_mb") else 1
        ratio = f"{after / before:.2f}×" if before >= 0.05 else "–"
        yield f"{what}: {field.replace('_mb', ' MB')}", f"{before:,.{digits}f}", f"{after:,.{digits}f}", ratio


def scaling(data: Data) -> Iterator[Row]:
    large = data.corpus("general", 20_000_000)
    small = data.corpus("general", large.card["kept"]["words"] // 10)
    lines = [write_lines(corpus, data.scratch / f"{name}.txt") for name, corpus in (("small", small), ("large", large))]
    prepared = [
        _measure(_prepare, files, data.fresh("read"), data.fresh("stored"))
        for files in ([lines[0]], [lines[1]], lines[:1] * 10)
    ]
    trained = [_measure(_train, [(small.folder, 1)]), _measure(_train, [(large.folder, 1)])]
    trained.append(_measure(_train, [(data.scratch / "stored", 1)], 50))  # ten copies, so the same vocabulary
    for stage, (once, tenfold, repeated) in (("preparing", prepared), ("training", trained)):
        yield from _rows(f"{stage} 10× the text", once, tenfold, "seconds", "private_mb", "vocabulary")
        yield from _rows(f"{stage} the same text 10 times", once, repeated, "private_mb")

    domain = data.corpus("domain", round(small.card["kept"]["words"] * 0.0627312))
    fused = [_measure(_train, [(small.folder, 1), (domain.folder, repeats)]) for repeats in (1, 100)]
    yield from _rows("FUSION, N = 100 against 1", *fused, "written_mb", "private_mb", "vocabulary")
