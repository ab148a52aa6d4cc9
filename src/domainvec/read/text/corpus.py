"""The stored corpus: token ids and counts, in one form for every dim, N and engine.

A folder holds `tokens.i32` (each document's ids, then END), `ends.i64` (where each document stops),
`words.txt`, `counts.npy` and `card.json`. The two large files are memory-mapped.
"""

import copy
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import NotRequired, TypedDict

import numpy as np
from numpy.typing import NDArray

from domainvec.core.tokeniser import is_word
from domainvec.read.files.checksums import SourceCard
from domainvec.stored import FileFormat

END = -1
Ids = NDArray[np.int32]


class Amount(TypedDict):
    documents: int
    words: int


class CorpusCard(TypedDict):
    sources: list[SourceCard]
    files: int
    files_skipped: int
    encodings: NotRequired[dict[str, int]]  # the files read in each guessed encoding, UTF-8 aside
    read: Amount
    dropped: NotRequired[dict[str, Amount]]  # by step; this and `kept` come with cleaning
    kept: NotRequired[Amount]


CORPUS = FileFormat[CorpusCard]()


class Corpus:
    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder)
        self.card = CORPUS.read(self.folder / "card.json")
        self.tokens: Ids = np.asarray(np.memmap(self.folder / "tokens.i32", np.int32, "r"))
        self.ends = np.asarray(np.memmap(self.folder / "ends.i64", np.int64, "r"))

    def __len__(self) -> int:
        return len(self.ends)

    def __getitem__(self, document: int) -> Ids:
        return self.tokens[self.ends[document - 1] if document else 0 : self.ends[document] - 1]

    def __iter__(self) -> Iterator[Ids]:
        return map(self.__getitem__, range(len(self)))

    @cached_property
    def words(self) -> list[str]:
        return (self.folder / "words.txt").read_text(encoding="utf-8").split("\n")

    @cached_property
    def counts(self) -> NDArray[np.int64]:
        return np.load(self.folder / "counts.npy")

    @cached_property
    def is_word(self) -> NDArray[np.bool_]:
        return np.fromiter(map(is_word, self.words), bool)

    def share(self, percent: float) -> "Corpus":
        """Take the start of the text. That is a random sample of it, since documents are stored shuffled."""
        part = copy.copy(self)
        part.tokens = self.tokens[: round(len(self.tokens) * percent / 100)]
        part.ends = self.ends[self.ends <= len(part.tokens)]
        part.counts = np.bincount(part.tokens[part.tokens != END], minlength=len(self.words))
        return part

    def word_ids(self, document: int) -> Ids:
        """Give a document without its punctuation."""
        ids = self[document]
        return ids[self.is_word[ids]]


def append(folder: Path, tokens: Ids) -> None:
    """Add whole documents, each closed by END, to a corpus under construction."""
    with (folder / "tokens.i32").open("ab") as stream:
        ends = np.flatnonzero(tokens == END) + 1 + stream.tell() // 4
        stream.write(tokens.astype(np.int32).tobytes())
    with (folder / "ends.i64").open("ab") as stream:
        stream.write(ends.astype(np.int64).tobytes())


def finish(folder: Path, words: Sequence[str], counts: NDArray[np.int64], card: CorpusCard) -> None:
    (folder / "words.txt").write_text("\n".join(words), encoding="utf-8")
    np.save(folder / "counts.npy", counts)
    CORPUS.write(folder / "card.json", card)
