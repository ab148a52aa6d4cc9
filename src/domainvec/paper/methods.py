"""The paper's five methods: DOMAIN, GENERAL, CONCAT, FUSION and INTERPOL. Their arithmetic is in equations.py."""

from domainvec.paper.equations import align, concatenate, interpolate
from domainvec.paper.method import DIM, LAMBDA, REPEATS, Alias, Map, Method, Parts, Settings, Side
from domainvec.read.space import Space
from domainvec.settings import Study

LOW = 0.5  # the paper finds that λ up to here does better


def build_concat(parts: Parts, words: list[str]) -> Space:
    return concatenate(parts.spaces["domain"], parts.spaces["general"], words)


def known_words(parts: Parts, words: list[str]) -> list[str]:
    """The words that either space knows, or with `alignment.vocabulary: domain` only the domain's."""
    roles = ["domain"] if parts.settings.get("vocabulary") == "domain" else ["domain", "general"]
    return [word for word in words if any(word in parts.spaces[role] for role in roles)]


def build_interpol(parts: Parts, words: list[str]) -> Space:
    domain, general = parts.spaces["domain"], parts.spaces["general"]
    return interpolate(domain, general, parts.fit["matrix"], parts.point[LAMBDA], known_words(parts, words))


def solver(study: Study) -> Settings:
    return {"method": study.alignment.method, "seed": study.seed}


def vocabulary(study: Study) -> Settings:
    return {"vocabulary": study.alignment.vocabulary}


# The paper's W, which carries general vectors into the domain space.
FORWARD = Map("forward", lambda spaces, settings: align(spaces["general"], spaces["domain"], **settings), solver)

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
        build=build_concat,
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
    "interpol": Method(
        "INTERPOL",
        "maps the general vectors into the domain space, and mixes them in with the weight λ",
        axes=(DIM, LAMBDA),
        rival=False,
        settings=vocabulary,
        alias=Alias(LAMBDA, 0, "domain"),
        spaces=("domain", "general"),
        map=FORWARD,
        build=build_interpol,
        # REVERSE maps the domain vectors into the general space, which the paper's footnote finds worse.
        beats=("general", "domain", "concat", "fusion", "reverse"),
        claims={
            "lambda_1>general": (Side("interpol", lambda point: point[LAMBDA] == 1), Side("general")),
            "low_lambda>high_lambda": (
                Side("interpol", lambda point: point[LAMBDA] <= LOW, averaged=True),
                Side("interpol", lambda point: point[LAMBDA] > LOW, averaged=True),
            ),
        },
    ),
}
