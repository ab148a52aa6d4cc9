"""Documents cut into passages, and kept as JSON Lines. A line is parsed only when it is asked for."""

import itertools
import json
import math
import numbers
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

import numpy as np
import regex
from numpy.typing import NDArray

from domainvec.core.texts import checked
from domainvec.errors import InputError

LINES, DOCUMENTS = "passages.jsonl", "documents.json"
LONGEST = 3000  # bytes of UTF-8, so that a passage says about as much in Chinese as in English
MAX_PASSAGES = 2_000_000
_ENDS = [regex.compile(end, regex.REVERSE) for end in (r"[.!?؟।] |[\u3002\uff01\uff1f]", " ")]
_WITHIN_A_FILE = regex.compile(r'(?:, sheet ".*")?, [^,/]+ \d+$')

Id = str | int


class Passage(NamedTuple):
    id: Id  # the id of its document
    place: str  # "papers/slabs.pdf, page 3"
    text: str

    @property
    def is_of_a_file(self) -> bool:
        """Whether its document is a whole file, and so has the file's path as its id."""
        return self.place == self.id or self.place.startswith(f"{self.id}, page ")

    @property
    def file(self) -> str | None:
        """The path of the file that the passage was read from. A member's path starts with that of its archive."""
        if self.is_of_a_file:
            return str(self.id)
        found = _WITHIN_A_FILE.search(self.place)
        return self.place[: found.start()] if found else None

    @property
    def searched(self) -> str:
        """The text that is indexed. If the document is a file, its name comes first."""
        return f"{PurePosixPath(str(self.id)).stem.replace('_', ' ')}: {self.text}" if self.is_of_a_file else self.text


def check_count(passages: int) -> None:
    if passages > MAX_PASSAGES:
        raise InputError(
            f"The documents have over {MAX_PASSAGES:,} passages, which is the limit of exact search. "
            'For more, put their vectors into FAISS, as "Larger collections" in docs/search.md shows.'
        )


def cut(text: str) -> Iterator[str]:
    """Cut a text into parts of like length. Each ends with a sentence if one ends near there, or else with a word."""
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


