"""The encoders that are tables: one of tokens, and one that adds pairs of them."""

import json
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, TypedDict

import numpy as np

from domainvec.core.arrays import Arrays, Batch, Matrix, Numbers, from_bytes, packed, to_bytes, unit, unpacked
from domainvec.core.texts import Texts, batches
from domainvec.errors import InputError
from domainvec.serve.splitter import Splitter
from domainvec.stored import FileFormat, read_own, read_whole

CARD, TABLE, TOKENISER = "domainvec.json", "model.safetensors", "tokenizer.json"
UNKNOWN = "[UNK]"  # this is none of our words, which have no capitals


class EncoderCard(TypedDict):
    dim: int
    cell: str  # the cell that the word vectors are from
    settings: dict[str, Any]  # the arguments of `DomainVectors`
    models: dict[str, Any]  # the name and the commit of the base model and of the teacher
    files: dict[str, str]  # the SHA-256 of each


ENCODER = FileFormat[EncoderCard](keys=tuple(EncoderCard.__annotations__), sealed=True)


def read_card(folder: Path) -> EncoderCard:
    if not (folder / CARD).is_file():
        raise InputError(f"{folder} has no {CARD}. Give a study's folder encoder, or what save_pretrained wrote.")
    return ENCODER.read(folder / CARD)


@dataclass(frozen=True, eq=False, repr=False)
class StaticEncoder:
    tokeniser: str  # the content of a tokenizer.json
    table: Matrix  # a row per token; that of the unknown one is zero

    @classmethod
    def load(cls, folder: Path) -> "StaticEncoder":
        """Open a saved encoder.

        Args:
            folder: A study's `encoder`, or what `DomainVectors.save_pretrained` wrote.

        Returns:
            The encoder.
        """
        return read_whole(folder / CARD, cls._read)

    @classmethod
    def _read(cls, folder: Path) -> "StaticEncoder":
        card = read_card(folder)
        tokeniser, content = (read_own(folder, name, card["files"]) for name in (TOKENISER, TABLE))
        start = 8 + int.from_bytes(content[:8], "little")  # after the header of safetensors comes our one tensor
        return cls(tokeniser.decode(), np.frombuffer(content, "<f4", offset=start).reshape(-1, card["dim"]))

    @cached_property
    def _split(self) -> Splitter:
        return Splitter(self.tokeniser)

    def transform(self, texts: Iterable[str]) -> Matrix:
        """Turn texts into vectors.

        Args:
            texts: The texts.

        Returns:
            A row of length 1 for each text. A text without a known token gets zeros.
        """
        rows = [unit(self._split(Texts(batch)).sums(self.table)) for batch in batches(texts)]
        return np.concatenate([self.table[:0], *rows])


def own_words(encoder: StaticEncoder) -> dict[str, int]:
    """The row of each word that the tokeniser took from the domain text. They stand after the unknown token.

    The words before it are public, and so is every token of a teacher.
    """
    description = json.loads(encoder.tokeniser)
    model, first = description["model"], description["pre_tokenizer"] or {}
    if (model["type"], model.get("unk_token"), first.get("type")) != ("WordLevel", UNKNOWN, "Split"):  # a teacher's
        return {}
    rows = model["vocab"]
    return {word: row for word, row in rows.items() if row > rows[UNKNOWN]}


def without_words(encoder: StaticEncoder, gone: Collection[str]) -> StaticEncoder:
    """Drop some of the encoder's `own_words` from its tokeniser and its table."""
    description = json.loads(encoder.tokeniser)
    rows = {word: row for word, row in description["model"]["vocab"].items() if word not in gone}
    description["model"]["vocab"] = {word: at for at, word in enumerate(rows)}
    return StaticEncoder(json.dumps(description, ensure_ascii=False), encoder.table[[*rows.values()]])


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
