"""Cut documents into passages, and drop nothing but white space."""

import itertools
import math
import numbers
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import regex

from domainvec.data.files.entries import Entry, entries
from domainvec.data.files.locate import source_at
from domainvec.errors import InputError
from domainvec.model.passages import Id, Passage, Passages
from domainvec.model.texts import checked

LONGEST = 3000  # bytes of UTF-8, so a passage says about as much in Chinese as in English
MAX_PASSAGES = 2_000_000
_ENDS = [regex.compile(end, regex.REVERSE) for end in (r"[.!?؟।] |[\u3002\uff01\uff1f]", " ")]


def too_many() -> InputError:
    return InputError(
        f"The documents have over {MAX_PASSAGES:,} passages, which is the limit of exact search. "
        'For more, put their vectors into FAISS, as "Larger collections" in docs/search.md shows.'
    )


def cut(text: str) -> Iterator[str]:
    """Parts of like length. Each ends with a sentence if one ends near there, or else with a word."""
    text = " ".join(text.split())
    content = text.encode(errors="replace")
    text, start, left = content.decode(), 0, len(content)
    while left > LONGEST:
        share = left // math.ceil(left / LONGEST)
        size = len(content[-left : share - left].decode(errors="ignore"))
        ends = (end.search(text, start + size * 3 // 4, start + size) for end in _ENDS)
        stop = next((found.end() for found in ends if found), start + size)
        yield text[start:stop].strip()
        start, left = stop, left - len(text[start:stop].encode())
    if text:
        yield text[start:].strip()


def _passages(documents: Iterable[Entry]) -> Iterator[Passage]:
    seen: dict[str, str] = {}  # the place of each id
    total = 0
    for entry in documents:
        name, place = str(entry.id), entry.parts[0][0]
        if name in seen:
            raise InputError(f'The id "{name}" stands at {seen[name]} and at {place}. Give each document its own.')
        seen[name] = place
        for place, text in entry.parts:
            for part in cut(text):
                if (total := total + 1) > MAX_PASSAGES:
                    raise too_many()
                yield Passage(entry.id, place, part)


def passages_of(documents: Iterable[Entry]) -> Passages:
    if not len(found := Passages.of(_passages(documents))):
        raise InputError("There is nothing to search: every document is blank.")
    return found


def _id(number: int, given: Any) -> Id:
    if isinstance(given, bool) or not isinstance(given, str | numbers.Integral):
        raise InputError(f"Id {number} is {given!r:.40}. Give a string or a whole number.")
    return str(given) if isinstance(given, str) else int(given)


def passages_given(documents: Iterable[str] | str | Path, ids: Iterable[Any] | None) -> Passages:
    """Of a caller's texts, or of the files at a path."""
    if isinstance(documents, str | Path):
        source = source_at(documents)
        if ids is not None:
            raise InputError("Files bring their own ids: a table's column id, or else their names. Leave out ids.")
        return passages_of(entries([source]))
    if isinstance(documents, Mapping):
        raise InputError("The documents are a dict. Give fit(documents.values(), ids=documents.keys()).")
    if len(texts := list(itertools.islice(checked(documents), MAX_PASSAGES + 1))) > MAX_PASSAGES:
        raise too_many()
    names = range(len(texts)) if ids is None else [_id(number, given) for number, given in enumerate(ids, 1)]
    if len(names) != len(texts):
        raise InputError(f"There are {len(texts):,} documents, but {len(names):,} ids. Give one for each.")
    pairs = enumerate(zip(names, texts, strict=True))
    return passages_of(Entry(name, [(f"position {at}", text)]) for at, (name, text) in pairs)
