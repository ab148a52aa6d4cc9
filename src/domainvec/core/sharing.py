"""The rule that keeps a text secret: a saved row depends on the text only if three documents share its token."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from domainvec.core.arrays import Numbers

DOCUMENTS = 3
LONG_DOCUMENT = 4000  # tokens; a longer document counts once for every so many


def shared_ids(ids: Numbers, sources: Numbers) -> Numbers:
    """Give the ids that three sources have, in order. `sources` has a number for each id, which near copies share."""
    order = np.lexsort((sources, ids))
    ids = ids[order]
    is_new = (np.diff(ids, prepend=-1) != 0) | (np.diff(sources[order], prepend=-1) != 0)
    distinct, counts = np.unique(ids[is_new], return_counts=True)
    return distinct[counts >= DOCUMENTS]


def shared_words(texts: Iterable[Iterable[str]], sources: Iterable[int]) -> set[str]:
    """Give the words that three sources have. `sources` has a number for each text."""
    holders = defaultdict[str, set[int]](set)
    for words, source in zip(texts, sources, strict=True):
        for word in words:
            holders[word].add(source)
    return {word for word, found in holders.items() if len(found) >= DOCUMENTS}
