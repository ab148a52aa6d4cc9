"""How familiar a text is, from 1 down to 0. Its probabilities keep that share, and the rest is spread evenly.

All that it needs of a text is the sum of its tokens' rows in one table.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from domainvec.model.arrays import Arrays, Matrix, from_bytes, to_bytes
from domainvec.model.decision import to_probabilities
from domainvec.model.splitter import Splitter
from domainvec.model.texts import Texts

# The columns of `traits`: the square of what `table` leaves out of a token's vector; the length of that vector; the
# same if the token is new to the model; and whether it is a word in a known script, or in another.
REST, LENGTH, NEW, READABLE, FOREIGN = range(5)
NOVELTY = 0.3  # how far a text's score falls if all its tokens are new
TINY, LEAST = 1e-6, 1e-12  # a divisor, and a probability


def scores(cosines: NDArray[Any], traits: Matrix) -> NDArray[Any]:
    """`cosines` are those with the nearest centroid, and `traits` the sums over each text's tokens."""
    return cosines - NOVELTY * traits[:, NEW] / np.maximum(traits[:, LENGTH], TINY)


def readable_shares(traits: Matrix) -> NDArray[Any]:
    return traits[:, READABLE] / np.maximum(traits[:, READABLE] + traits[:, FOREIGN], 1)


def lengths(vectors: Matrix, traits: Matrix) -> NDArray[Any]:
    """Of the texts' whole vectors, if what the table leaves out of each token pointed its own way."""
    return np.sqrt(np.maximum(np.square(vectors).sum(axis=1) + traits[:, REST], TINY))


class Fall(NamedTuple):
    """Familiarity loses the share `depth` as a text's score sinks through `middle`."""

    depth: float
    middle: float
    slope: float


def sharpening(classes: int, multilabel: bool) -> float:
    """A factor on the logits, which gives known text back the certainty that flattening takes from it."""
    return 1 + 0.03 * math.log2(2 if multilabel else classes)


def flattened(logits: NDArray[Any], familiarity: NDArray[Any], multilabel: bool) -> NDArray[Any]:
    """The logits of the flattened probabilities."""
    classes, kept = logits.shape[1], familiarity[:, None].astype(np.float64)
    sharper = logits.astype(np.float64) * sharpening(classes, multilabel)

    def logarithms(logits: NDArray[Any]) -> NDArray[Any]:
        even = 1 / 2 if multilabel else 1 / classes
        return np.log(kept * to_probabilities(logits, multilabel) + (1 - kept) * even + LEAST)

    return logarithms(sharper) - logarithms(-sharper) if multilabel else logarithms(sharper)


@dataclass(frozen=True, eq=False, repr=False)
class Familiarity:
    tokeniser: str  # the content of a tokenizer.json
    table: Matrix  # each token's vector, in the directions that the centroids span
    traits: Matrix
    centroids: Matrix  # a row of length 1 for each class
    falls: list[Fall]
    readable: float  # the share of a text's words below which familiarity falls in proportion

    @classmethod
    def of(cls, arrays: Arrays) -> "Familiarity":
        tokeniser, table = from_bytes(arrays["tokeniser"]), arrays["table"].astype(np.float32)
        falls = [Fall(*row) for row in arrays["falls"].tolist()]
        return cls(tokeniser, table, arrays["traits"], arrays["centroids"], falls, float(arrays["readable"]))

    def arrays(self) -> Arrays:
        return {
            "tokeniser": to_bytes(self.tokeniser),
            "table": self.table.astype(np.float16),
            "traits": self.traits,
            "centroids": self.centroids,
            "falls": np.array(self.falls),
            "readable": np.array(self.readable),
        }

    @cached_property
    def _split(self) -> Splitter:
        return Splitter(self.tokeniser)

    def __call__(self, texts: Texts) -> Matrix:
        batch = self._split(texts)
        vectors, traits = batch.sums(self.table), batch.sums(self.traits)
        cosines = (vectors @ self.centroids.T).max(axis=1) / lengths(vectors, traits)
        familiarity = np.minimum(readable_shares(traits) / self.readable, 1)
        for depth, middle, slope in self.falls:
            familiarity *= 1 - depth * (1 + np.tanh(slope * (middle - scores(cosines, traits)) / 2)) / 2
        return familiarity.astype(np.float32)
