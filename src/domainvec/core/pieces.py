"""A vector for any word, from the pieces into which a base model's tokeniser splits it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from domainvec.core.arrays import Matrix, from_bytes, to_bytes, unpacked
from domainvec.core.batch import Batch
from domainvec.core.spelling import Speller


@dataclass(frozen=True)
class Pieces:
    tokeniser: str  # the content of a tokenizer.json
    prefix: str  # the space that marks the start of a word, where the tokeniser needs one
    table: Matrix  # a row per piece
    shift: Matrix  # added to each word's vector
    natural: bool = True  # false in formats 1 and 2, which give the tokeniser each word as it is

    @cached_property
    def _speller(self) -> Speller:
        return Speller(self.tokeniser, self.prefix)

    def knows(self, word: str) -> bool:
        """Whether the tokeniser has more than the unknown piece for the word."""
        return bool(self._speller.natural(word))

    def ids(self, word: str) -> list[int]:
        return self._speller.ids(word) if self.natural else self._speller.encode(word).ids

    def rows(self, words: Sequence[str]) -> Matrix:
        """The sum of each word's pieces, over the square root of their number."""
        batch = Batch.of([*map(self.ids, words)])
        roots = np.sqrt(np.maximum(batch.lengths, 1))[:, None]
        return np.divide(batch.sums(self.table), roots, dtype=np.float32) + self.shift

    def mapped(self, matrix: NDArray[Any], shift: NDArray[Any]) -> "Pieces":
        """The pieces that give `self.rows(words) @ matrix + shift`."""
        table, shift = self.table @ matrix.astype(np.float32), self.shift @ matrix + shift
        return replace(self, table=table, shift=shift.astype(np.float32))

    def arrays(self) -> dict[str, NDArray[Any]]:
        return {
            "tokeniser": to_bytes(self.tokeniser),
            "prefix": to_bytes(self.prefix),
            "table": self.table,
            "shift": self.shift,
            "natural": np.array(self.natural),
        }

    @classmethod
    def of(cls, arrays: Mapping[str, NDArray[Any]]) -> "Pieces":
        tokeniser, prefix = from_bytes(arrays["tokeniser"]), from_bytes(arrays["prefix"])
        return cls(tokeniser, prefix, unpacked(arrays), arrays["shift"], bool(arrays.get("natural", False)))
