"""A stored corpus, its counts, and the text that one epoch of word2vec reads.

A folder holds `tokens.i32` (each document's ids, then END), `ends.i64` (where each document stops),
`words.txt`, `counts.npy` and `card.json`. The two large files are memory-mapped.
"""

import copy
import heapq
import itertools
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import NotRequired, TypedDict

import numpy as np
import regex
from numpy.typing import NDArray

from domainvec.core.arrays import Batch
from domainvec.core.sharing import DOCUMENTS, LONG_DOCUMENT, shared_ids
from domainvec.core.tokeniser import is_word
from domainvec.errors import InputError
from domainvec.read.files.locate import SourceCard
from domainvec.stored import FileFormat

END = -1
Ids = NDArray[np.int32]

BLOCK = 10_000  # tokens; gensim drops what is longer
RARE = -2  # stands for a word below min_count

# A word is judged by the first documents that have it. They are a random sample, since a corpus is stored shuffled.
WITNESSES = 12
COMPARED = 300  # tokens from the middle of a document, away from headers and footers

# The tokeniser cuts up links and @names, which `near_copies` knows only in one piece.
_JOINTS = regex.compile(r"(?<=https?(?: [:/])*|@) | (?=[/?=&#%]\s)|(?<=\s[/?=&#%]) ")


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


class TrainingText:
    """GENERAL and DOMAIN are one corpus once. FUSION is the general corpus once and the domain corpus N times."""

    def __init__(self, parts: Sequence[tuple[Corpus, int]], min_count: int) -> None:
        self.parts = parts
        counts: Counter[str] = Counter()
        for corpus, repeats in parts:
            counts.update(dict(zip(corpus.words, (corpus.counts * repeats).tolist(), strict=True)))
        frequent = [(word, count) for word, count in counts.most_common() if count >= min_count]
        if len(frequent) < 2:
            name = parts[0][0].card["sources"][0]["name"]
            raise InputError(
                f"Hardly a word of {name} occurs {min_count} times. Add text, or lower word2vec.min_count."
            )
        self.words = [word for word, _ in frequent]
        self.counts = np.array([count for _, count in frequent])
        index = {word: at for at, word in enumerate(self.words)}
        self._ids = [np.array([*(index.get(w, RARE) for w in corpus.words), END], np.int32) for corpus, _ in parts]

    def __len__(self) -> int:
        """Count the blocks of an epoch."""
        return sum(self._length(part) for part in range(len(self.parts)))

    def blocks(self, first: int = 0) -> Iterator[Ids]:
        """Give one epoch from its block `first`, as ids into `words` with END between documents.

        The corpora are stored shuffled, so taking from each at an even pace is like shuffling them together.
        """
        for _, part, start in itertools.islice(heapq.merge(*map(self._schedule, range(len(self.parts)))), first, None):
            ids = self._ids[part].take(self.parts[part][0].tokens[start : start + BLOCK])
            yield ids[ids != RARE]

    def endless(self, first: int) -> Iterator[Ids]:
        """Give epoch after epoch, less the `first` blocks."""
        yield from self.blocks(first % len(self))
        while True:
            yield from self.blocks()

    def _starts(self, part: int) -> range:
        return range(0, len(self.parts[part][0].tokens), BLOCK)

    def _length(self, part: int) -> int:
        return len(self._starts(part)) * self.parts[part][1]

    def _schedule(self, part: int) -> Iterator[tuple[float, int, int]]:
        starts, length = self._starts(part), self._length(part)
        return (((step + 0.5) / length, part, starts[step % len(starts)]) for step in range(length))


def _middle(corpus: Corpus, ids: Ids) -> str:
    start = max(len(ids) - COMPARED, 0) // 2
    return _JOINTS.sub("", " ".join(corpus.words[at] for at in ids[start : start + COMPARED].tolist()))


def shared_counts(corpus: Corpus) -> dict[str, float]:
    """Count how often the corpus has each word, with 0 for a word that three documents do not share."""
    from domainvec.read.text.copies import near_copies  # slow to import, and the Snakefile imports this module

    places = np.where(corpus.counts >= DOCUMENTS, WITNESSES, 0)  # how many more witnesses each word can take
    texts, witnessed = [], []
    for document in corpus:
        for part in np.array_split(document, max(len(document) // LONG_DOCUMENT, 1)):
            if len(words := np.unique(part[places[part] > 0])):
                places[words] -= 1
                texts.append(_middle(corpus, part))
                witnessed.append(words)
    found = Batch.of(witnessed)
    shared = shared_ids(found.ids, near_copies(texts)[found.owners])
    counts = np.zeros_like(corpus.counts)
    counts[shared] = corpus.counts[shared]
    return dict(zip(corpus.words, counts.tolist(), strict=True))
