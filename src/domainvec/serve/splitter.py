"""The ids that a model's tokeniser gives to texts. Each kind of tokeniser takes its fastest way."""

import json
import string
from array import array
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

from domainvec.core.arrays import Batch, Memo
from domainvec.core.pieces import parse_tokeniser
from domainvec.core.texts import Texts
from domainvec.core.tokeniser import UNSPACED, readable
from domainvec.serve.wordpiece import word_piece

CHUNKS_AT_ONCE = 50
SEPARATOR = "~"

# These steps of a normaliser do what `narrowed` does. NFKC would change much else, such as ² and ™.
_NARROWING = [
    {"type": "Replace", "pattern": {"String": chr(ord(usual) + 0xFEE0)}, "content": usual}
    for usual in string.digits + string.ascii_letters
]


def with_narrowing(tokeniser: str) -> str:
    """Make a tokenizer.json fold full-width letters by itself, for the programs that do not run our Python."""
    description = json.loads(tokeniser)
    steps = [{"type": "Sequence", "normalizers": _NARROWING}, description["normalizer"]]
    description["normalizer"] = {"type": "Sequence", "normalizers": [*filter(None, steps)]}
    return json.dumps(description, ensure_ascii=False)


def _ids(parsed: Any, texts: Sequence[str]) -> list[list[int]]:
    return [found.ids for found in parsed.encode_batch_fast([*map(readable, texts)], add_special_tokens=False)]


def token_ids(tokeniser: str, texts: Sequence[str]) -> list[list[int]]:
    return _ids(parse_tokeniser(tokeniser), texts)


def _packed(ids: list[int]) -> bytes:
    return array("i", ids).tobytes()


def _split(ids: list[int], separator: int) -> list[list[int]]:
    parts: list[list[int]] = [[]]
    for token in ids:
        if token == separator:
            parts.append([])
        else:
            parts[-1].append(token)
    return parts


class Splitter:
    """tokie reads for BERT's kind. Our own words end at spaces, so each chunk between spaces is split only once."""

    def __init__(self, tokeniser: str) -> None:
        # `readable` folds the text anyway, and these steps would slow the tokeniser by two fifths.
        self.tokeniser = tokeniser.replace(json.dumps(_NARROWING, ensure_ascii=False), "[]")
        self._parsed = parse_tokeniser(self.tokeniser)
        self._word_piece = word_piece(self.tokeniser)
        self._memo = Memo[bytes]()

    def __reduce__(self) -> tuple[Any, ...]:
        return Splitter, (self.tokeniser,)

    @cached_property
    def _by_chunks(self) -> bool:
        first = json.loads(self.tokeniser)["pre_tokenizer"] or {}
        return UNSPACED in first.get("pattern", {}).get("Regex", "")

    def _each(self, texts: Sequence[str]) -> list[bytes]:
        return [*map(_packed, _ids(self._parsed, texts))]

    def _together(self, chunks: Sequence[str]) -> Iterator[bytes]:
        """Each text costs the tokeniser more than a word does, so it gets many chunks as one, with separators."""
        groups = [chunks[start : start + CHUNKS_AT_ONCE] for start in range(0, len(chunks), CHUNKS_AT_ONCE)]
        lines = [f" {SEPARATOR} ".join(group) for group in groups]
        separator, *found = _ids(self._parsed, [SEPARATOR, *lines])
        for group, line, ids in zip(groups, lines, found, strict=True):
            parts = _split(ids, separator[0]) if len(separator) == 1 else []
            # A chunk that holds the separator's id gives a part too many. A terminal code can swallow a separator.
            if len(parts) == len(group) and "\x1b" not in line:
                yield from map(_packed, parts)
            else:
                yield from self._each(group)

    def __call__(self, texts: Texts) -> Batch:
        if self._word_piece:
            return self._word_piece(texts.raw)
        if len(texts) == 1 or not self._by_chunks:
            return Batch.of_bytes(self._each(texts.raw))
        return texts.chunks.all.spelled(Batch.of_bytes(self._memo(texts.chunks.words, self._together)))
