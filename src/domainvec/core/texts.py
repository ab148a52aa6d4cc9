"""Texts as callers give them, in batches, and tokenised once for all the members of a blend."""

import base64
import hashlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

import numpy as np
import regex
from numpy.typing import NDArray

from domainvec.core.arrays import Arrays
from domainvec.core.embedding import Sentences
from domainvec.core.memo import Memo
from domainvec.core.tokeniser import is_word, tokenise
from domainvec.errors import InputError

Item = TypeVar("Item")

TEXTS_AT_ONCE, CHARACTERS_AT_ONCE = 2000, 400_000
_FORWARDED = regex.compile(r"\A(?:\s*(?:rt|re|fwd?)[\s:]+(?:@[a-z\d_]+)?:?)+", regex.IGNORECASE)


def is_missing(value: Any) -> bool:
    """Tell whether a value is None, NaN or pandas.NA."""
    if isinstance(value, float | np.floating):
        return bool(np.isnan(value))
    return value is None or type(value).__name__ == "NAType"


def column(given: Any, name: str) -> Iterable[Any]:
    """Give the values of any iterable, or of a table of one column. Messages call them `name`."""
    if isinstance(given, Mapping):
        raise InputError(f"The {name} are a dict. Give a list, such as its values.")
    shape: Sequence[int] = getattr(given, "shape", ())
    if len(shape) == 2:
        if shape[1] != 1:
            raise InputError(f"The {name} are a table of {shape[1]} columns. Give one column alone.")
        return np.asarray(given, object)[:, 0]
    if isinstance(given, str | bytes) or not isinstance(given, Iterable):
        raise InputError(f"The {name} are {given!r:.40}, not a list. Give a list or a column.")
    return given.to_pylist() if hasattr(given, "to_pylist") else given  # Arrow would wrap each value


def checked(texts: Any) -> Iterator[str]:
    """Check a caller's texts. A lone string is one text, and a missing value is a blank one."""
    for number, text in enumerate([texts] if isinstance(texts, str) else column(texts, "texts"), 1):
        if isinstance(text, str):
            yield text
        elif is_missing(text):
            yield ""
        else:
            raise InputError(f"Text {number} is {text!r:.40}, not a string.")


def batched(
    items: Iterable[Item], size: int, most: int | None = None, size_of: Callable[[Any], int] = len
) -> Iterator[list[Item]]:
    """Group items in order. A batch is full once their sizes add up to `size`, or once it has the `most` items."""
    batch, total = [], 0
    for item in items:
        batch.append(item)
        total += size_of(item)
        if len(batch) == most or total >= size:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch


def batches(texts: Iterable[str]) -> Iterator[list[str]]:
    return batched(checked(texts), CHARACTERS_AT_ONCE, TEXTS_AT_ONCE)


def fingerprints(texts: Iterable[str]) -> NDArray[np.uint32]:
    """Hash each text's words to 32 bits. That is enough to confirm a guess at a text, so they are never saved.

    A retweet or a reply's subject has the fingerprint of its original.
    """
    tokenised = (tokenise(_FORWARDED.sub("", text)) for text in texts)
    spelled = (" ".join([*filter(is_word, tokens)] or tokens) for tokens in tokenised)
    return np.frombuffer(b"".join(hashlib.blake2b(text.encode(), digest_size=4).digest() for text in spelled), "<u4")


class Learned(NamedTuple):
    """The fingerprints of the texts that a model learned from, cut to their last `bits`."""

    fingerprints: NDArray[np.uint32]
    bits: int = 32

    @classmethod
    def of(cls, texts: Iterable[str]) -> "Learned":
        """Keep so few bits that any other text matches once in 128 to 256 times, which hides a right guess."""
        whole = np.unique(fingerprints(texts))
        bits = min((128 * len(whole) - 1).bit_length(), 32)
        return cls(np.unique(whole & np.uint32(2**bits - 1)), bits)

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "Learned":
        """Release 0.2.0 saved all 32 bits, and not their number."""
        return cls(arrays["fingerprints"], int(arrays.get("bits", 32)))

    @classmethod
    def from_json(cls, content: Mapping[str, Any]) -> "Learned":
        return cls(np.frombuffer(base64.b64decode(content["fingerprints"]), "<u4"), content["bits"])

    def json(self) -> dict[str, Any]:
        return {"fingerprints": base64.b64encode(self.fingerprints.astype("<u4").tobytes()).decode(), "bits": self.bits}

    def arrays(self) -> Arrays:
        return {"fingerprints": self.fingerprints, "bits": np.array(self.bits)}

    @property
    def chance(self) -> float:
        """The probability that a new text matches by accident."""
        return len(self.fingerprints) / 2**self.bits

    def matches(self, texts: Iterable[str]) -> NDArray[np.bool_]:
        return np.isin(fingerprints(texts) & np.uint32(2**self.bits - 1), self.fingerprints)


def _spaced(chunks: Sequence[str]) -> Iterator[str]:
    return map(" ".join, map(tokenise, chunks))


@dataclass(frozen=True)
class Texts:
    raw: Sequence[str]
    tokeniser: Callable[[str], list[str]] = tokenise
    memo: Memo[str] = field(default_factory=Memo)  # of each chunk's tokens

    @classmethod
    def of(cls, raw: Iterable[str]) -> "Texts":
        return cls([*raw])

    def __len__(self) -> int:
        return len(self.raw)

    def take(self, which: NDArray[np.intp]) -> "Texts":
        return replace(self, raw=[self.raw[at] for at in which])

    @cached_property
    def chunks(self) -> Sentences:
        """The texts, split at spaces. A terminal's code may hold a space, so a text with one stays whole."""
        return Sentences([text] if "\x1b" in text else text.split(" ") for text in self.raw)

    @cached_property
    def sentences(self) -> Sentences:
        if self.tokeniser is not tokenise:  # an older one reads across spaces
            return Sentences(map(self.tokeniser, self.raw))
        found = Sentences(map(str.split, self.memo(self.chunks.words, _spaced)))
        found.all = self.chunks.all.spelled(found.all)
        return found

    @cached_property
    def tokens(self) -> list[list[str]]:
        words = np.array(self.sentences.words, object)
        return [words[ids].tolist() for ids in self.sentences.ids]
