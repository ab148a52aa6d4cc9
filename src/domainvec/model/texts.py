"""Texts as callers give them, in batches, and tokenised once for all the members of a blend."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import regex
from numpy.typing import NDArray

from domainvec.errors import InputError
from domainvec.model.embedding import Sentences
from domainvec.model.memo import Memo
from domainvec.model.tokeniser import is_word, tokenise

TEXTS_AT_ONCE, CHARACTERS_AT_ONCE = 2000, 400_000
_FORWARDED = regex.compile(r"\A(?:\s*(?:rt|re|fwd?)[\s:]+(?:@[a-z\d_]+)?:?)+", regex.IGNORECASE)


def is_missing(value: Any) -> bool:
    """None, NaN or pandas.NA."""
    if isinstance(value, float | np.floating):
        return bool(np.isnan(value))
    return value is None or type(value).__name__ == "NAType"


def column(given: Any, name: str) -> Iterable[Any]:
    """The values of any iterable, or of a table of one column. Messages call them `name`."""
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
    """A caller's texts. A lone string is one text, and a missing value is a blank one."""
    for number, text in enumerate([texts] if isinstance(texts, str) else column(texts, "texts"), 1):
        if isinstance(text, str):
            yield text
        elif is_missing(text):
            yield ""
        else:
            raise InputError(f"Text {number} is {text!r:.40}, not a string.")


def batches(texts: Iterable[str]) -> Iterator[list[str]]:
    batch, size = [], 0
    for text in checked(texts):
        batch.append(text)
        size += len(text)
        if len(batch) == TEXTS_AT_ONCE or size >= CHARACTERS_AT_ONCE:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def fingerprints(texts: Iterable[str]) -> NDArray[np.uint32]:
    """32 bits of a hash of each text's words: enough to know a text again, and too few to give one back.

    A retweet or a reply's subject has the fingerprint of its original.
    """
    tokenised = (tokenise(_FORWARDED.sub("", text)) for text in texts)
    spelled = (" ".join([*filter(is_word, tokens)] or tokens) for tokens in tokenised)
    return np.frombuffer(b"".join(hashlib.blake2b(text.encode(), digest_size=4).digest() for text in spelled), "<u4")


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
        """What stands between spaces. A terminal's code may hold a space, so a text with one stays whole."""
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
