"""The ids that a model's tokeniser gives to texts. Where it may, it splits each chunk between spaces only once."""

import json
import string
from array import array
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

from domainvec.core.arrays import Batch, Memo
from domainvec.core.pieces import parse_tokeniser
from domainvec.core.texts import Texts
from domainvec.core.tokeniser import TERMINAL_CODE, UNSPACED, narrowed

CHUNKS_AT_ONCE = 50
SEPARATOR = "~"

_BY_LETTER = ("BertNormalizer", "Lowercase", "NFC", "NFD", "NFKC", "NFKD", "StripAccents")
_AT_SPACES = ("BertPreTokenizer", "Whitespace", "WhitespaceSplit")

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


def readable(text: str) -> str:
    """Fold the full-width letters, and replace each lone surrogate, which tokenizers refuses."""
    return narrowed(text.encode(errors="replace").decode())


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


def _pattern(step: dict[str, Any]) -> str:
    return step.get("pattern", {}).get("Regex", "")


def _stays_in_a_chunk(step: dict[str, Any]) -> bool:
    if step["type"] == "Sequence":
        return all(map(_stays_in_a_chunk, step["normalizers"]))
    return step["type"] in _BY_LETTER or _pattern(step).startswith(TERMINAL_CODE.pattern)  # `Teacher` adds this step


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
        # `readable` folds the text anyway, and these steps would slow the tokeniser by two fifths.
        self.tokeniser = tokeniser.replace(json.dumps(_NARROWING, ensure_ascii=False), "[]")
        self._parsed = parse_tokeniser(self.tokeniser)
        self._memo = Memo[bytes]()

    def __reduce__(self) -> tuple[Any, ...]:
        return Splitter, (self.tokeniser,)

    @cached_property
    def _by_chunks(self) -> bool:
        return splits_at_spaces(self.tokeniser)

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
        if len(texts) == 1 or not self._by_chunks:
            return Batch.of_bytes(self._each(texts.raw))
        return texts.chunks.all.spelled(Batch.of_bytes(self._memo(texts.chunks.words, self._together)))
