"""Import pretrained vectors once, as a stored space with the tokeniser's spelling."""

import logging
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from domainvec.core.tokeniser import fold
from domainvec.errors import InputError
from domainvec.progress import Progress
from domainvec.read.files.checksums import describe
from domainvec.read.files.walk import Tally
from domainvec.read.vectors.formats import WordVector, read_vectors
from domainvec.read.vectors.space import SpaceCard, save_words
from domainvec.settings import Source

log = logging.getLogger(__name__)


def _english(source: Source, entries: Iterable[WordVector]) -> Iterator[WordVector]:
    """ConceptNet Numberbatch names a word /c/LANGUAGE/word."""
    kept = foreign = 0
    for spelling, row in entries:
        concept = re.fullmatch(r"/c/([a-z-]+)/(.+)", spelling) if spelling.startswith("/c/") else None
        if concept and concept[1] != "en":
            foreign += 1
        else:
            kept += 1
            yield concept[2] if concept else spelling, row
    if foreign and not kept:
        raise InputError(f"{source.path} has no words under /c/en/. For another language, remove its /c/…/ prefix.")
    if foreign:
        log.warning(f"Of {source.path}, the words under /c/en/ are used, and {foreign:,} in other languages are not.")


def import_vectors(source: Source, folder: Path) -> None:
    """A word takes its lowercase entry, else its first spelling: these files list frequent words first."""
    described = describe(source)
    folder.mkdir()
    rows: dict[str, int] = {}
    tally = Tally()
    borrowed: set[str] = set()  # words that so far have another spelling's vector
    progress, dim, repeated = Progress("vectors read"), 0, 0
    with (folder / "matrix.f32").open("wb") as matrix:
        for spelling, row in _english(source, read_vectors(source, tally)):
            progress.add()
            word, dim = "_".join(fold(spelling).split()), len(row)  # word2vec's formats allow no space
            if not word:
                continue
            if word not in rows:
                rows[word] = len(rows)
                matrix.write(row.astype(np.float32).tobytes())
                if word != spelling:
                    borrowed.add(word)
            elif word == spelling and word in borrowed:
                borrowed.remove(word)
                matrix.seek(rows[word] * dim * 4)
                matrix.write(row.astype(np.float32).tobytes())
                matrix.seek(0, 2)
            elif word == spelling:
                repeated += 1
    if not rows:
        raise InputError(f"{source.path} holds no vectors. Check the file.")
    if repeated:
        log.warning(f"{source.path} repeats {repeated:,} word(s); the first vector of each is used.")
    log.info(f"{progress.done:,} entries gave {len(rows):,} words of {dim} dimensions")
    card: SpaceCard = {"dim": dim, "words": len(rows), "sources": [described], "entries": progress.done}
    if tally.encodings:
        card["encodings"] = dict(tally.encodings)
    save_words(folder, list(rows), card)
