"""Fit the parts of a blend: its members, their mix, and how familiar a text is."""

import itertools
import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any, NamedTuple

import numpy as np
import regex
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import log_softmax

from domainvec.classify.class_names import as_examples, directions, trust
from domainvec.classify.logistic import heads
from domainvec.core.arrays import Arrays, Batch, Matrix, Numbers, grouped, to_lines, unit
from domainvec.core.decision import Decision, Labels, Mix, Probabilities, mixed, to_logits, to_probabilities
from domainvec.core.pieces import unknown_id
from domainvec.core.sharing import shared_ids, shared_words
from domainvec.core.texts import Texts
from domainvec.encode.pruning import spellings
from domainvec.encode.scripts import main_scripts, scripts
from domainvec.paper.cnn import BATCH, fit
from domainvec.paper.measures import best_threshold, f1
from domainvec.serve.blend_model import Members
from domainvec.serve.familiarity import Fall, Familiarity, lengths, readable_shares, scores
from domainvec.serve.splitter import token_ids
from domainvec.serve.static_encoder import StaticEncoder
from domainvec.serve.terms import Terms

# The blend's CNN trains for so many epochs and one more for each class, up to the most, but for at least the updates.
EPOCHS, MOST_EPOCHS, UPDATES = 12, 24, 250
UNAVERAGED = 0.45  # The CNN's weights are the mean of those after each epoch, but for this first share of the epochs.
LEAST_C, MOST_C, TFIDF_C = 2, 30, 5
USUAL_C, SHRINKAGE = 10, 0.3  # a head's logits grow about as this power of C
COMMON = 0.01  # in the mean of a text's word vectors, a word with this share of the labelled text weighs a half
LISTED = 1000  # any rarer word weighs 1

Floats = NDArray[np.float64]

# How far the logarithms of the members' weights usually lie from their defaults: all together, and each on its own.
SPREAD_TOGETHER, SPREAD_APART = 0.6, 0.6
LEAST_SHARE = 0.02  # a member with less is left out
# A member knows a class by that class's own examples, so new texts of a class with few get too low a logit.
# Each logit is raised by this, over the square root of the examples. Held-out texts fit it like a member's weight.
LIFT = 3.5
TRUSTED = 5  # with so many held-out texts of the rarer class, a threshold moves halfway to what they suggest
MOST_FAVOUR = 3  # the factor on a rare class's probability, unless held-out texts show that more does no harm

DIRECTIONS = 64  # a token's vector is stored in at most so many
# For a somewhat strange text and for a very strange one: the share that it loses, and in standard deviations of the
# labelled texts' scores, how far below their mean it loses that and over what distance.
NEAR, FAR = (0.3, 1.3, 0.3), (1.0, 3.4, 0.5)
LEAST_SPREAD, FEWEST_SCORES = 0.08, 10

_WORD = regex.compile(r"[\p{L}\p{N}\p{So}]")


def indicators(labels: Labels, classes: int) -> NDArray[Any]:
    """Give each text a row, with 1 for each class that it has."""
    return labels if labels.ndim == 2 else np.eye(classes)[labels]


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


def with_names(train: TrainingSet, names: Texts, members: Members) -> TrainingSet:
    """Add each class's name as one more example, as far as the training texts bear it out."""
    judge = "distilled" if members.pairs else "mean"
    if judge == "mean":
        members = replace(members, arrays={"mean": _word_weights(members, train)})
    name_vectors, text_vectors = (np.asarray(members.features(judge, texts)) for texts in (names, train.texts))
    trusted = trust(directions(name_vectors), text_vectors, indicators(train.labels, train.classes))
    good, labels = as_examples(trusted, members.multilabel)
    return TrainingSet(
        Texts([*train.texts.raw, *names.take(good).raw], memo=train.texts.memo),
        np.concatenate([train.labels, labels]),
        train.classes,
        np.concatenate([train.sources, np.full(len(good), train.sources.max() + 1)]),  # the names are one document
        np.concatenate([train.weights, trusted[good]]),
    )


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


