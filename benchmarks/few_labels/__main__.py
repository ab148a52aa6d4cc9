"""One piece: python -m benchmarks.few_labels --help"""

import argparse
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.metrics import accuracy_score, f1_score

from benchmarks.few_labels import rivals, tasks
from benchmarks.few_labels.settings import INTENTS, LABELS, TEACHER, TITLES
from benchmarks.pieces import Part, write_piece
from benchmarks.timing import per_second, timed
from domainvec import DomainVectors, TextClassifier
from domainvec.data.files.base_model import model_folder
from domainvec.data.labels.parts import TEST, TRAIN
from domainvec.vectors.teacher import Teacher

TIMED = 500  # texts of the test part, for a transformer
ROUND, ROUNDS, MOST_RANDOM = 64, 5, 500


def _trainer(method: str, vectors: Path) -> Callable[[Part], rivals.Predict]:
    if method == "blend":
        fitted = DomainVectors.from_pretrained(vectors)
        return lambda train: TextClassifier(fitted).fit(*train).predict
    if method == "tfidf":
        return rivals.tfidf
    if method == "setfit":
        return lambda train: rivals.setfit(train, model_folder(TEACHER, None))
    encode = rivals.wordllama_vectors() if method == "wordllama" else _remembering()
    return lambda train: rivals.frozen(train, encode)


def _remembering() -> Callable[[list[str]], Any]:
    """MiniLM reads a test part once for all draws."""
    teacher = Teacher(model_folder(TEACHER, None))
    return lambda texts: teacher(texts).astype(np.float32)


def scores(data: str, name: str, method: str, labels: int, vectors: Path) -> Iterator[dict[str, Any]]:
    test, train_on, speed = tasks.parts(data, name)[TEST], _trainer(method, vectors), None
    texts = list(test.texts)
    if method == "encoder":  # in our quicker batches
        speed = round(per_second(Teacher(model_folder(TEACHER, None)).transformer, texts[:: -(-len(texts) // TIMED)]))
    for draw, train in enumerate(tasks.labelled(data, name, labels)):
        said, own = timed(train_on(train), texts)
        if method != "setfit":  # which may be on a GPU. On a CPU, it has the encoder's speed.
            speed = speed or round(own)  # of the first draw, when no word is in a cache
        score = accuracy_score(test.labels, said) if name in INTENTS else f1_score(test.labels, said, average="macro")
        yield {"dataset": name, "labels": labels, "method": method, "draw": draw, "score": score, "per_second": speed}


def suggested(data: str, name: str, draw: int, vectors: Path) -> Iterator[dict[str, Any]]:
    """The blend's accuracy as labels come in rounds, chosen by `suggest` or at random."""
    given, fitted = tasks.parts(data, name), DomainVectors.from_pretrained(vectors)
    pool, model, chosen = given[TRAIN], TextClassifier(fitted, seed=draw), []

    def row(method: str, rows: Any) -> dict[str, Any]:
        score = model.fit(*pool.take(rows)).score(*given[TEST])
        return {"dataset": name, "labels": len(rows), "method": method, "draw": draw, "score": score}

    for _ in range(ROUNDS):
        chosen += model.suggest(pool.texts, ROUND)
        yield row("suggested", chosen)
    order = np.random.default_rng(draw).permutation(len(pool.texts))
    yield from (row("random", order[:count]) for count in (*range(ROUND, ROUND * ROUNDS + 1, ROUND), MOST_RANDOM))


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("job", choices=["vectors", "suggested", *TITLES])
    parser.add_argument("data_dir")
    parser.add_argument("dataset", choices=LABELS)
    parser.add_argument("output", type=Path)
    parser.add_argument("--vectors", type=Path, help="the output of the job `vectors`")
    parser.add_argument("--labels", type=int)
    parser.add_argument("--draw", type=int)
    given = parser.parse_args()
    task = given.data_dir, given.dataset
    if given.job == "vectors":
        DomainVectors(TEACHER).fit(tasks.unlabelled(*task)).save_pretrained(given.output)
    elif given.job == "suggested":
        write_piece(suggested(*task, given.draw, given.vectors), given.output)
    else:
        write_piece(scores(*task, given.job, given.labels, given.vectors), given.output)
