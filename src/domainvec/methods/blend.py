"""BLEND: the recipe of the exported model. `blending` scores it."""

from domainvec.methods.method import Method

METHOD = Method(
    "BLEND",
    "is the exported model: a mix of classifiers on the best vectors, on TF-IDF and, given a teacher, on DISTILLED",
    axes=(),
    blends=True,
    beats=("domain", "tfidf", "encoder"),
)
