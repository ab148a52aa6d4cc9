"""DISTILLED's form for classifying: a table with rows for tokens, and for pairs of neighbouring tokens."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from domainvec.model.arrays import Arrays, Matrix, from_bytes, to_bytes, unit
from domainvec.model.rounding import packed, unpacked
from domainvec.model.static_encoder import summed, token_ids

Numbers = NDArray[np.int64]


def pair_keys(ids: Sequence[int], tokens: int) -> Numbers:
    """A number for each pair, with the text's start and end as one more token."""
    framed = np.array([tokens, *ids, tokens])
    return framed[:-1] * (tokens + 1) + framed[1:]


@dataclass(frozen=True, eq=False, repr=False)
class PairEncoder:
    tokeniser: str  # the content of a tokenizer.json
    table: Matrix  # a row per token, and then one per pair
    pairs: Numbers  # their keys, in order
    mean: Matrix  # of the domain text's vectors

    @classmethod
    def of(cls, arrays: Arrays) -> "PairEncoder":
        return cls(from_bytes(arrays["tokeniser"]), unpacked(arrays), arrays["pairs"], arrays["mean"])

    def arrays(self) -> Arrays:
        """The table was rounded after training, so it loses nothing."""
        return {"tokeniser": to_bytes(self.tokeniser), **packed(self.table), "pairs": self.pairs, "mean": self.mean}

    @cached_property
    def _pair_rows(self) -> dict[int, int]:
        return {key: row for row, key in enumerate(self.pairs.tolist(), len(self.table) - len(self.pairs))}

    def rows(self, ids: list[int]) -> list[int]:
        keys = pair_keys(ids, len(self.table) - len(self.pairs)).tolist()
        return ids + [row for row in map(self._pair_rows.get, keys) if row is not None]

    def __call__(self, texts: Sequence[str]) -> Matrix:
        """What a head sees: each text's vector less the mean, at length 1."""
        return unit(summed(self.table, [*map(self.rows, token_ids(self.tokeniser, texts))]) - self.mean)
