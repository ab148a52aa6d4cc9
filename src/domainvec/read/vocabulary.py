"""Check, without training, that the two vocabularies share enough words to be aligned."""

import itertools
import logging
from pathlib import Path
from typing import TypedDict

import numpy as np

from domainvec.errors import InputError
from domainvec.read.text.corpus import Corpus, shared_counts
from domainvec.stored import FileFormat

log = logging.getLogger(__name__)

COMFORTABLE_WORDS_PER_DIM = 5
IMPORTED_TOP_COUNT = 1e12


class VocabularyCard(TypedDict):
    general: int
    domain: int
    shared: int


VOCABULARY = FileFormat[VocabularyCard]()


def vocabulary(folder: str, min_count: int = 1) -> list[str]:
    """The words of an imported space, or those that word2vec will keep of a corpus."""
    counts = Path(folder, "counts.npy")
    frequent = int(np.sum(np.load(counts) >= min_count)) if counts.exists() else None
    with Path(folder, "words.txt").open(encoding="utf-8") as words:  # most frequent first
        return [line.rstrip("\n") for line in itertools.islice(words, frequent)]


def word_counts(folder: str) -> dict[str, float]:
    """A corpus has counts. An imported space has only an order, so its words get theirs from Zipf's law."""
    words, counts = vocabulary(folder), Path(folder, "counts.npy")
    found = np.load(counts) if counts.exists() else IMPORTED_TOP_COUNT / np.arange(1, len(words) + 1)
    return dict(zip(words, found.tolist(), strict=False))


def counts_to_save(folder: str) -> dict[str, float]:
    """A corpus's word counts as 0 unless three documents share it."""
    return shared_counts(Corpus(folder)) if Path(folder, "counts.npy").exists() else word_counts(folder)


def check_shared(general: list[str], domain: list[str], width: int) -> VocabularyCard:
    """Each column of W has `width` unknowns, and each shared word gives it one equation."""
    shared = len(set(general) & set(domain))
    if shared < width:
        raise InputError(
            f"The general and domain vocabularies share {shared} words, too few to align {width} dimensions. "
            "Check that both are in one language, add text, or lower dims or word2vec.min_count."
        )
    if shared < COMFORTABLE_WORDS_PER_DIM * width:
        log.warning(f"Only {shared} shared words align {width} dimensions, so the alignment will be rough.")
    return {"general": len(general), "domain": len(domain), "shared": shared}
