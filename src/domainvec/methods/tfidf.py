"""TF-IDF, the rival without vectors."""

from domainvec.classifiers.learner import Examples, Learner
from domainvec.methods.method import Method, Parts
from domainvec.model.terms import Terms
from domainvec.model.texts import Texts


def learner(examples: Examples, _: Parts) -> Learner:
    from domainvec.classifiers.logistic import LinearLearner

    texts = Texts.of(examples.texts)
    return LinearLearner(lambda train: Terms.fit(texts.take(train), examples.classes).features(texts), examples.classes)


METHOD = Method(
    "TF-IDF",
    "weighs words, word pairs and character n-grams by logistic regression, without vectors",
    axes=(),
    learner=learner,
    curves=True,
)
