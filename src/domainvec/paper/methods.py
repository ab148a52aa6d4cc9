"""The paper's DOMAIN, GENERAL, CONCAT (its Equation 5) and FUSION (its Section 2.3)."""

import numpy as np

from domainvec.paper.axes import DIM, REPEATS
from domainvec.paper.method import Alias, Method, Parts
from domainvec.read.vectors.space import Space


def join(parts: Parts, words: list[str]) -> Space:
    domain, general = parts.spaces["domain"], parts.spaces["general"]
    words = [word for word in words if word in domain and word in general]
    return Space(words, np.hstack([domain.rows(words), general.rows(words)]))


METHODS = {
    "domain": Method(
        "DOMAIN",
        "is word2vec on the domain text alone",
        rival=False,
        texts=("domain",),
        beats=("general",),
        curves=True,
    ),
    "general": Method("GENERAL", "is word vectors from general text alone", rival=False, texts=("general",), beats=()),
    "concat": Method(
        "CONCAT",
        "joins a word's domain and general vectors end to end",
        rival=False,
        spaces=("domain", "general"),
        build=join,
    ),
    "fusion": Method(
        "FUSION",
        "is word2vec on both texts, with the domain text repeated N times",
        axes=(DIM, REPEATS),
        rival=False,
        alias=Alias(REPEATS, 0, "general"),
        texts=("general", "domain"),
        passes=lambda point: {"domain": int(point[REPEATS])},
    ),
}
