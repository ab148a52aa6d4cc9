"""All that a caller can do with a classifier, of whichever kind."""

import itertools
import logging
import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import regex
from numpy.typing import NDArray

from domainvec.core.arrays import Matrix
from domainvec.core.decision import Decision, Labels, Probabilities, label_probabilities, to_logits, to_probabilities
from domainvec.core.texts import Learned, batches, checked, fingerprints
from domainvec.core.tokeniser import SCRIPTS, UNSPACED
from domainvec.errors import InputError
from domainvec.serve.cutoffs import Cutoff, Sample, cannot_show, checked_precision, lowest_cutoff

log = logging.getLogger(__name__)

MOST_WORDS = 120  # a longer text is narrowed down to its most telling parts
PARTS, KEPT_PARTS = 32, 3
LONGEST_GAP = 50  # characters that stay between two words of a narrowed text

_LETTERS = rf"[^\W{SCRIPTS}]{{1,100}}"
WORD = regex.compile(rf"{_LETTERS}(?:['’.\-]{_LETTERS}){{0,9}}|{UNSPACED}|\p{{So}}")

Score = Callable[[list[str]], Matrix]

CARD, VECTORS, TRANSFORMER = "model.json", "vectors.bin", "encoder"
PART = 100_000  # characters that a model reads as one text. A student needs up to 2 kB of memory for each.


