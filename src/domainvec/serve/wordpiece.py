"""BERT's kind of tokeniser in the library tokie, which is several times as fast as tokenizers.

tokie skips the steps of a normaliser that it does not know, and has newer tables of Unicode. So it reads only the
texts whose every character it has been seen to treat as tokenizers does.
"""

import json
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from domainvec.core.arrays import Batch
from domainvec.core.pieces import REMEMBERED, parse_tokeniser
from domainvec.core.tokeniser import TERMINAL_CODE, readable

LONGEST_WORD = 100  # tokie takes a longer word for unknown, whatever the tokeniser says


def _steps(step: dict[str, Any] | None) -> list[dict[str, Any]]:
    """List a normaliser's steps, less the one that `Teacher` adds for terminal codes and optional marks."""
    if not step or step.get("pattern", {}).get("Regex", "").startswith(TERMINAL_CODE.pattern):
        return []
    if step["type"] == "Sequence":
        return [inner for one in step["normalizers"] for inner in _steps(one)]
    return [step]


def _is_berts(description: dict[str, Any]) -> bool:
    """Whether only single characters decide where a text's words end, and how they are spelled."""
    model, added = description["model"], description["added_tokens"]
    return (
        model.get("max_input_chars_per_word") == LONGEST_WORD
        and description["pre_tokenizer"] == {"type": "BertPreTokenizer"}
        and [step["type"] for step in _steps(description["normalizer"])] in ([], ["BertNormalizer"])
        and max(model["vocab"].values()) == len(model["vocab"]) - 1
        and not any(token["single_word"] or (token["normalized"] and len(token["content"]) > 1) for token in added)
    )


class WordPiece:
    def __init__(self, quick: Any, exact: Any) -> None:
        self._quick, self._exact = quick, exact
        self._is_alike = {"\x1b": False}  # it starts a terminal code, which no single character shows
        self._plain = bytes(code for code in range(128) if self._is_safe(chr(code)))

    def _is_safe(self, character: str) -> bool:
        if character not in self._is_alike:
            probe = f"a{character}a {character}"
            quick, exact = (one.encode(probe, add_special_tokens=False).ids for one in (self._quick, self._exact))
            self._is_alike[character] = quick == exact
        return self._is_alike[character]

    def __call__(self, texts: Sequence[str]) -> Batch:
        content = "".join(texts).encode(errors="surrogatepass")
        others = "".join(set(content.translate(None, self._plain).decode(errors="surrogatepass")))
        if readable(others) != others:
            return self([*map(readable, texts)])
        batch = Batch(*(part.astype(np.int64) for part in self._quick.encode_batch_flat(texts, False)))
        unsafe = {character for character in others if not self._is_safe(character)}
        if not unsafe:
            return batch
        rows: list[Any] = batch.rows()
        for at, text in enumerate(texts):
            if not unsafe.isdisjoint(text):
                rows[at] = self._exact.encode(text, add_special_tokens=False).ids
        return Batch.of(rows)


@lru_cache(REMEMBERED)
def word_piece(tokeniser: str) -> WordPiece | None:
    """Give None for another kind of tokeniser, or where tokie cannot run."""
    description = json.loads(tokeniser)
    if not _is_berts(description):
        return None
    normalizer = next(iter(_steps(description["normalizer"])), None)
    plain = description | {"normalizer": normalizer, "padding": None, "truncation": None}
    try:
        import tokie

        with TemporaryDirectory() as folder:  # tokie reads only files
            file = Path(folder, "tokenizer.json")
            file.write_text(json.dumps(plain), encoding="utf-8")
            quick = tokie.Tokenizer.from_json(str(file))
    except (ImportError, OSError):  # an older folder's requirements lack it, and a server's disk may be read-only
        return None
    return WordPiece(quick, parse_tokeniser(tokeniser))
