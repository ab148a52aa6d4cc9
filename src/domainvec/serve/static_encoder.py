"""An encoder that is a table: a text's vector is the sum of its tokens' rows, at length 1."""

import json
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, TypedDict

import numpy as np

from domainvec.core.arrays import Matrix, unit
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
