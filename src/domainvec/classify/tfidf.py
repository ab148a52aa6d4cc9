"""TF-IDF, the baseline without vectors, with C chosen on dev."""

from collections.abc import Sequence

from domainvec.core.layers import Sparse
from domainvec.core.texts import Texts
from domainvec.paper.measures import Indices, Learner
from domainvec.paper.method import Method, Parts
from domainvec.serve.terms import Terms


def tfidf(texts: Sequence[str], classes: int, _: Parts) -> Learner:
    """A rival is never saved, so it may use the words of a single text too."""
    from domainvec.classify.logistic import LinearLearner

    every_text = Texts(texts)

    def features(train: Indices) -> Sparse:
        return Terms.fit(every_text.take(train), classes).features(every_text)

    return LinearLearner(features, classes)


METHODS = {
    "tfidf": Method(
        "TF-IDF",
        "weighs words, word pairs and character n-grams by logistic regression, without vectors",
        axes=(),
        learner=tfidf,
        curves=True,
    ),
}