class HeldOut(NamedTuple):
    """The members' logits and the true labels of texts that those members had not learned from."""

    logits: Mapping[str, Matrix]  # by member
    labels: Labels
    weights: Floats


def _factors(logits: Floats, defaults: Floats, offsets: Floats, held: HeldOut) -> Floats:
    """Find a factor for each matrix of `logits` that makes the labels likeliest, drawn toward the defaults."""
    start = np.log(defaults)
    multilabel = held.labels.ndim == 2
    truth = indicators(held.labels, len(offsets))
    precision = np.linalg.inv(SPREAD_TOGETHER**2 + SPREAD_APART**2 * np.eye(len(start)))

    def loss(logs: Floats) -> tuple[float, Floats]:
        total = np.tensordot(np.exp(logs), logits, 1) + offsets
        pull = precision @ (logs - start)
        each = np.logaddexp(0, total) - truth * total if multilabel else -truth * log_softmax(total, axis=1)
        errors = (to_probabilities(total, multilabel) - truth) * held.weights[:, None]
        value = held.weights @ each.sum(axis=1) + pull @ (logs - start) / 2
        return value, np.exp(logs) * np.tensordot(logits, errors) + pull

    return np.exp(minimize(loss, start, jac=True, method="L-BFGS-B", bounds=[(-12, 5)] * len(start)).x)


def _threshold(has: NDArray[np.bool_], probability: Probabilities, share: float) -> float:
    """At the class's share, a threshold takes both classes to be of one size. Held-out texts move it from there.

    With true probabilities, F1 is highest at the threshold of half that F1 (Lipton et al. 2014). It is kept low enough
    to find the class as often as it occurs, and between its share and a half.
    """
    rarer = min(has.sum(), (~has).sum())
    if not rarer:
        return float(share)
    best = f1(has.astype(np.int64), (probability >= best_threshold(has, probability)).astype(np.int64), 2, 1)
    as_often = np.quantile(probability, 1 - has.mean())
    tuned = np.clip(min(best / 2, as_often), min(share, 0.5), 0.5)
    return float(share + (tuned - share) * rarer / (rarer + TRUSTED))


def _weights(labels: Labels, probabilities: Probabilities, sizes: Floats) -> Floats:
    """Give a factor on each class's probability, which favours the rare classes for the sake of macro F1.

    A label that is seldom right lowers the F1 of two classes, so the usual factor is small. But one example makes even
    a distinct class unlikely. So a factor may rise to the class's rarity, until it would win another class's text.
    """
    rarity = sizes.max() / sizes
    usual = np.minimum(np.sqrt(rarity), MOST_FAVOUR)
    to_win = (probabilities * usual).max(axis=1, keepdims=True) / np.maximum(probabilities, 1e-12)
    is_other = labels[:, None] != np.arange(len(sizes))
    harmless = to_win.min(axis=0, where=is_other, initial=np.inf)
    return np.clip(harmless, usual, rarity)


def _decision(labels: Labels, probabilities: Probabilities, sizes: Floats, positive: int | None) -> Decision:
    if labels.ndim == 2:
        return Decision(thresholds=[*map(_threshold, labels.T == 1, probabilities.T, sizes)])
    if positive is not None:
        return Decision(positive, _threshold(labels == positive, probabilities[:, positive], sizes[positive]))
    return Decision(weights=_weights(labels, probabilities, sizes).tolist())


