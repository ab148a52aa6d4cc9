"""Our classifiers, as `TextClassifier` trains them with its defaults."""

from collections.abc import Iterator
from unittest import mock

import numpy as np

from benchmarks.case import Case, Line
from benchmarks.scoring import scored, timed
from domainvec.classify import text_classifier
from domainvec.classify.text_classifier import TextClassifier
from domainvec.encode.domain_vectors import DomainVectors

Trained = dict[str, tuple[TextClassifier, float]]  # by name, each with its CPU time from fitted vectors


def train_blend(case: Case) -> Trained:
    model = TextClassifier(DomainVectors.from_pretrained(case.vectors))
    return {"blend": timed(lambda: model.fit(*case.train))}


def train_student_and_cascade(case: Case) -> Trained:
    """`fit` exports one of the two. The second fit is handed the training of the first, which it would only repeat."""
    vectors = DomainVectors.from_pretrained(case.vectors)
    train_student = text_classifier.train_student
    taught = []

    def once(*arguments: object, **keywords: object) -> object:
        if not taught:
            taught.append(train_student(*arguments, **keywords))
        return taught[0]

    def fit(encoder: bool) -> tuple[TextClassifier, float]:
        return timed(lambda: TextClassifier(vectors, encoder=encoder).fit(*case.train, unlabelled=case.data.unlabelled))

    with mock.patch.object(text_classifier, "train_student", once):
        student, training = fit(encoder=False)
        cascade, exporting = fit(encoder=True)
    return {"student": (student, training), "cascade": (cascade, training + exporting)}


def blend(case: Case) -> list[Line]:
    return [scored(name, *trained, case.data) for name, trained in train_blend(case).items()]


def student(case: Case) -> list[Line]:
    return [scored(name, *trained, case.data) for name, trained in train_student_and_cascade(case).items()]


def suggested(case: Case, rounds: int) -> Iterator[Line]:
    """The blend as its labels come in rounds, chosen by `suggest` or at random."""
    vectors, pool = DomainVectors.from_pretrained(case.vectors), case.data.train
    model = TextClassifier(vectors, seed=case.draw)
    count = int(case.labels) // rounds

    def line(name: str, rows: list[int]) -> Line:
        return scored(name, *timed(lambda: model.fit(*pool.take(rows))), case.data) | {"labelled": len(rows)}

    chosen: list[int] = []
    for _ in range(rounds):
        chosen += model.suggest(pool.texts, count)
        yield line("suggested", chosen)
    order = np.random.default_rng(case.draw).permutation(len(pool.texts)).tolist()
    yield from (line("random", order[: count * done]) for done in range(1, rounds + 1))
