"""Which sentences of a sample repeat a labelled text, in whole or in part."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer

from domainvec.core.tokeniser import is_word, tokenise
from domainvec.read.text.near_copies import near_copies
from domainvec.read.text.sentences import sentences

PHRASE = 5  # words
ROWS_AT_ONCE = 500


def _phrases(text: str) -> list[str]:
    """A shorter text is one phrase."""
    words = [*filter(is_word, tokenise(text))]
    return [" ".join(words[at : at + PHRASE]) for at in range(max(len(words) - PHRASE + 1, 1))]


def _indicators(numbers: NDArray[np.int64], width: int) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(numbers), bool), (np.arange(len(numbers)), numbers)), (len(numbers), width))


def quotes(sample: Sequence[str], texts: Sequence[str]) -> sparse.csr_array:
    """A row per sentence of the sample, and a column per text.

    An entry is true for a near copy of the text or of one of its sentences, and where the two share half of the
    shorter one's phrases.
    """
    parts = [(part, owner) for owner, text in enumerate(texts) for part in dict.fromkeys([text, *sentences(text)])]
    clusters = near_copies([*sample, *(part for part, _ in parts)])
    ours, theirs = (_indicators(side, len(clusters)) for side in np.split(clusters, [len(sample)]))
    copied = ours @ (theirs.T @ _indicators(np.array([owner for _, owner in parts]), len(texts)))

    phrases = sparse.csr_array(CountVectorizer(analyzer=_phrases, binary=True).fit_transform([*sample, *texts]))
    sizes, labelled, blocks = phrases.sum(axis=1), phrases[len(sample) :].T.tocsr(), []
    for start in range(0, len(sample), ROWS_AT_ONCE):
        shared = (phrases[start : min(start + ROWS_AT_ONCE, len(sample))] @ labelled).tocoo()
        shared.data = 2 * shared.data >= np.minimum(sizes[start + shared.row], sizes[len(sample) + shared.col])
        shared.eliminate_zeros()
        blocks.append(shared)
    return sparse.csr_array(copied + sparse.vstack(blocks))