def calibrate(held: HeldOut, defaults: Mapping[str, float], sizes: Floats, count: int, positive: int | None) -> Mix:
    """`sizes` has each class's share of the `count` labelled texts. Without held-out texts, the `defaults` stay."""
    multilabel = held.labels.ndim == 2
    offsets = to_logits(sizes, multilabel)
    scarcity = np.maximum(sizes * count, 1) ** -0.5
    if multilabel:
        scarcity -= np.maximum((1 - sizes) * count, 1) ** -0.5
    logits: list[NDArray[Any]] = [held.logits[name] for name in defaults]
    logits.append(np.tile(scarcity, (len(held.labels), 1)))
    *factors, lift = _factors(np.stack(logits), np.array([*defaults.values(), LIFT]), offsets, held).tolist()
    weights = {
        name: factor for name, factor in zip(defaults, factors, strict=True) if factor >= LEAST_SHARE * sum(factors)
    }
    scale = sum(weights.values())
    mix: Mix = {
        "shares": {name: weight / scale for name, weight in weights.items()},
        "calibration": {"scale": scale, "offsets": (offsets + lift * scarcity).tolist()},
        "decision": {},
    }
    mix["decision"] = asdict(_decision(held.labels, mixed(mix, held.logits, multilabel), sizes, positive))
    return mix


def _traits(encoder: StaticEncoder, table: Matrix, is_known: Numbers, used: set[str]) -> Matrix:
    """`used` are the scripts that the model has met."""
    whole = np.linalg.norm(encoder.table, axis=1)
    readable, foreign = np.zeros((2, len(table)))
    for at, text in spellings(encoder.tokeniser).items():
        if _WORD.search(text):
            (readable if scripts(text) <= used else foreign)[at] = 1
    if (unknown := unknown_id(encoder.tokeniser)) is not None:
        readable[unknown], foreign[unknown] = 0, 1
    rest = np.maximum(whole**2 - np.square(table).sum(axis=1), 0)
    return np.column_stack([rest, whole, whole * ~is_known, readable, foreign]).astype(np.float32)


def fit_familiarity(encoder: StaticEncoder, counts: Mapping[str, float], train: TrainingSet) -> Familiarity | None:
    """Give None if the encoder cannot read most of the labelled texts.

    `counts` has the words that the domain text shares. A centroid is made only of tokens that three documents share.
    """
    texts, labels, sources = train.texts.raw, train.labels, train.sources
    batch = Batch.of(token_ids(encoder.tokeniser, texts))
    words = Batch.of(token_ids(encoder.tokeniser, [word for word, count in counts.items() if count]))
    is_known = np.isin(np.arange(len(encoder.table)), [*words.ids, *shared_ids(batch.ids, sources[batch.owners])])
    has = np.column_stack([labels, ~labels.any(axis=1)]) if labels.ndim == 2 else labels[:, None] == np.unique(labels)
    has = has[:, has.any(axis=0)].astype(np.float32)

    known = unit(batch.sums(encoder.table * is_known[:, None]))
    sums = has.T @ known
    axes = np.linalg.svd(unit(sums), full_matrices=False)[2][:DIRECTIONS].T
    table = (encoder.table @ axes).astype(np.float16).astype(np.float32)  # it is stored in half precision
    used = main_scripts(counts) | main_scripts(Counter(itertools.chain(*train.texts.tokens)))
    traits = _traits(encoder, table, is_known, used)
    text_traits = batch.sums(traits)
    if not (readable := float(np.median(readable_shares(text_traits)))):
        return None

    # Each text is scored as a new one would be, by centroids that it is left out of.
    whole = batch.sums(encoder.table)
    own = np.einsum("ij,ij->i", known, known)[:, None]
    products = whole @ sums.T - has * np.einsum("ij,ij->i", whole, known)[:, None]
    squares = np.square(sums).sum(axis=1) - has * (2 * known @ sums.T - own)
    cosines = (products / np.sqrt(np.maximum(squares, 1e-3))).max(axis=1) / lengths(whole @ axes, text_traits)
    found = scores(cosines, text_traits)[(has @ (has.sum(axis=0) > 1)) > 0]
    near = far = Fall(0, 0, 1)
    if len(found) >= FEWEST_SCORES:
        mean, spread = float(found.mean()), max(float(found.std()), LEAST_SPREAD)
        near, far = (Fall(depth, mean - below * spread, 1 / (width * spread)) for depth, below, width in (NEAR, FAR))
    sizes = train.shares.astype(np.float32)
    return Familiarity(encoder.tokeniser, table, traits, unit(sums) @ axes, sizes, near, far, readable / 2)
