"""The tokeniser that format 1 exports were trained with. It never changes, so neither do their predictions."""

import unicodedata

import regex

_TOKEN = regex.compile(r"\w+(?:[.\-]\w+)*|[^\s\p{Cc}\p{Cf}\p{Cs}\p{Co}]")


def tokenise(text: str) -> list[str]:
    folded = unicodedata.normalize("NFKC", text).replace("\xad", "").lower()
    return [token for chunk in folded.split() for token in _TOKEN.findall(chunk)]
