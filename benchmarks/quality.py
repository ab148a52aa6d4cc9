"""Do the numba engine's vectors serve as well as gensim's?"""

from collections.abc import Iterator

import joblib
import numpy as np
from gensim.models import KeyedVectors
from gensim.test.utils import datapath

from benchmarks.data import Data
from benchmarks.timing import Row
from domainvec.paper.cell import Cell
from domainvec.paper.judging import score_cell
from domainvec.paper.method import Parts
from domainvec.paper.recipe import Recipe
from domainvec.paper.word2vec import train
from domainvec.read.labels.task import Task
from domainvec.read.space import Space
from domainvec.read.text.corpus import Corpus, TrainingText
from domainvec.settings import Word2VecSettings


def _spaces(corpus: Corpus) -> list[Space]:
    text = TrainingText([(corpus, 1)], 5)
    return [train(text, 100, Word2VecSettings(engine=engine), threads=2) for engine in ("gensim", "numba")]


def _tuned_f1(task: Task, space: Space) -> float:
    runs = score_cell([Recipe(Cell.parse("domain-d100"), Parts({}, {"domain": space}))], task, 10).card["runs"]
    return float(np.mean([run["test_tuned_f1"] for run in runs]))


def _correlation(space: Space, pairs: str) -> float:
    vectors = KeyedVectors(space.dim)
    vectors.add_vectors(space.words, space.matrix)
    return float(vectors.evaluate_word_pairs(datapath(pairs))[1].statistic)


def _row(what: str, theirs: float, ours: float) -> Row:
    return what, f"{theirs:.3f}", f"{ours:.3f}", f"{ours - theirs:+.3f}"


def quality(data: Data) -> Iterator[Row]:
    spaces = _spaces(data.corpus("domain", 3_000_000))
    yield _row("ten-run test_tuned_f1", *joblib.Parallel(2)(joblib.delayed(_tuned_f1)(data.task, s) for s in spaces))
    spaces = _spaces(data.corpus("general", 5_000_000))
    for name, pairs in (("WordSim-353", "wordsim353.tsv"), ("SimLex-999", "simlex999.txt")):
        yield _row(f"{name}, Spearman", *(_correlation(space, pairs) for space in spaces))
