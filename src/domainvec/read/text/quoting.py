"""Which sentences of a sample repeat a labelled text, in whole or in part."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from domainvec.core.embedding import Sentences
from domainvec.core.tokeniser import is_word, tokenise
from domainvec.read.text.copies import copies, phrase_matrix, phrases
from domainvec.read.text.near_copies import near_copies
from domainvec.read.text.sentences import sentences

PHRASE = 5  # words


def _indicators(numbers: NDArray[np.int64], width: int) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(numbers), bool), (np.arange(len(numbers)), numbers)), (len(numbers), width))


def quotes(sample: Sequence[str], texts: Sequence[str]) -> sparse.csr_array:
    """Tell which sentences of the sample (the rows) quote which texts (the columns).

    An entry is true for a near copy of the text or of one of its sentences, and where the two share half of the
    shorter one's phrases.
    """
    parts = [(part, owner) for owner, text in enumerate(texts) for part in dict.fromkeys([text, *sentences(text)])]
    clusters = near_copies([*sample, *(part for part, _ in parts)])
    ours, theirs = (_indicators(side, len(clusters)) for side in np.split(clusters, [len(sample)]))
    copied = ours @ (theirs.T @ _indicators(np.array([owner for _, owner in parts]), len(texts)))

    words = Sentences([*filter(is_word, tokenise(text))] for text in [*sample, *texts])
    held = phrase_matrix([phrases(ids, min(PHRASE, len(ids))) for ids in words.ids])  # a shorter text is one phrase
    return copied + copies(held[: len(sample)], held[len(sample) :], lambda one, other: np.minimum(one, other) / 2)
