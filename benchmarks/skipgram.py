"""The numba engine against gensim."""

import time
from collections.abc import Iterator
from functools import cache, partial

from gensim.models import Word2Vec
from threadpoolctl import threadpool_limits

from benchmarks.data import Data, write_lines
from benchmarks.timing import Row, around, seconds
from domainvec.paper.word2vec import train
from domainvec.read.text.corpus import TrainingText
from domainvec.settings import Word2VecSettings

WORDS = 3_000_000


@cache
def words_per_second(data: Data, dim: int, threads: int) -> tuple[float, float]:
    """Of gensim in the faster of its two modes, and of ours. One thread is timed on the CPU, and two on the wall."""
    corpus = data.corpus("domain", WORDS)
    text, lines = TrainingText([(corpus, 1)], 5), write_lines(corpus, data.scratch / "lines.txt")

    def engine(name: str) -> None:
        train(text, dim, Word2VecSettings(engine=name, epochs=1), threads=threads)

    def file_mode() -> None:
        model = Word2Vec(vector_size=dim, sg=1, min_count=1, workers=threads)
        model.build_vocab_from_freq(dict(zip(text.words, text.counts.tolist(), strict=True)))
        with threadpool_limits(1):
            model.train(corpus_file=str(lines), total_words=int(corpus.counts.sum()), epochs=1)

    engine("numba")  # compiles
    actions = partial(engine, "numba"), partial(engine, "gensim"), file_mode
    clock = time.process_time if threads == 1 else time.perf_counter
    ours, *theirs = around(*(partial(seconds, action, clock) for action in actions))
    return corpus.card["kept"]["words"] / min(theirs), corpus.card["kept"]["words"] / ours


def skipgram(data: Data) -> Iterator[Row]:
    for dim, threads in ((100, 1), (300, 1), (100, 2)):
        theirs, ours = words_per_second(data, dim, threads)
        what = f"skip-gram, {dim} dims, {threads} thread(s), million words a second, against gensim"
        yield what, f"{theirs / 1e6:.3f}", f"{ours / 1e6:.2f}", f"{ours / theirs:.1f}×"
