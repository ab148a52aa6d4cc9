"""INTERPOL, the paper's Equations 1 to 4, and REVERSE, which is its footnote: Equation 4 in the general space."""

from collections.abc import Mapping

import numpy as np

from domainvec.paper.axes import DIM, LAMBDA
from domainvec.paper.equations import SOLVERS, align, shared_rows
from domainvec.paper.method import Alias, Map, Method, Parts, Settings, Side
from domainvec.read.vectors.space import Fit, Matrix, Space
from domainvec.settings import Study

LOW = 0.5  # the paper finds that λ up to here does better


def mix(domain: Matrix, aligned_general: Matrix, weight: float) -> Matrix:
    """Equation 4, for words that both spaces know."""
    return (1 - weight) * domain + weight * aligned_general


def interpolate(parts: Parts, home: Space, other: Space, weight: float, words: list[str]) -> Space:
    """Mix in the space of `home`. A word that only one space knows takes that space's vector."""
    knowing = [parts.spaces["domain"]] if parts.settings.get("vocabulary") == "domain" else [home, other]
    words = [word for word in words if any(word in space for space in knowing)]
    at_home, in_other = (np.array([word in space for word in words], bool) for space in (home, other))
    result = np.empty((len(words), home.dim), np.float32)
    result[at_home] = home.rows(word for word in words if word in home)
    aligned = other.rows(word for word in words if word in other) @ parts.fit["matrix"]
    result[in_other & ~at_home] = aligned[~at_home[in_other]]
    result[in_other & at_home] = mix(result[in_other & at_home], aligned[at_home[in_other]], weight)
    return Space(words, result)


def build(parts: Parts, words: list[str]) -> Space:
    return interpolate(parts, parts.spaces["domain"], parts.spaces["general"], parts.point[LAMBDA], words)


def solver(study: Study) -> Settings:
    return {"method": study.alignment.method, "seed": study.seed}


def vocabulary(study: Study) -> Settings:
    return {"vocabulary": study.alignment.vocabulary}


# The paper's W, which carries general vectors into the domain space.
FORWARD = Map("forward", lambda spaces, settings: align(spaces["general"], spaces["domain"], **settings), solver)


def fit_reverse(spaces: Mapping[str, Space], settings: Settings) -> Fit:
    domain, general = shared_rows(spaces["domain"], spaces["general"])
    return {"matrix": SOLVERS[settings["method"]](domain, general, settings["seed"])}


def build_reverse(parts: Parts, words: list[str]) -> Space:
    """λ still weighs the general vectors."""
    return interpolate(parts, parts.spaces["general"], parts.spaces["domain"], 1 - parts.point[LAMBDA], words)


METHODS = {
    "interpol": Method(
        "INTERPOL",
        "maps the general vectors into the domain space, and mixes them in with the weight λ",
        axes=(DIM, LAMBDA),
        rival=False,
        settings=vocabulary,
        alias=Alias(LAMBDA, 0, "domain"),
        spaces=("domain", "general"),
        map=FORWARD,
        build=build,
        beats=("general", "domain", "concat", "fusion", "reverse"),  # the last is the footnote on direction
        claims={
            "lambda_1>general": (Side("interpol", lambda point: point[LAMBDA] == 1), Side("general")),
            "low_lambda>high_lambda": (
                Side("interpol", lambda point: point[LAMBDA] <= LOW, averaged=True),
                Side("interpol", lambda point: point[LAMBDA] > LOW, averaged=True),
            ),
        },
    ),
    "reverse": Method(
        "REVERSE",
        "is INTERPOL in the general space",
        axes=(DIM, LAMBDA),
        settings=vocabulary,
        alias=Alias(LAMBDA, 1, "general"),
        spaces=("domain", "general"),
        map=Map("reverse", fit_reverse, solver),
        build=build_reverse,
    ),
}
