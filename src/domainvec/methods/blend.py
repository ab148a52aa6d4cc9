"""BLEND: the recipe of the exported model. `blending` scores it."""

from domainvec.methods.method import Method

METHOD = Method(
    "BLEND",
    "is the exported model: a mix of CNNs on the best vectors, TF-IDF and, given a teacher, DISTILLED",
    axes=(),
    blends=True,
    beats=("domain", "tfidf", "encoder"),
)
