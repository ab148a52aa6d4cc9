"""Tokenise and count a list of sources, once and in parallel."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from pathlib import Path

import joblib
import numpy as np

from domainvec.core.texts import batched, checked
from domainvec.core.tokeniser import is_word, tokenise
from domainvec.errors import InputError
from domainvec.progress import Progress
from domainvec.read.files.documents import Document, documents
from domainvec.read.files.locate import SourceCard, describe, has_files, source_at
from domainvec.read.files.walk import Tally
from domainvec.read.text.corpus import END, Amount, CorpusCard, Ids, append, finish
from domainvec.settings import Source

log = logging.getLogger(__name__)

BATCH_CHARACTERS = 2_000_000
LONGEST_NAME = 255  # a lone string of this length is too little to learn from, so it is meant as a path


def _encode(batch: list[Document]) -> tuple[list[str], Ids]:
    """Give a batch's own vocabulary, and its documents as ids into that."""
    index: dict[str, int] = defaultdict(count().__next__)
    ids: list[int] = []
    for document in batch:
        tokens = tokenise(document.plain())
        if any(map(is_word, tokens)):
            ids += map(index.__getitem__, tokens)
            ids.append(END)
    return list(index), np.array(ids, np.int32)


def read_corpus(sources: Sequence[Source], folder: Path, threads: int = 1) -> None:
    """Store every document of `sources` in `folder`. The result does not depend on `threads`."""
    described, tally = [describe(source) for source in sources], Tally()
    found = (document for source in sources for document in documents(source, tally))
    _store(found, ", ".join(str(source.path) for source in sources), described, tally, folder, threads)


def texts_given(given: Iterable[str] | Path) -> Iterator[str]:
    """Give a caller's texts, or the documents at a path. A lone string is a text if it is long and names no file."""
    if isinstance(given, Path) or (isinstance(given, str) and (len(given) <= LONGEST_NAME or has_files(given))):
        return (document.plain() for document in documents(source_at(given)))
    return checked(given)


def store_texts(texts: Iterable[str], name: str, folder: Path) -> None:
    """Store texts from memory in `folder`. Messages call them `name`."""
    _store(map(Document, texts), name, [{"name": name, "files": 0, "bytes": 0, "sha256": ""}], Tally(), folder, 1)


def _store(
    found: Iterable[Document], names: str, described: list[SourceCard], tally: Tally, folder: Path, threads: int
) -> None:
    folder.mkdir()
    index: dict[str, int] = defaultdict(count().__next__)
    counts = np.zeros(0, np.int64)
    progress, total = Progress("tokens read"), 0

    batches = batched(found, BATCH_CHARACTERS, size_of=lambda document: len(document.content))
    parallel = joblib.Parallel(threads, return_as="generator", batch_size=1)
    for words, ids in parallel(map(joblib.delayed(_encode), batches)):
        shared = np.fromiter(map(index.__getitem__, words), np.int32)
        if len(index) > len(counts):
            counts = np.pad(counts, (0, 2 * len(index) - len(counts)))
        counts[shared] += np.bincount(ids[ids != END])
        append(folder, np.append(shared, END)[ids])  # END is -1, so it maps to the last entry
        total += int(np.sum(ids == END))
        progress.add(len(ids))

    if not total and not any(source["files"] for source in described):
        raise InputError("The texts have no words to learn from. They are blank, or have only symbols such as emoji.")
    if not total:
        raise InputError(f"{names} holds no words. Check the path, and the text column if it is a table.")
    counts = counts[: len(index)]
    read: Amount = {"documents": total, "words": int(counts[np.fromiter(map(is_word, index), bool)].sum())}
    log.info(f"Read {read['documents']:,} documents and {read['words']:,} words from {tally.read:,} files")
    card: CorpusCard = {"sources": described, "files": tally.read, "files_skipped": len(tally.skipped), "read": read}
    if tally.encodings:
        card["encodings"] = dict(tally.encodings)
    finish(folder, list(index), counts, card)
