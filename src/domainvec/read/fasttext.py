"""The word vectors of a fastText model, as `print-word-vectors` gives them.

gensim's loader holds the whole model in memory, 7 GB for a published one, and refuses supervised models.
"""

import io
import mmap
import struct
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from domainvec.errors import InputError
from domainvec.read.files.file import File
from domainvec.read.space import Matrix

MAGIC = b"\xba\x16\x4f\x2f"
_HEADER = struct.Struct("<8x i 28x 3i 12x 2i 12x q")
_MATRIX = struct.Struct("<?2q")  # whether it is quantised, and its shape
_AFTER_A_WORD = 10  # bytes: a zero, its count and its type


class Header(NamedTuple):
    dim: int
    buckets: int  # rows for the n-grams of characters
    shortest: int
    longest: int
    entries: int  # words, then labels
    words: int
    pruned: int


def header(file: File) -> Header:
    if len(file.head) < _HEADER.size:
        raise EOFError("its fastText header is cut short")
    return Header._make(_HEADER.unpack_from(file.head))


def word_vectors(file: File) -> Iterator[tuple[str, Matrix]]:
    """A word's vector is the mean of its own row and those of its n-grams."""
    from gensim.models.fasttext import ft_ngram_hashes

    model = header(file)
    with file.seekable() as stream:
        data = file.head if isinstance(stream, io.BytesIO) else mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ)
    words, at = [], _HEADER.size
    for _ in range(model.entries):
        if (end := data.find(b"\0", at)) < 0:
            raise EOFError("its list of words is cut short")
        words.append(data[at:end].decode("utf-8", "replace"))
        at = end + _AFTER_A_WORD
    try:
        quantised, rows, dim = _MATRIX.unpack_from(data, at + 8 * max(model.pruned, 0))
        if quantised:
            raise InputError(
                f"{file.name} is a quantised fastText model. Give the .bin or .vec file that it came from."
            )
        matrix = np.frombuffer(data, "<f4", rows * dim, at + _MATRIX.size).reshape(
            model.words + model.buckets, model.dim
        )
    except (struct.error, ValueError, OverflowError):
        raise EOFError("its vectors are cut short") from None
    for number, word in enumerate(words[: model.words]):
        ngrams = ft_ngram_hashes(word, model.shortest, model.longest, model.buckets) if model.buckets else []
        yield word, matrix[[number, *(model.words + ngram for ngram in ngrams)]].mean(axis=0)
