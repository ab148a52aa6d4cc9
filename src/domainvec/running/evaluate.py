"""The command `evaluate`."""

import itertools
import math
from pathlib import Path

import numpy as np

from domainvec.classifiers.measures import f1, resampled_f1
from domainvec.data.labels.classes import spelling
from domainvec.data.labels.labelled import Notes, read_sentences
from domainvec.data.labels.task import texts_in
from domainvec.errors import InputError, printable
from domainvec.model.classifier import Model
from domainvec.model.decision import Labels
from domainvec.report.classes import per_class
from domainvec.report.layout import terminal
from domainvec.study import Source

NAMED = 20  # classes, in a message
WAYS_OUT = {
    "text": "Name the column with --text.",
    "label": "Name the column with --label, once for each that holds labels.",
}


def _labelled(model: Model, source: Source) -> tuple[list[str], Labels]:
    """The texts, and a row of 0 and 1 for each in the order of the model's classes."""
    classes = model.card["classes"]
    numbers = {spelling(name): number for number, name in enumerate(classes)}
    notes = Notes()
    source = source.model_copy(update={"multilabel": model.multilabel})
    sentences = read_sentences([source], notes=notes, ways_out=WAYS_OUT)
    # A model may know the classes by the numbers for which this file has names.
    for number, name in enumerate(notes.classes):
        if str(number) in numbers:
            numbers.setdefault(spelling(name), numbers[str(number)])
    held = np.zeros((len(sentences), len(classes)), np.int64)
    for row, sentence in zip(held, sentences, strict=True):
        whole = " ".join(sentence.labels)  # the reader may have split one name at its spaces
        for label in [whole] if spelling(whole) in numbers else sentence.labels:
            if spelling(label) not in numbers:
                known = ", ".join(classes[:NAMED]) + (", …" if len(classes) > NAMED else "")
                raise InputError(f'{sentence.place} has the label "{label}", but the model knows {known}. Correct it.')
            row[numbers[spelling(label)]] = 1
    return [sentence.text for sentence in sentences], held


def _is_chance(matches: int, expected: float) -> bool:
    """Whether chance alone gives so many at least once in a thousand times, by Poisson's law."""
    fewer = sum(math.exp(count * math.log(expected) - expected - math.lgamma(count + 1)) for count in range(matches))
    return 1 - fewer >= 0.001


def _new(model: Model, texts: list[str], held: Labels) -> tuple[list[str], Labels, list[str]]:
    """The rows that the model did not learn from, and what to say about the others.

    A row that matches by chance is as good as drawn at random, so to leave it out moves the score neither way.
    """
    if not model.learned:
        return texts, held, ["This model cannot tell which sentences it learned from. Any such here raise its score."]
    matches = model.learned.matches(texts)
    if not matches.any():
        return texts, held, []
    left_out = f"Left out {matches.sum():,} of {len(texts):,} sentences"
    expected = model.learned.chance * len(set(texts))
    if _is_chance(len(set(itertools.compress(texts, matches))), expected):
        note = f"{left_out} to be safe. They match the model's short hashes, but so many new ones do by chance."
    elif by_chance := round(model.learned.chance * np.sum(~matches)):
        note = f"{left_out}, since the model learned from them, but for about {by_chance:,} that match by chance."
    else:
        note = f"{left_out}, since the model learned from them."
    return list(itertools.compress(texts, ~matches)), held[~matches], [note]


def evaluate(folder: Path, source: Source) -> str:
    """The model's score on new labelled sentences, in the study's own measure, and how it does on each class."""
    model = Model.load(folder)
    model.recall(texts_in(folder.resolve().parent / "task.csv"))
    classes = model.card["classes"]
    positive = model.decision.positive
    texts, held, notes = _new(model, *_labelled(model, source))
    if not texts:
        return " ".join([*notes, "So there is no score. Give sentences that it never had."])
    truth = held if model.multilabel else held.argmax(axis=1)
    predicted = model.decision.labels(model.probabilities(texts))

    low, high = np.quantile(resampled_f1(truth, predicted, len(classes), positive), [0.025, 0.975]).clip(0, 1)
    measure = "Macro F1" if positive is None else f'F1 of "{printable(classes[positive])}"'
    interval = f" (95% interval {low:.3f} to {high:.3f})" if high - low >= 0.001 else ""
    lines = [f"{measure}: {f1(truth, predicted, len(classes), positive):.3f} on {len(truth):,} sentences{interval}."]
    if not model.multilabel:
        lines.append(f"Accuracy: {np.mean(truth == predicted):.3f}.")
    lines += notes
    if absent := int(np.sum(held.sum(axis=0) == 0)):
        lines.append(f"The rows lack {absent} of the model's classes. Such a class counts only if it is predicted.")
    return "\n".join([*lines, "", terminal(per_class(truth, predicted, classes))])
