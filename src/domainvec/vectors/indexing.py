"""Build a search index from passages and a domain's encoder."""

from collections.abc import Callable

import numpy as np

from domainvec.model.arrays import Matrix
from domainvec.model.index import Index
from domainvec.model.keywords import Keywords
from domainvec.model.languages import language_of
from domainvec.model.passages import Passages
from domainvec.model.static_encoder import StaticEncoder
from domainvec.model.texts import batches
from domainvec.vectors.crops import SAMPLE, trained_on_crops

TO_TELL_THE_LANGUAGE = 1000  # passages


def passage_vectors(transform: Callable[[list[str]], Matrix], passages: Passages) -> Matrix:
    """Stored column by column, which is quicker to multiply by a query."""
    vectors, done = np.empty((len(passages), transform([passages[0].text]).shape[1]), np.float32, order="F"), 0
    for batch in batches(passages.texts()):
        vectors[done : done + len(batch)] = transform(batch)
        done += len(batch)
    return vectors


def build_index(passages: Passages, encoder: StaticEncoder, taught: bool, language: str | None, seed: int) -> Index:
    """`taught` says whether the encoder had a teacher. Without a `language`, the passages tell it."""
    keywords = Keywords.of(passages.texts(), language or language_of(passages.sample(TO_TELL_THE_LANGUAGE)))
    encoder = trained_on_crops(encoder, passages.sample(SAMPLE), taught, seed)
    return Index(passages, keywords, encoder, passage_vectors(encoder.transform, passages))
