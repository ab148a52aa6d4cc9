"""Which of a corpus's words three documents share. A saved table has learned nothing about the others."""

import numpy as np
import regex

from domainvec.core.batch import Batch
from domainvec.core.sharing import DOCUMENTS, LONG_DOCUMENT, shared_ids
from domainvec.read.text.corpus import Corpus, Ids

# A word is judged by the first documents that have it. They are a random sample, since a corpus is stored shuffled.
WITNESSES = 12
COMPARED = 300  # tokens from the middle of a document, away from headers and footers

# The tokeniser cuts up links and @names, which `near_copies` knows only in one piece.
_JOINTS = regex.compile(r"(?<=https?(?: [:/])*|@) | (?=[/?=&#%]\s)|(?<=\s[/?=&#%]) ")


def _middle(corpus: Corpus, ids: Ids) -> str:
    start = max(len(ids) - COMPARED, 0) // 2
    return _JOINTS.sub("", " ".join(corpus.words[at] for at in ids[start : start + COMPARED].tolist()))


def shared_counts(corpus: Corpus) -> dict[str, float]:
    """Count how often the corpus has each word, with 0 for a word that three documents do not share."""
    from domainvec.read.text.near_copies import near_copies  # slow to import, and the Snakefile imports this module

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
