"""The ids that a model's tokeniser gives to texts. Where it may, it splits each chunk between spaces only once."""

import json
from array import array
from collections.abc import Sequence
from functools import cache
from typing import Any

from domainvec.model.batch import Batch
from domainvec.model.memo import Memo
from domainvec.model.spelling import parse_tokeniser
from domainvec.model.texts import Texts
from domainvec.model.tokeniser import TERMINAL_CODE
from domainvec.model.unspaced import UNSPACED

_BY_LETTER = ("BertNormalizer", "Lowercase", "NFC", "NFD", "NFKC", "NFKD", "StripAccents")
_AT_SPACES = ("BertPreTokenizer", "Whitespace", "WhitespaceSplit")


def _ids(parsed: Any, texts: Sequence[str]) -> list[list[int]]:
    whole = [text.encode(errors="replace").decode() for text in texts]  # tokenizers refuses a lone surrogate
    return [found.ids for found in parsed.encode_batch_fast(whole, add_special_tokens=False)]


def token_ids(tokeniser: str, texts: Sequence[str]) -> list[list[int]]:
    return _ids(parse_tokeniser(tokeniser), texts)


def _pattern(step: dict[str, Any]) -> str:
    return step.get("pattern", {}).get("Regex", "")


def _stays_in_a_chunk(step: dict[str, Any]) -> bool:
    if step["type"] == "Sequence":
        return all(map(_stays_in_a_chunk, step["normalizers"]))
    return step["type"] in _BY_LETTER or _pattern(step).startswith(TERMINAL_CODE.pattern)  # which we add to a teacher's


@cache
def splits_at_spaces(tokeniser: str) -> bool:
    """Whether a text's ids are sure to be those of its chunks. That holds for BERT's kind, and for our own words."""
    description = json.loads(tokeniser)
    normalizer, first = description["normalizer"], description["pre_tokenizer"]
    if not first or any(" " in token["content"] for token in description["added_tokens"]):
        return False
    return UNSPACED in _pattern(first) or (
        first["type"] in _AT_SPACES and (not normalizer or _stays_in_a_chunk(normalizer))
    )


class Splitter:
    def __init__(self, tokeniser: str) -> None:
        self.tokeniser, self._parsed = tokeniser, parse_tokeniser(tokeniser)
        self._by_chunks, self._memo = splits_at_spaces(tokeniser), Memo[bytes]()

    def __reduce__(self) -> tuple[Any, ...]:
        return Splitter, (self.tokeniser,)

    def _split(self, texts: Sequence[str]) -> list[bytes]:
        return [array("i", ids).tobytes() for ids in _ids(self._parsed, texts)]

    def __call__(self, texts: Texts) -> Batch:
        if not self._by_chunks:
            return Batch.of_bytes(self._split(texts.raw))
        return texts.chunks.all.spelled(Batch.of_bytes(self._memo(texts.chunks.words, self._split)))
