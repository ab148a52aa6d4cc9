"""A word's pieces in a base model's tokeniser, and the vector that they give it."""

import hashlib
import json
import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from domainvec.core.arrays import Batch, Matrix, from_bytes, to_bytes, unpacked
from domainvec.core.tokeniser import is_unspaced
from domainvec.errors import InputError

DRAWN = 16  # a word that the tokeniser cannot spell draws so many pieces
REMEMBERED = 4  # so many parsed tokenisers are kept, of up to 100 MB each. A loaded model holds on to its own.


@lru_cache(REMEMBERED)
def parse_tokeniser(description: str) -> Any:
    way_out = 'Run: pip install "tokenizers>=0.22.1,<1"'
    try:
        import tokenizers
    except ImportError:
        raise InputError(f"A base model's words need the package tokenizers. {way_out}") from None
    if not tokenizers.__version__.startswith("0."):
        raise InputError(f"tokenizers {tokenizers.__version__} has an interface that domainvec cannot use. {way_out}")
    tokeniser = tokenizers.Tokenizer.from_str(description)
    tokeniser.no_padding()
    tokeniser.no_truncation()
    return tokeniser


@lru_cache(REMEMBERED)
def unknown_id(description: str) -> int | None:
    model = json.loads(description)["model"]
    return model.get("unk_id", parse_tokeniser(description).token_to_id(model.get("unk_token") or ""))


def id_count(description: str) -> int:
    """How many rows a table needs for this tokeniser, whose ids may have gaps."""
    return max(parse_tokeniser(description).get_vocab().values()) + 1


def word_prefix(description: str) -> str:
    """Byte pairs spell a word within a sentence with the space before it. Other tokenisers need no prefix."""
    encode = parse_tokeniser(description).encode
    once, twice = (encode(text, add_special_tokens=False).ids for text in ("the", "the the"))
    return "" if twice == once * 2 else " "


class Speller:
    def __init__(self, description: str, prefix: str) -> None:
        self.description = description
        self.prefix = prefix
        self.tokeniser = parse_tokeniser(description)
        vocabulary = self.tokeniser.get_vocab()
        self.size = max(vocabulary.values()) + 1
        self.unknown = unknown_id(description)
        self.mark = vocabulary.get("▁"), vocabulary.get("Ġ")  # the start of a word, as a piece of its own
        self.cased = self.encode("A").ids != self.encode("a").ids
        self.mixed: dict[str, list[str]] = {}  # spellings with inner capitals, such as iPhone for iphone
        for piece in sorted(vocabulary, key=vocabulary.get) if self.cased else ():
            if word := re.fullmatch(r"[▁Ġ]?([A-Za-z]+[A-Z][A-Za-z]*)", piece):
                self.mixed.setdefault(word[1].lower(), []).append(word[1])

    def __reduce__(self) -> tuple[Any, ...]:
        return Speller, (self.description, self.prefix)

    def encode(self, word: str) -> Any:
        return self.tokeniser.encode(self.prefix + word, add_special_tokens=False)

    def natural(self, word: str) -> list[int]:
        """The pieces of the spelling that needs the fewest, since a tokeniser keeps whole what it saw often.

        On a tie, lowercase wins. A word of which the tokeniser knows nothing has none.
        """
        best = self.encode(word).ids
        if all(piece == self.unknown or piece in self.mark for piece in best):
            best = []
        if is_unspaced(word):  # it has no capitals, and seldom a space before it
            return [piece for piece in best if piece not in self.mark]
        if self.cased and len(best) != 1:
            for spelling in dict.fromkeys([word.title(), word.upper(), *self.mixed.get(word, ())]):
                other = self.encode(spelling)
                # Byte pairs without an unknown piece drop the letters that they lack.
                whole = self.unknown not in other.ids and len("".join(other.tokens)) >= len(self.prefix + spelling)
                if whole and (not best or len(other) < len(best)):
                    best = other.ids
        return best

    def ids(self, word: str) -> list[int]:
        """An unknown symbol is read as its Unicode name. Any other unknown word draws pieces by its spelling."""
        if found := self.natural(word):
            return found
        if len(word) == 1 and unicodedata.category(word)[0] in "SP":
            named = [piece for part in unicodedata.name(word, "").lower().split() for piece in self.natural(part)]
            if named:
                return named
        draws = np.frombuffer(hashlib.shake_128(word.encode()).digest(4 * DRAWN), "<u4")
        return (draws % self.size).tolist()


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
