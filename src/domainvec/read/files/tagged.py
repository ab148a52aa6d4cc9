"""Files of one token per line, as in CoNLL: a blank line ends a sentence, and columns of tags may follow the token."""

import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

BIO_TAG = re.compile(r"O|[BIESLU]([-_].+)?", re.IGNORECASE)
_TAG = re.compile(r"(?i:O|[BIESLU][-_].+)|[A-Z][A-Z$|_-]*|[\W_]+")  # a tag of an entity or of a part of speech
_COMMENT = re.compile(r"-DOCSTART-|# ?(newdoc|newpar|[\w.]+ = )")


class Token(NamedTuple):
    line: int
    word: str
    tag: str | None


def _sentences(lines: Iterable[tuple[int, str]]) -> Iterator[list[tuple[int, list[str]]]]:
    rows = ((number, line.split()) for number, line in lines if not _COMMENT.match(line))
    return (list(group) for filled, group in itertools.groupby(rows, key=lambda row: bool(row[1])) if filled)


def tagged_sentences(lines: Iterable[tuple[int, str]]) -> Iterator[list[Token]]:
    for rows in _sentences(lines):
        # CoNLL-U numbers the tokens, and gives a contraction a range beside its parts.
        words = [(line, cells) for line, cells in rows if not re.fullmatch(r"\d+[-.]\d+", cells[0])]
        if words and all(len(cells) > 2 and cells[0] == str(n) for n, (_, cells) in enumerate(words, 1)):
            rows = [(line, cells[1:]) for line, cells in words]
        yield [Token(line, cells[0], cells[-1] if len(cells) > 1 else None) for line, cells in rows]


def _even_rows(lines: Sequence[str]) -> list[list[str]]:
    """Give no rows unless blank lines part them into sentences, and nearly all have the same few columns."""
    if any(len(line.split()) > 12 for line in lines[:5] if not line.startswith("#")):
        return []
    sentences = list(_sentences(enumerate(lines)))
    rows = [cells for sentence in sentences for _, cells in sentence]
    if len(sentences) < 2 or len(rows) < 3 * len(sentences):
        return []
    width, count = Counter(map(len, rows)).most_common(1)[0]
    return [cells for cells in rows if len(cells) == width] if count >= 0.9 * len(rows) else []


def has_tagged_tokens(lines: Sequence[str]) -> bool:
    _, *columns = list(zip(*_even_rows(lines), strict=True)) or [()]
    return any(sum(map(bool, map(_TAG.fullmatch, column))) >= 0.95 * len(column) for column in columns)


def has_bare_tokens(lines: Sequence[str]) -> bool:
    rows = _even_rows(lines)
    return bool(rows) and len(rows[0]) == 1
