"""How familiar a text is, and how that flattens its probabilities.

A text that is somewhat strange gives up a part of its probabilities to the classes' sizes, as if the model had learned
less from it. One that is very strange, or that cannot be read, gives them up to those of a text that says nothing.
All that this needs of a text is the sum of its tokens' rows in one table.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from domainvec.core.arrays import Arrays, Matrix, from_bytes, to_bytes
from domainvec.core.decision import Decision, to_probabilities
from domainvec.core.texts import Texts
from domainvec.serve.splitter import Splitter

# The columns of `traits`: the square of what `table` leaves out of a token's vector; the length of that vector; the
# same if the token is new to the model; and whether it is a word in a known script, or in another.
REST, LENGTH, NEW, READABLE, FOREIGN = range(5)
NOVELTY = 0.3  # how far a text's score falls if all its tokens are new
TINY, LEAST = 1e-6, 1e-12  # the smallest divisor, and the smallest probability


def scores(cosines: NDArray[Any], traits: Matrix) -> NDArray[Any]:
    """`cosines` are those with the nearest centroid, and `traits` the sums over each text's tokens."""
    return cosines - NOVELTY * traits[:, NEW] / np.maximum(traits[:, LENGTH], TINY)


def readable_shares(traits: Matrix) -> NDArray[Any]:
    return traits[:, READABLE] / np.maximum(traits[:, READABLE] + traits[:, FOREIGN], 1)


def lengths(vectors: Matrix, traits: Matrix) -> NDArray[Any]:
    """Estimate the length of each text's whole vector.

    The table leaves out a part of each token's vector. Those parts are taken to be at right angles to each other.
    """
    return np.sqrt(np.maximum(np.square(vectors).sum(axis=1) + traits[:, REST], TINY))


class Fall(NamedTuple):
    """A text loses the share `depth` as its score sinks through `middle`."""

    depth: float
    middle: float
    slope: float

    def left(self, scores: NDArray[Any]) -> NDArray[Any]:
        return 1 - self.depth * (1 + np.tanh(self.slope * (self.middle - scores) / 2)) / 2


def sharpening(classes: int, multilabel: bool) -> float:
    """Give the factor on the logits that gives known text back the certainty that flattening takes from it."""
    return 1 + 0.03 * math.log2(2 if multilabel else classes)


def flattest(sizes: Matrix, decision: Decision) -> Matrix:
    """A text that says nothing gets equal probabilities, but no label or positive class exceeds its share."""
    if decision.thresholds is not None:
        return np.minimum(sizes, 0.5)
    if decision.positive is not None:
        yes = min(sizes[decision.positive], 0.5)
        return np.where(np.arange(2) == decision.positive, yes, 1 - yes).astype(sizes.dtype)
    return np.full_like(sizes, 1 / len(sizes))


def flattened(logits: NDArray[Any], shares: Matrix, sizes: Matrix, decision: Decision) -> NDArray[Any]:
    """Give the logits of the flattened probabilities. `shares` are what a `Familiarity` gives."""
    multilabel = decision.thresholds is not None
    sharper = logits.astype(np.float64) * sharpening(len(sizes), multilabel)
    own, by_size = np.hsplit(shares.astype(np.float64), 2)
    rest = np.maximum(1 - own - by_size, 0)
    flat = flattest(sizes, decision)

    def logarithms(logits: NDArray[Any], sizes: Matrix, flat: Matrix) -> NDArray[Any]:
        return np.log(own * to_probabilities(logits, multilabel) + by_size * sizes + rest * flat + LEAST)

    present = logarithms(sharper, sizes, flat)
    return present - logarithms(-sharper, 1 - sizes, 1 - flat) if multilabel else present


@dataclass(frozen=True, eq=False, repr=False)
class Familiarity:
    tokeniser: str  # the content of a tokenizer.json
    table: Matrix  # each token's vector, in the directions that the centroids span
    traits: Matrix
    centroids: Matrix  # a row of length 1 for each class
    sizes: Matrix  # each class's share of the labels
    near: Fall
    far: Fall
    readable: float  # the share of a text's words below which familiarity falls in proportion

    @classmethod
    def of(cls, arrays: Arrays) -> "Familiarity":
        tokeniser, table = from_bytes(arrays["tokeniser"]), arrays["table"].astype(np.float32)
        near, far = (Fall(*row) for row in arrays["falls"].tolist())
        readable = float(arrays["readable"])
        return cls(tokeniser, table, arrays["traits"], arrays["centroids"], arrays["sizes"], near, far, readable)

    def arrays(self) -> Arrays:
        return {
            "tokeniser": to_bytes(self.tokeniser),
            "table": self.table.astype(np.float16),
            "traits": self.traits,
            "centroids": self.centroids,
            "falls": np.array([self.near, self.far]),
            "sizes": self.sizes,
            "readable": np.array(self.readable),
        }

    @cached_property
    def _split(self) -> Splitter:
        return Splitter(self.tokeniser)

    def __call__(self, texts: Texts) -> Matrix:
        """Give each text the share that its own probabilities keep, and the share that goes by the classes' sizes."""
        batch = self._split(texts)
        vectors, traits = batch.sums(self.table), batch.sums(self.traits)
        cosines = (vectors @ self.centroids.T).max(axis=1) / lengths(vectors, traits)
        found = scores(cosines, traits)
        both = self.far.left(found) * np.minimum(readable_shares(traits) / self.readable, 1)
        own = both * self.near.left(found)
        return np.column_stack([own, both - own]).astype(np.float32)
