"""How the members' logits become the blend's probabilities and labels."""

from collections.abc import Mapping
from typing import Any, TypedDict

import numpy as np

from domainvec.model.arrays import Matrix
from domainvec.model.decision import Probabilities, to_probabilities


class Calibration(TypedDict):
    scale: float  # a factor on the members' mean logits
    offsets: list[float]  # added then, for the size of each class


class Mix(TypedDict):
    shares: dict[str, float]  # by member; they add up to 1
    calibration: Calibration | None  # formats 1 and 2 have none, and average the members' probabilities
    decision: dict[str, Any]


def mixed(mix: Mix, logits: Mapping[str, Matrix], multilabel: bool) -> Probabilities:
    shares, calibration = mix["shares"].items(), mix["calibration"]
    if calibration is None:
        return np.asarray(sum(share * to_probabilities(logits[name], multilabel) for name, share in shares), np.float32)
    mean = np.asarray(sum(share * logits[name] for name, share in shares))
    return to_probabilities(calibration["scale"] * mean + calibration["offsets"], multilabel).astype(np.float32)
