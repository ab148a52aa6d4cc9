"""TF-IDF, the rival without vectors."""

from domainvec.classifiers.learner import Examples, Learner
from domainvec.methods.method import Method, Parts


def learner(examples: Examples, _: Parts) -> Learner:
    from domainvec.classifiers.tfidf import TfidfLearner

    return TfidfLearner(examples)


METHOD = Method(
    "TF-IDF",
    "weighs words and word pairs by logistic regression, without vectors",
    axes=(),
    learner=learner,
    curves=True,
)
