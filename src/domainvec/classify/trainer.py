"""Fit the members of the blend to labelled texts."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from domainvec.classify.logistic import heads
from domainvec.core.arrays import Arrays, grouped, to_lines
from domainvec.core.batch import Numbers
from domainvec.core.decision import Labels, to_logits
from domainvec.core.sharing import shared_words
from domainvec.core.texts import Texts
from domainvec.paper.cnn_training import BATCH, fit
from domainvec.serve.members import Members
from domainvec.serve.terms import Terms

# The blend's CNN trains for so many epochs and one more for each class, up to the most, but for at least the updates.
EPOCHS, MOST_EPOCHS, UPDATES = 12, 24, 250
UNAVERAGED = 0.45  # The CNN's weights are the mean of those after each epoch, but for this first share of the epochs.
LEAST_C, MOST_C, TFIDF_C = 2, 30, 5
USUAL_C, SHRINKAGE = 10, 0.3  # a head's logits grow about as this power of C
COMMON = 0.01  # in the mean of a text's word vectors, a word with this share of the labelled text weighs a half
LISTED = 1000  # any rarer word weighs 1


def class_shares(labels: Labels, classes: int, weights: NDArray[np.float64]) -> NDArray[np.float64]:
    """Give each class's share of the texts, with half a text added to each so that none is 0."""
    if labels.ndim == 2:
        return (weights @ labels + 0.5) / (weights.sum() + 1)
    return (np.bincount(labels, weights, classes) + 0.5) / (weights.sum() + classes / 2)


class TrainingSet(NamedTuple):
    texts: Texts
    labels: Labels
    classes: int
    sources: Numbers  # a number for each text's document. A word that a member stores must stand in three.
    weights: NDArray[np.float64]

    @property
    def shares(self) -> NDArray[np.float64]:
        return class_shares(self.labels, self.classes, self.weights)


def _cnn(members: Members, train: TrainingSet, seed: Sequence[int], epochs: int | None) -> Arrays:
    count, sentences = len(train.labels), train.texts.sentences
    # An epoch shows each text about as often as its weight says: with equal weights, once.
    steps = (np.arange(count) + np.random.default_rng(seed).uniform(0.01, 0.99)) * train.weights.mean()
    shown = np.searchsorted(np.cumsum(train.weights), steps)
    usual = max(min(EPOCHS + train.classes, MOST_EPOCHS), math.ceil(UPDATES / math.ceil(count / BATCH)))
    epochs = epochs or usual
    mean: dict[str, NDArray[Any]] = {}

    def average(epoch: int, weights: Arrays) -> None:
        if (number := epoch - int(UNAVERAGED * epochs)) > 0:
            for name, new in weights.items():
                mean[name] = mean[name] + (new - mean[name]) / number if name in mean else new

    table = members.words.table(sentences.words)
    fit(table, sentences, shown, train.labels[shown], train.classes, epochs, seed, average)
    mean["output.bias"] = mean["output.bias"] - to_logits(train.shares, members.multilabel).astype(np.float32)
    return grouped({"0": mean})


def _word_weights(members: Members, train: TrainingSet) -> Arrays:
    counts = Counter(word for tokens in train.texts.tokens for word in tokens)
    shared = shared_words(train.texts.tokens, train.sources)
    words = [word for word, _ in counts.most_common(LISTED) if word in shared]
    shares = np.array([counts[word] for word in words], np.float32) / max(counts.total(), 1)
    listed: Arrays = {"words": to_lines(words), "weights": COMMON / (COMMON + shares)}
    means = replace(members, arrays={"mean": listed}).word_means(train.texts)
    return {**listed, "centre": means.mean(axis=0)}


def _linear(name: str, members: Members, train: TrainingSet) -> Arrays:
    # More classes need a weaker penalty. The factor undoes what that does to the size of the logits.
    c = LEAST_C if members.multilabel else min(max(train.classes, LEAST_C), MOST_C)
    factor = (USUAL_C / c) ** SHRINKAGE
    arrays: Arrays = {}
    if name == "tfidf":
        arrays = Terms.fit(train.texts, train.classes, train.sources).arrays()
        c, factor = TFIDF_C, 1
    elif name == "mean":
        arrays = _word_weights(members, train)
    features = replace(members, arrays={name: arrays}).features(name, train.texts)
    [head] = heads(features, train.labels, train.classes, [c], train.weights)
    return {**arrays, "coefficients": factor * head.coefficients, "intercepts": factor * head.intercepts}


def fit_members(
    members: Members, names: Iterable[str], train: TrainingSet, seed: Sequence[int], epochs: int | None
) -> Members:
    """Give `members` the arrays of the named ones. `seed` and `epochs` are the CNN's."""
    arrays = {
        name: _cnn(members, train, seed, epochs) if name == "cnn" else _linear(name, members, train) for name in names
    }
    return replace(members, arrays=arrays)
