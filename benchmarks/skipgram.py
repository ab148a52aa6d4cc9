"""Our skip-gram engine beside gensim's."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from gensim.models import KeyedVectors, Word2Vec
from gensim.test.utils import datapath

from benchmarks.case import Case, Line
from benchmarks.scoring import timed
from domainvec.paper.word2vec import train
from domainvec.read.text.corpus import Corpus, TrainingText
from domainvec.read.text.reading import store_texts
from domainvec.settings import Word2VecSettings

DIM, MIN_COUNT, EPOCHS = 100, 5, 5
WORD_PAIRS = {"wordsim": "wordsim353.tsv", "simlex": "simlex999.txt"}


def _gensim(text: TrainingText, lines: Path, tokens: int) -> KeyedVectors:
    """In its file mode, which spends no time in Python."""
    model = Word2Vec(vector_size=DIM, sg=1, min_count=1, workers=1)
    model.build_vocab_from_freq(dict(zip(text.words, text.counts.tolist(), strict=True)))
    model.train(corpus_file=str(lines), total_words=tokens, epochs=EPOCHS)
    return model.wv


def _numba(text: TrainingText, epochs: int = EPOCHS) -> KeyedVectors:
    space = train(text, DIM, Word2VecSettings(engine="numba", epochs=epochs), threads=1)
    vectors = KeyedVectors(DIM)
    vectors.add_vectors(space.words, space.matrix)
    return vectors


def skipgram(case: Case) -> Iterator[Line]:
    """One training each, with how well its cosines rank people's judgements of word pairs."""
    with tempfile.TemporaryDirectory() as scratch:
        store_texts(case.data, "passages", Path(scratch, "corpus"))
        corpus, lines = Corpus(Path(scratch, "corpus")), Path(scratch, "lines.txt")
        lines.write_text("".join(" ".join(corpus.words[at] for at in passage) + "\n" for passage in corpus), "utf-8")
        text, words = TrainingText([(corpus, 1)], MIN_COUNT), corpus.card["read"]["words"]
        _numba(text, epochs=1)  # compiles
        engines = {"numba": partial(_numba, text), "gensim": partial(_gensim, text, lines, int(corpus.counts.sum()))}
        for name, engine in engines.items():
            vectors, seconds = timed(engine)
            line = {"model": name, "per_second": round(EPOCHS * words / seconds), "seconds": seconds, "count": words}
            yield line | {
                key: vectors.evaluate_word_pairs(datapath(file))[1].statistic for key, file in WORD_PAIRS.items()
            }
