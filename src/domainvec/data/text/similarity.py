"""The paper's filter: how close is each document to the task's training sentences?"""

import logging
from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from domainvec.data.text.corpus import Corpus
from domainvec.model.tokeniser import tokenise

log = logging.getLogger(__name__)

PERCENTILES = (0, 5, 10, 25, 50, 75, 90, 95, 100)


def similarities(corpus: Corpus, among: NDArray[np.intp], sentences: Sequence[str]) -> NDArray[np.float64]:
    """The TF-IDF cosine between each document in `among` and all the sentences taken as one document."""
    frequency = np.zeros(len(corpus.words))
    for document in among:
        frequency[np.unique(corpus.word_ids(document))] += 1
    rarity = np.log((1 + len(among)) / (1 + frequency)) + 1

    seen = Counter(token for sentence in sentences for token in tokenise(sentence))
    task = np.array([seen[word] for word in corpus.words]) * corpus.is_word * rarity
    task /= np.linalg.norm(task) or 1

    scores = np.empty(len(among))
    for position, document in enumerate(among):
        ids, counts = np.unique(corpus.word_ids(document), return_counts=True)
        weights = counts * rarity[ids]
        scores[position] = weights @ task[ids] / np.linalg.norm(weights)
    spread = zip(PERCENTILES, np.percentile(scores, PERCENTILES), strict=True)
    log.info("Similarity to the task, by percentile: " + ", ".join(f"{p}%: {value:.3f}" for p, value in spread))
    return scores
