"""The command `evaluate`, which scores a saved model on new labelled sentences."""

import itertools
import math
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from domainvec.core.decision import Labels, label_probabilities
from domainvec.core.label_names import class_names, label_matrix, spelling
from domainvec.errors import InputError, printable
from domainvec.paper.layout import terminal
from domainvec.paper.measures import f1, resampled_f1
from domainvec.read.labels.labelled import read_sentences
from domainvec.read.labels.task import texts_in
from domainvec.serve.classifier import Classifier, Predictions
from domainvec.serve.cutoffs import RISK, Sample, cannot_show, checked_precision, lowest_cutoff, named
from domainvec.serve.loading import load_classifier
from domainvec.settings import Source
from domainvec.study.per_class import held, per_class

WAYS_OUT = {
    "text": "Name the column with --text.",
    "label": "Name the column with --label, once for each that holds labels.",
}


def _labelled(model: Classifier, source: Source) -> tuple[Sample, list[str]]:
    """Read the sample with its labels in the order of the model's classes, and name those that the model lacks."""
    classes = model.card["classes"]
    labelled = read_sentences([source.model_copy(update={"multilabel": model.multilabel})], ways_out=WAYS_OUT)
    names = {spelling(name): name for name in classes}
    # A model may know the classes by the numbers for which this file has names.
    numbers: dict[str, str] = {}
    for number, name in enumerate(labelled.class_of_number):
        if str(number) in names and spelling(name) not in names:
            numbers.setdefault(spelling(name), names[str(number)])
    names |= numbers
    given = []
    for one in labelled.examples:
        whole = " ".join(one.labels)  # the reader may have split one name at its spaces
        labels = (whole,) if spelling(whole) in names else one.labels
        given.append([numbers.get(spelling(label), label) for label in labels])
    unknown = list(class_names(label for labels in given for label in labels if spelling(label) not in names).values())
    known, others = np.hsplit(label_matrix(given, [*classes, *unknown])[:, :-1], [len(classes)])
    if unknown and not known.any():
        raise InputError(f"{source.path} has no label that the model knows. It knows {named(classes)}.")
    return Sample([one.text for one in labelled.examples], known, others), unknown


def _is_chance(matches: int, expected: float) -> bool:
    """Say whether chance alone gives so many matches at least once in a thousand times, by Poisson's law."""
    fewer = sum(math.exp(count * math.log(expected) - expected - math.lgamma(count + 1)) for count in range(matches))
    return 1 - fewer >= 0.001


def _new(model: Classifier, sample: Sample) -> tuple[Sample, list[str]]:
    """Return the rows that the model did not learn from, and a note about the others.

    A row that matches by chance is as good as drawn at random, so to leave it out moves the score neither way.
    """
    if not model.learned:
        return sample, ["This model cannot tell which sentences it learned from. Any such here raise its score."]
    texts = sample.texts
    matches = model.learned.matches(texts)
    if not matches.any():
        return sample, []
    left_out = f"Left out {matches.sum():,} of {len(texts):,} sentences"
    expected = model.learned.chance * len(set(texts))
    if _is_chance(len(set(itertools.compress(texts, matches))), expected):
        note = f"{left_out} to be safe. They match the model's short hashes, but so many new ones do by chance."
    elif by_chance := round(model.learned.chance * np.sum(~matches)):
        note = f"{left_out}, since the model learned from them, but for about {by_chance:,} that match by chance."
    else:
        note = f"{left_out}, since the model learned from them."
    return sample.only(~matches), [note]


def _on_the_cutoff(found: Predictions, right: NDArray[np.bool_], precision: float) -> str:
    cutoff = lowest_cutoff(label_probabilities(found.probabilities, found.labels), right, precision)
    if cutoff == math.inf:
        return cannot_show(cutoff, precision)
    return (
        f"Cutoff: {cutoff:.6f}. It keeps {cutoff.share:.1%} of the sentences, and with {1 - RISK:.0%} confidence their "
        f"precision is at least {precision:g}. Give it to predict as --cutoff."
    )


def _score(truth: Labels, said: Labels, classes: list[str], positive: int | None) -> str:
    """Word the first line. In `truth` and `said`, the model's `classes` come before the file's other classes."""
    count = truth.shape[1]
    low, high = np.quantile(resampled_f1(truth, said, count, positive), [0.025, 0.975]).clip(0, 1)
    interval = f" (95% interval {low:.3f} to {high:.3f})" if high - low >= 0.001 else ""
    score = f"{f1(truth, said, count, positive):.3f} on {len(said):,} sentences{interval}"
    counted = int((truth | said).any(axis=0).sum())
    over = f"over {counted:,} {'class' if counted == 1 else 'classes'}"
    if positive is None:
        return f"Macro F1: {score}, {over}."
    line = f'F1 of "{printable(classes[positive])}": {score}.'
    if count > len(classes):  # a model that knew them all would be scored by the mean
        line += f" Macro F1: {f1(truth, said, count, None):.3f} {over}."
    return line


def evaluate(folder: Path, source: Source, precision: float | None = None) -> str:
    """Report the model's score in the study's own measure, and how it does on each class."""
    model = load_classifier(folder)
    model.recall(texts_in(folder.resolve().parent / "task.csv"))
    classes = model.card["classes"]
    sample, unknown = _labelled(model, source)
    if precision is not None:
        checked_precision(precision)
        sample.unlearned(model.learned)  # This refuses a sample that was mostly learned.
    sample, notes = _new(model, sample)
    if not sample.texts:
        return " ".join([*notes, "So there is no score. Give sentences that it never had."])
    found = model.predictions(sample.texts)
    # As rows of 0 and 1, a text of no class is a false alarm of the class that it is given.
    said = held(found.labels, len(classes)).astype(np.int64)
    right = (said == sample.labels).all(axis=1) & ~sample.unknown
    truth = np.hstack([sample.labels, sample.others])
    said = np.hstack([said, np.zeros_like(sample.others)])

    lines = [_score(truth, said, classes, model.decision.positive)]
    if not model.multilabel:
        lines.append(f"Accuracy: {right.mean():.3f}.")
    lines += notes
    if unknown:
        lines.append(f"The model does not know {printable(named(unknown))}. Each such class has an F1 of 0.")
    if absent := int(np.sum(sample.labels.sum(axis=0) == 0)):
        lines.append(f"The rows lack {absent} of the model's classes. Such a class counts only if it is predicted.")
    if precision is not None:
        lines.append(_on_the_cutoff(found, right, precision))
    return "\n".join([*lines, "", terminal(per_class(truth, said, [*classes, *unknown]))])