def _narrowed(text: str, score: Score) -> str:
    """Each round scores a few parts alone, so the time grows with the text only as that of `predict` does."""
    while len(words := [*WORD.finditer(text)]) > MOST_WORDS:
        count = min(PARTS, KEPT_PARTS * len(words) // MOST_WORDS + 1)
        starts = [words[len(words) * part // count].start() for part in range(count)]
        parts = [text[start:stop] for start, stop in itertools.pairwise([*starts, len(text)])]
        text = " ".join(parts[at] for at in sorted(np.argsort(-score(parts), kind="stable")[:KEPT_PARTS]))
    return regex.sub(rf"([^\w\p{{So}}]{{{LONGEST_GAP}}})[^\w\p{{So}}]+", r"\1 ", text)


def word_weights(text: str, score: Score) -> list[tuple[str, float]]:
    """A word is left out wherever it stands, in any case, and is given as it is first written."""
    text = _narrowed(text, score)
    words: dict[str, str] = {}
    for word in WORD.findall(text):
        words.setdefault(word.casefold(), word)

    def without(word: str) -> str:
        return WORD.sub(lambda found: "" if found[0].casefold() == word else found[0], text)

    whole, *rest = score([text, *map(without, words)]).tolist()
    weights = [(word, whole - left) for word, left in zip(words.values(), rest, strict=True)]
    return sorted(weights, key=lambda pair: -pair[1])


class Predictions(NamedTuple):
    """What a model says of several texts. The classes are in the order of `classes_`."""

    logits: Matrix  # before they are flattened
    familiarity: Matrix  # from 1 down to 0; 1 where the model does not tell it
    probabilities: Probabilities
    labels: Labels  # the number of a class, or with several labels to a text a row of 0 and 1
    blank: NDArray[np.bool_]


def _joined(found: Iterable[Predictions]) -> Predictions:
    return Predictions._make(map(np.concatenate, zip(*found, strict=True)))


def class_values(card: Mapping[str, Any]) -> NDArray[Any]:
    return np.array(card["values"]) if "values" in card else np.array(card["classes"], object)


class Classifier(ABC):
    """A trained classifier, with `predict`, `predict_proba` and `classes_` as in scikit-learn. It owns its data."""

    _longest: float = PART

    def __init__(self, card: Mapping[str, Any], learned: Learned | None) -> None:
        """The card's classes are sorted, as scikit-learn takes them to be."""
        self.card = card
        self.decision = Decision(**card["decision"])
        self.multilabel = self.decision.thresholds is not None
        self.classes_ = class_values(card)
        self.learned = self._saved = learned  # an older model has none

    def __getstate__(self) -> dict[str, Any]:
        """A pickle tells no more of the labelled texts than a folder does."""
        return {**vars(self), "learned": self._saved}

    @abstractmethod
    def _predict(self, batch: list[str]) -> Predictions: ...

    def _in_parts(self, text: str) -> Predictions:
        """Predict one long text by the mean probabilities of its equal parts."""
        size = math.ceil(len(text) / math.ceil(len(text) / PART))
        parts = _joined(self._predict([text[start : start + size]]) for start in range(0, len(text), size))
        blank = np.array([parts.blank.all()])
        counted = ~parts.blank | blank

        def mean(rows: Matrix) -> Matrix:
            return rows[counted].mean(axis=0, keepdims=True)

        own = mean(to_probabilities(parts.logits, self.multilabel))
        logits, labels = to_logits(own, self.multilabel), self.decision.labels(own)
        return Predictions(logits, mean(parts.familiarity), mean(parts.probabilities), labels, blank)

    def _of_any_length(self, batch: list[str]) -> Predictions:
        if max(map(len, batch)) <= self._longest:
            return self._predict(batch)
        found: list[Predictions] = []
        for is_long, group in itertools.groupby(batch, lambda text: len(text) > self._longest):
            texts = [*group]
            found += map(self._in_parts, texts) if is_long else [self._predict(texts)]
        return _joined(found)

    def predictions(self, texts: Iterable[str]) -> Predictions:
        """Give all that the model says of texts.

        Args:
            texts: The texts.

        Returns:
            Their logits, familiarity, probabilities and labels, with the classes in the order of `classes_`.
        """
        if found := [*map(self._of_any_length, batches(texts))]:
            return _joined(found)
        return Predictions._make(part[:0] for part in self._predict([""]))

    def stream(self, texts: Iterable[str]) -> Iterator[tuple[str, Any, float, Probabilities]]:
        """Label texts lazily.

        Args:
            texts: Any iterable, such as an open file.

        Returns:
            Each text with its label, the probability of that label, and the probability of each of `classes_`.
            With several labels to a sentence, the label is a list, and its probability that of the least sure in it.
            A blank text has the label None, or an empty list, and NaN as its probability.
        """
        values = self.classes_.tolist()
        for batch in batches(texts):
            found = self._of_any_length(batch)
            rows = found.probabilities
            sure = label_probabilities(rows, found.labels).tolist()
            for text, blank, label, probability, row in zip(batch, found.blank, found.labels, sure, rows, strict=True):
                if blank:
                    yield text, [] if self.multilabel else None, math.nan, row
                elif self.multilabel:
                    yield text, list(itertools.compress(values, label)), probability, row
                else:
                    yield text, values[label], probability, row

    def predict_proba(self, texts: Iterable[str]) -> Probabilities:
        """Give the probability of each class. They flatten for a text that is unlike what the model learned from.

        Args:
            texts: The texts.

        Returns:
            A row for each text, and a column for each of `classes_`.
        """
        return self.predictions(texts).probabilities

    def predict(self, texts: Iterable[str]) -> NDArray[Any]:
        """Label texts. Rare classes are favoured, so a label need not be the likeliest one.

        Args:
            texts: The texts.

        Returns:
            A label for each text, and None for a blank one. If multilabel, a row of 0 and 1 for `classes_` instead.
        """
        *_, labels, blank = self.predictions(texts)
        if self.multilabel:
            return labels * ~blank[:, None]
        return np.where(blank, np.array(None), self.classes_[labels]) if blank.any() else self.classes_[labels]

    def cutoff(self, texts: Iterable[str], labels: Iterable[Any], precision: float = 0.95) -> Cutoff:
        """Find the lowest probability from which that share of the predictions is right, with 90% confidence.

        Args:
            texts: A random sample of the texts that the model will meet. It must not have learned from them.
            labels: Their true labels. One that the model does not know counts as "none of these".
            precision: The share to promise, between 0 and 1.

        Returns:
            A float, to compare with the probability of the predicted label. Its `share` is that of the texts that it
            keeps. If the sample cannot show the precision, it is infinity, and `more_labels` says about how many would.
        """
        precision = checked_precision(precision)
        sample = Sample.of(texts, labels, self.classes_.tolist(), self.multilabel).unlearned(self.learned)
        found = self.predictions(sample.texts)
        said = found.labels if self.multilabel else np.eye(len(self.classes_), dtype=np.int64)[found.labels]
        right = (said == sample.labels).all(axis=1) & ~sample.unknown
        cutoff = lowest_cutoff(label_probabilities(found.probabilities, found.labels), right, precision)
        if cutoff == math.inf:
            log.warning(cannot_show(cutoff, precision))
        return cutoff

    def explain(self, text: str, label: Any = None) -> list[tuple[str, float]]:
        """Say which words speak for a text's label, by leaving each out in turn.

        Args:
            text: One text. Of a long one, only the words of its most telling parts are weighed.
            label: One of `classes_`. By default the predicted label, or with several to a text all of those.

        Returns:
            Each word with its weight, the strongest first. A weight is how far the label's log-odds fall without it.
        """
        if not (isinstance(text, str) or text is None):
            raise InputError(f"explain takes one text, but got {text!r:.40}. Call it for each.")
        [text] = checked([text])
        found, values = self.predictions([text]), self.classes_.tolist()
        if label is not None and label not in values:
            raise InputError(f"The model does not know the label {label!r:.40}. Give one of its classes_.")
        if label is not None:
            chosen = [values.index(label)]
        else:
            chosen = np.flatnonzero(found.labels[0]).tolist() if self.multilabel else [found.labels[0]]

        def log_odds(texts: list[str]) -> Matrix:
            logits = self.predictions(texts).logits
            if self.multilabel:
                return logits[:, chosen].sum(axis=1) if chosen else -logits.max(axis=1)
            return logits[:, chosen[0]] - np.logaddexp.reduce(np.delete(logits, chosen, axis=1), axis=1)

        return word_weights(text, log_odds)

    def recall(self, texts: Sequence[str]) -> None:
        """Know the learned texts without chance matches, for as long as this object lives.

        Args:
            texts: All that the model learned from. Any other list changes nothing.
        """
        if self._saved and np.array_equal(Learned.of(texts).fingerprints, self._saved.fingerprints):
            self.learned = Learned(np.unique(fingerprints(texts)))

    def has_learned(self, texts: Sequence[str]) -> NDArray[np.bool_] | None:
        """Tell which texts the model may have learned from, case and punctuation aside.

        Args:
            texts: The texts.

        Returns:
            True for each learned text, and by chance for under 1% of the others. Formats 1 and 2 give None.
        """
        return self.learned.matches(texts) if self.learned else None
