"""Texts as callers give them, in batches, and as ids into a table of vectors."""

import base64
import hashlib
import itertools
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, Protocol, TypeVar

import numpy as np
import regex
from numpy.typing import NDArray

from domainvec.core.arrays import Arrays, Batch, Matrix, Memo, Numbers
from domainvec.core.pieces import Pieces
from domainvec.core.tokeniser import is_word, tokenise
from domainvec.errors import InputError

Item = TypeVar("Item")

TEXTS_AT_ONCE, CHARACTERS_AT_ONCE = 2000, 400_000
_FORWARDED = regex.compile(r"\A(?:\s*(?:rt|re|fwd?)[\s:]+(?:@[a-z\d_]+)?:?)+", regex.IGNORECASE)


class Vectors(Protocol):
    @property
    def dim(self) -> int: ...

    def __contains__(self, word: str) -> bool: ...

    def rows(self, words: Iterable[str]) -> Matrix: ...


class Sentences:
    """`words` has each word once, and `all` has the sentences as places in it."""

    def __init__(self, tokenised: Iterable[Sequence[str]]) -> None:
        rows, index = [*tokenised], defaultdict[str, int](itertools.count().__next__)
        lengths = np.fromiter(map(len, rows), np.int64, len(rows))
        ids = np.fromiter(map(index.__getitem__, itertools.chain.from_iterable(rows)), np.int64, lengths.sum())
        self.all, self.words = Batch(ids, lengths), list(index)

    @cached_property
    def ids(self) -> list[Numbers]:
        return self.all.rows()

    def batch(self, which: Sequence[int] | NDArray[np.intp]) -> Batch:
        return Batch.of([self.ids[at] for at in which])


def by_spelling(word: str, dim: int, scale: float) -> Matrix:
    """Draw a random vector that is the same wherever the word occurs."""
    return np.random.default_rng(zlib.crc32(word.encode())).normal(0, scale, dim).astype(np.float32)


def embed(words: Sequence[str], vectors: Vectors, scale: float, pieces: Pieces | None = None) -> Matrix:
    """Make a table with a row per word. An unknown word gets its vector from its pieces, or else a random one."""
    table = np.empty((len(words), vectors.dim), np.float32)
    known = np.array([word in vectors for word in words], bool)
    table[known] = vectors.rows(word for word, found in zip(words, known, strict=True) if found)
    if unknown := [word for word, found in zip(words, known, strict=True) if not found]:
        table[~known] = pieces.rows(unknown) if pieces else [by_spelling(word, vectors.dim, scale) for word in unknown]
    return table


@dataclass(frozen=True, eq=False)
class WordVectors:
    """A vector for any word."""

    known: Vectors
    scale: float  # the size of an entry in the random vector of an unknown word
    pieces: Pieces | None = None
    _memo: Memo[bytes] = field(default_factory=Memo, init=False, repr=False)

    def _rows(self, words: Sequence[str]) -> Iterator[bytes]:
        return map(np.ndarray.tobytes, embed(words, self.known, self.scale, self.pieces))

    def table(self, words: Sequence[str]) -> Matrix:
        return np.frombuffer(bytearray().join(self._memo(words, self._rows)), np.float32).reshape(-1, self.known.dim)


class VectorFile:
    """An export's `vectors.bin`, held as the bytes that it was read as."""

    def __init__(self, content: bytes) -> None:
        self.content, at = content, content.index(b"\n") + 1
        count, self.dim = map(int, content[:at].split())
        self.offsets: dict[str, int] = {}
        for _ in range(count):
            space = content.find(b" ", at)
            self.offsets[content[at:space].decode()] = space + 1
            at = space + 2 + 4 * self.dim

    def __contains__(self, word: str) -> bool:
        return word in self.offsets

    def rows(self, words: Iterable[str]) -> Matrix:
        rows = b"".join(self.content[at : at + 4 * self.dim] for at in map(self.offsets.__getitem__, words))
        return np.frombuffer(rows, "<f4").reshape(-1, self.dim)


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
