"""DISTILLED's form for classifying: a table with rows for tokens, and for pairs of neighbouring tokens."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from domainvec.core.arrays import Arrays, Matrix, from_bytes, packed, to_bytes, unit, unpacked
from domainvec.core.batch import Batch, Numbers
from domainvec.core.texts import Texts
from domainvec.serve.splitter import Splitter


def pair_keys(batch: Batch, tokens: int) -> Batch:
    """A number for each pair, with a text's start and end as one more token."""
    framed = np.full(len(batch.ids) + len(batch.lengths) + 1, tokens)
    framed[np.arange(1, len(batch.ids) + 1) + batch.owners] = batch.ids
    return Batch(framed[:-1] * (tokens + 1) + framed[1:], batch.lengths + 1)


@dataclass(frozen=True, eq=False, repr=False)
class PairEncoder:
    tokeniser: str  # the content of a tokenizer.json
    table: Matrix  # a row per token, and then one per pair
    pairs: Numbers  # the pairs' keys, sorted
    mean: Matrix  # the mean of the domain text's vectors

    @classmethod
    def of(cls, arrays: Arrays) -> "PairEncoder":
        return cls(from_bytes(arrays["tokeniser"]), unpacked(arrays), arrays["pairs"], arrays["mean"])

    def arrays(self) -> Arrays:
        # The table was rounded after training, so packing loses nothing.
        return {"tokeniser": to_bytes(self.tokeniser), **packed(self.table), "pairs": self.pairs, "mean": self.mean}

    @cached_property
    def _split(self) -> Splitter:
        return Splitter(self.tokeniser)

    def rows(self, batch: Batch) -> Batch:
        """The rows of each text's tokens, and then those of its pairs."""
        tokens = len(self.table) - len(self.pairs)
        keys = pair_keys(batch, tokens)
        distinct, numbers = np.unique(keys.ids, return_inverse=True)  # sorted keys are found far sooner
        places = self.pairs.searchsorted(distinct)
        known = (np.append(self.pairs, -1)[places] == distinct)[numbers]
        owners = np.concatenate([batch.owners, keys.owners[known]])
        rows = np.concatenate([batch.ids, tokens + places[numbers[known]]])
        return Batch(rows[owners.argsort(kind="stable")], np.bincount(owners, minlength=len(batch.lengths)))

    def vectors(self, texts: Texts) -> Matrix:
        """What a head sees: each text's vector less the mean, at length 1."""
        return unit(unit(self.rows(self._split(texts)).sums(self.table)) - self.mean)

    def __call__(self, texts: Sequence[str]) -> Matrix:
        return self.vectors(Texts(texts))