class Passages:
    def __init__(self, lines: bytes | bytearray, ids: list[Id], sizes: NDArray[np.int32]) -> None:
        """`ids` and `sizes` have each document's id and number of passages. A blank document has none."""
        self._lines = lines
        self._starts = np.append(0, np.flatnonzero(np.frombuffer(lines, np.uint8) == ord("\n")) + 1)
        self.ids = ids
        self._sizes = sizes
        self.documents = np.repeat(np.arange(len(ids), dtype=np.int32), sizes)  # each passage's document

    @classmethod
    def of(cls, documents: Iterable[Sequence[Passage]]) -> "Passages":
        """Each document comes as its pages, or else as one text. They are cut, and lose nothing but white space."""
        lines = bytearray()
        places: dict[str, str] = {}
        ids, sizes, total = [], [], 0
        for pages in documents:
            name, place, _ = pages[0]
            if str(name) in places:
                raise InputError(f'The id "{name}" stands at {places[str(name)]} and at {place}. Give each its own.')
            places[str(name)] = place
            passages = [{"id": name, "place": page.place, "text": text} for page in pages for text in cut(page.text)]
            for passage in passages:
                lines += json.dumps(passage, ensure_ascii=False).encode(errors="backslashreplace") + b"\n"
            ids.append(name)
            sizes.append(len(passages))
            total += len(passages)
            check_count(total)
        return cls(lines, ids, np.array(sizes, np.int32))

    @classmethod
    def parse(cls, lines: bytes, documents: bytes) -> "Passages":
        listed = json.loads(documents)
        return cls(lines, listed["ids"], np.array(listed["passages"], np.int32))

    @classmethod
    def load(cls, folder: Path) -> "Passages":
        return cls.parse((folder / LINES).read_bytes(), (folder / DOCUMENTS).read_bytes())

    def save(self, folder: Path) -> None:
        folder.mkdir(exist_ok=True)
        (folder / LINES).write_bytes(self._lines)
        (folder / DOCUMENTS).write_text(json.dumps({"ids": self.ids, "passages": self._sizes.tolist()}), "utf-8")

    def checked(self) -> "Passages":
        """Refuse passages of which no index can be made."""
        if not len(self):
            raise InputError("There is nothing to search: every document is blank.")
        return self

    def __len__(self) -> int:
        return len(self.documents)

    def __getitem__(self, at: int | np.integer) -> Passage:
        return Passage(**json.loads(self._lines[self._starts[at] : self._starts[at + 1]].decode()))

    def __iter__(self) -> Iterator[Passage]:
        return map(self.__getitem__, range(len(self)))

    def __add__(self, other: "Passages") -> "Passages":
        check_count(len(self) + len(other))
        return Passages(self._lines + other._lines, self.ids + other.ids, np.append(self._sizes, other._sizes))

    @cached_property
    def numbers(self) -> dict[str, int]:
        """The number of each document. The key is its id as a string, since a table gives the id 7 as "7"."""
        return {str(name): number for number, name in enumerate(self.ids)}

    def named(self, ids: Collection[Id]) -> NDArray[np.bool_]:
        """Say of each document whether it has one of these ids."""
        named = np.zeros(len(self.ids), bool)
        named[[self.numbers[name] for name in map(str, ids) if name in self.numbers]] = True
        return named

    def read_from(self, files: Iterable[Path]) -> list[Id]:
        """The ids of the documents that came from these files, which may be archives."""
        wanted = {file.absolute() for file in files}

        @cache
        def is_wanted(file: str) -> bool:
            path = Path(file).absolute()
            return path in wanted or not wanted.isdisjoint(path.parents)

        firsts = map(self.__getitem__, np.unique(self.documents, return_index=True)[1])
        return [passage.id for passage in firsts if (file := passage.file) and is_wanted(file)]

    def only(self, kept: NDArray[np.bool_]) -> "Passages":
        """Give the passages of the documents that are `kept`."""
        lines = np.frombuffer(self._lines, np.uint8)[np.repeat(kept[self.documents], np.diff(self._starts))]
        return Passages(lines.tobytes(), list(itertools.compress(self.ids, kept)), self._sizes[kept])

    def texts(self) -> Iterator[str]:
        return (passage.text for passage in self)

    def sample(self, size: int) -> list[Passage]:
        """Take up to `size` passages, at even steps."""
        return [self[at] for at in np.linspace(0, len(self), min(size, len(self)), endpoint=False).astype(int)]


def checked_ids(ids: Any) -> list[Id]:
    """A lone string or number counts as one id."""
    found: list[Id] = []
    for number, given in enumerate(ids if isinstance(ids, Iterable) and not isinstance(ids, str) else [ids], 1):
        if isinstance(given, bool) or not isinstance(given, str | numbers.Integral):
            raise InputError(f"Id {number} is {given!r:.40}. Give a string or a whole number.")
        found.append(str(given) if isinstance(given, str) else int(given))
    return found


def passages_of_texts(documents: Iterable[str], ids: Any, first: int = 0) -> Passages:
    """Without `ids`, a caller's texts are numbered from `first`."""
    if isinstance(documents, Mapping):
        raise InputError("The documents are a dict. Give documents.values(), and ids=documents.keys().")
    texts = list(itertools.islice(checked(documents), MAX_PASSAGES + 1))
    check_count(len(texts))
    names = range(first, first + len(texts)) if ids is None else checked_ids(ids)
    if len(names) != len(texts):
        raise InputError(f"There are {len(texts):,} documents, but {len(names):,} ids. Give one for each.")
    return Passages.of([Passage(names[at], f"position {at}", text)] for at, text in enumerate(texts))
