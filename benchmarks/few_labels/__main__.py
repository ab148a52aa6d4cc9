"""One piece: python -m benchmarks.few_labels --help"""

import argparse
import time
from collections.abc import Iterator
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
from sklearn.metrics import accuracy_score, f1_score

from benchmarks import ours
from benchmarks.domains.studies import DOMAINS
from benchmarks.few_labels import rivals, tasks
from benchmarks.few_labels.settings import INTENTS, LABELS, TEACHERS, TITLES, ending
from benchmarks.pieces import Part, write_piece
from benchmarks.timing import timed
from domainvec import DomainVectors, TextClassifier
from domainvec.encode.hub import model_folder
from domainvec.read.labels.annotations import TEST, TRAIN
from domainvec.serve.transformer import Transformer

ROUND, ROUNDS, MOST_RANDOM = 64, 5, 500


def _rival(method: str, train: Part) -> rivals.Predict:
    if method == "tfidf":
        return rivals.tfidf(train)
    if method == "wordllama":
        return rivals.frozen(train, rivals.wordllama_vectors())
    folder = model_folder(TEACHERS[ending(method)], None)
    return rivals.setfit(train, folder) if method.startswith("setfit") else rivals.frozen(train, Transformer(folder))


def _trained(data: str, name: str, method: str, train: Part, vectors: Path) -> dict[str, ours.Trained]:
    """By method. The student's training gives the cascade too."""
    if method == "blend":
        return ours.blend(DomainVectors.from_pretrained(vectors), train)
    if method.startswith("student"):
        both = ours.student_and_cascade(DomainVectors.from_pretrained(vectors), train, tasks.unlabelled(data, name))
        return {kind + ending(method): trained for kind, trained in both.items()}
    start = time.process_time()
    return {method: ours.Trained(SimpleNamespace(predict=_rival(method, train)), time.process_time() - start)}


def scores(data: str, name: str, method: str, labels: int, draw: int, vectors: Path) -> Iterator[dict[str, Any]]:
    test, train = tasks.parts(data, name)[TEST], tasks.labelled(data, name, labels)[draw]
    for kind, (model, seconds) in _trained(data, name, method, train, vectors).items():
        said, speed = timed(model.predict, list(test.texts))
        score = accuracy_score(test.labels, said) if name in INTENTS else f1_score(test.labels, said, average="macro")
        row = {"dataset": name, "labels": labels, "method": kind, "draw": draw, "score": score}
        error = ours.calibration_error(model, test) if hasattr(model, "predict_proba") else None
        yield row | {"per_second": round(speed), "training_seconds": round(seconds, 1), "calibration_error": error}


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
    parser.add_argument("job", choices=["vectors", "vectors_e5", "suggested", *TITLES])
    parser.add_argument("data_dir")
    parser.add_argument("dataset", choices=sorted({*LABELS, *DOMAINS}))
    parser.add_argument("output", type=Path)
    parser.add_argument("--vectors", type=Path, help="the output of the job `vectors`")
    parser.add_argument("--labels", type=int)
    parser.add_argument("--draw", type=int)
    given = parser.parse_args()
    task = given.data_dir, given.dataset
    if given.job.startswith("vectors"):
        DomainVectors(TEACHERS[ending(given.job)]).fit(tasks.unlabelled(*task)).save_pretrained(given.output)
    elif given.job == "suggested":
        write_piece(suggested(*task, given.draw, given.vectors), given.output)
    else:
        write_piece(scores(*task, given.job, given.labels, given.draw, given.vectors), given.output)
