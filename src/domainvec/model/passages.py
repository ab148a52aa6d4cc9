"""The passages of a collection, as JSON Lines. A line is parsed only when it is asked for."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

LINES, DOCUMENTS = "passages.jsonl", "documents.npy"

Id = str | int


class Passage(NamedTuple):
    id: Id  # of its document
    place: str  # "papers/slabs.pdf, page 3"
    text: str


class Passages:
    def __init__(self, lines: bytes | bytearray, documents: NDArray[np.int32]) -> None:
        """`documents` has the number of each passage's document."""
        self._lines, self.documents = lines, documents
        self._starts = np.append(0, np.flatnonzero(np.frombuffer(lines, np.uint8) == ord("\n")) + 1)

    @classmethod
    def of(cls, passages: Iterable[Passage]) -> "Passages":
        lines, documents = bytearray(), []
        numbers: dict[Id, int] = {}
        for passage in passages:
            lines += json.dumps(passage._asdict(), ensure_ascii=False).encode(errors="backslashreplace") + b"\n"
            documents.append(numbers.setdefault(passage.id, len(numbers)))
        return cls(lines, np.array(documents, np.int32))

    @classmethod
    def load(cls, folder: Path) -> "Passages":
        return cls((folder / LINES).read_bytes(), np.load(folder / DOCUMENTS))

    def save(self, folder: Path) -> None:
        folder.mkdir(exist_ok=True)
        (folder / LINES).write_bytes(self._lines)
        np.save(folder / DOCUMENTS, self.documents)

    def __len__(self) -> int:
        return len(self.documents)

    def __getitem__(self, at: int) -> Passage:
        return Passage(**json.loads(self._lines[self._starts[at] : self._starts[at + 1]]))

    def __iter__(self) -> Iterator[Passage]:
        return map(self.__getitem__, range(len(self)))

    def texts(self) -> Iterator[str]:
        return (passage.text for passage in self)

    def sample(self, size: int) -> list[str]:
        """At most so many texts, at even steps."""
        return [self[at].text for at in np.linspace(0, len(self), min(size, len(self)), endpoint=False).astype(int)]
