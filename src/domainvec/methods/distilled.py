"""DISTILLED, judged in its form for classifying."""

from domainvec.classifiers.learner import Examples, Learner
from domainvec.methods.method import Method, Parts


def learner(examples: Examples, parts: Parts) -> Learner:
    from domainvec.classifiers.logistic import LinearLearner
    from domainvec.vectors.distilled import Distilled

    assert parts.model
    tables = Distilled(parts.model, examples.texts)
    return LinearLearner(lambda train: tables.for_run(train)(examples.texts), examples.classes, len(tables.pairs.mean))


METHOD = Method(
    "DISTILLED",
    "is a table that learned a sentence encoder's vectors of the domain text, weighed by logistic regression",
    axes=(),
    teacher=True,
    curves=True,
    learner=learner,
    beats=("general", "domain", "tfidf", "encoder"),
)
