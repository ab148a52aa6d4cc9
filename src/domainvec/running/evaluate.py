"""The command `evaluate`, which scores a saved model on new labelled sentences."""

import itertools
import math
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from domainvec.core.decision import Labels, label_probabilities
from domainvec.core.label_names import class_names, label_matrix, spelling
from domainvec.errors import InputError, printable
from domainvec.paper.layout import terminal
from domainvec.paper.measures import f1
from domainvec.read.labels.annotations import Labelled
from domainvec.read.labels.labelled import read_sentences
from domainvec.read.labels.task import texts_in
from domainvec.running.comparing import Score, by_class, counted, difference, on_shared_classes, scores
from domainvec.serve.classifier import Classifier, Predictions
from domainvec.serve.cutoffs import RISK, Sample, cannot_show, checked_precision, lowest_cutoff, named
from domainvec.serve.loading import load_classifier
from domainvec.settings import Source
from domainvec.study.per_class import held

ALONE = "the model"  # the output calls a model so, but each of two by its folder
WAYS_OUT = {
    "text": "Name the column with --text.",
    "label": "Name the column with --label, once for each that holds labels.",
}


class Entrant(NamedTuple):
    """A model, with its classes placed among those of a sample."""

    name: str  # what the output calls it
    model: Classifier
    places: NDArray[np.bool_]  # a row for each of its classes, and a column for each of the sample's

    @property
    def knows(self) -> NDArray[np.bool_]:
        return np.asarray(self.places.any(axis=0))

    @property
    def positive(self) -> int | None:
        positive = self.model.decision.positive
        return None if positive is None else int(self.places[positive].argmax())

    def said(self, found: Predictions) -> Labels:
        """As rows of 0 and 1, a text of no class is a false alarm of the class that it is given."""
        return (held(found.labels, len(self.places)) @ self.places).astype(np.int64)


def _load(folder: Path) -> Classifier:
    model = load_classifier(folder)
    model.recall(texts_in(folder.resolve().parent / "task.csv"))
    return model


def _named_as_in(labelled: Labelled, classes: Sequence[str]) -> list[str]:
    """A model may know its classes by the numbers for which the file has names."""
    known = set(map(spelling, classes))
    names = {str(at): name for at, name in enumerate(labelled.class_of_number) if spelling(name) not in known}
    return [names.get(spelling(name), name) for name in classes]


def _lacking(labels: Iterable[str], classes: Sequence[str]) -> list[str]:
    known = set(map(spelling, classes))
    return list(class_names(label for label in labels if spelling(label) not in known).values())


def _read(source: Source, models: Sequence[tuple[str, Classifier]]) -> tuple[Sample, list[str], list[Entrant]]:
    """Read the sample, and name its classes: the first model's, then those of any other, then the file's own."""
    multilabel = any(model.multilabel for _, model in models)
    labelled = read_sentences([source.model_copy(update={"multilabel": multilabel})], ways_out=WAYS_OUT)
    own = [_named_as_in(labelled, model.card["classes"]) for _, model in models]
    classes = own[0] + _lacking(own[-1], own[0])
    known = set(map(spelling, classes))
    given = []
    for one in labelled.examples:
        whole = " ".join(one.labels)  # the reader may have split one name at its spaces
        given.append((whole,) if spelling(whole) in known else one.labels)
    classes += _lacking(itertools.chain(*given), classes)
    truth = label_matrix(given, classes)[:, :-1]
    entrants = []
    for (name, model), names in zip(models, own, strict=True):
        entrants.append(Entrant(name, model, label_matrix([[one] for one in names], classes)[:, :-1] == 1))
        if truth.any() and not truth[:, entrants[-1].knows].any():
            raise InputError(f"{source.path} has no label that {name} knows. It knows {named(model.card['classes'])}.")
    return Sample([one.text for one in labelled.examples], *np.hsplit(truth, [len(own[0])])), classes, entrants


def _is_chance(matches: int, expected: float) -> bool:
    """Say whether chance alone gives so many matches at least once in a thousand times, by Poisson's law."""
    fewer = sum(math.exp(count * math.log(expected) - expected - math.lgamma(count + 1)) for count in range(matches))
    return 1 - fewer >= 0.001


def _opening(name: str) -> str:
    return name.capitalize() if name == ALONE else name


def _new(entrant: Entrant, sample: Sample) -> tuple[Sample, list[str]]:
    """Return the rows that the model did not learn from, and a note about the others.

    A row that matches by chance is as good as drawn at random, so to leave it out moves the score neither way.
    """
    name, model, _ = entrant
    if not model.learned:
        note = f"{_opening(name)} cannot tell which sentences it learned from. Any such here raise its score."
        return sample, [note]
    texts = sample.texts
    matches = model.learned.matches(texts)
    if not matches.any():
        return sample, []
    left_out = f"Left out {matches.sum():,} of {len(texts):,} sentences"
    expected = model.learned.chance * len(set(texts))
    if _is_chance(len(set(itertools.compress(texts, matches))), expected):
        note = f"{left_out}, in case {name} trained on them. The check is rough, so they may well be new."
    elif by_chance := round(model.learned.chance * np.sum(~matches)):
        note = f"{left_out}, since {name} learned from them, but for about {by_chance:,} that match by chance."
    else:
        note = f"{left_out}, since {name} learned from them."
    return sample.only(~matches), [note]


def _on_the_cutoff(found: Predictions, right: NDArray[np.bool_], precision: float) -> str:
    cutoff = lowest_cutoff(label_probabilities(found.probabilities, found.labels), right, precision)
    if cutoff == math.inf:
        return cannot_show(cutoff, precision)
    return (
        f"Cutoff: {cutoff:.6f}. It keeps {cutoff.share:.1%} of the sentences, and with {1 - RISK:.0%} confidence their "
        f"precision is at least {precision:g}. Give it to predict as --cutoff."
    )


def _over(count: int) -> str:
    return f"over {count:,} {'class' if count == 1 else 'classes'}"


def _first_line(score: Score, truth: Labels, said: Sequence[Labels], positive: str | None) -> str:
    low, high = np.quantile(score.resampled, [0.025, 0.975]).clip(0, 1)
    interval = f" (95% interval {low:.3f} to {high:.3f})" if high - low >= 0.001 else ""
    figures = f"{score.value:.3f} on {len(truth):,} sentences{interval}"
    if positive is None:
        return f"Macro F1: {figures}, {_over(counted(truth, said))}."
    line = f'F1 of "{positive}": {figures}.'
    if (count := truth.shape[1]) > 2:  # a model that knew them all would be scored by the mean
        line += f" Macro F1: {f1(truth, said[0], count, None):.3f} {_over(counted(truth, said[:1]))}."
    return line


def _scored(truth: Labels, said: Sequence[Labels], classes: Sequence[str], entrants: Sequence[Entrant]) -> list[str]:
    """Word the first model's score, and how it compares with any other's."""
    new, old = entrants[0], entrants[-1]
    positive = new.positive if new.positive == old.positive else None
    found = scores(truth, said, positive)
    lines = [_first_line(found[0], truth, said, None if positive is None else classes[positive])]
    if new is old:
        return lines
    lines.append(f"That is for {new.name}. Scored alike, {old.name} has {found[1].value:.3f}.")
    if np.array_equal(said[0], said[1]):
        return [*lines, "The two give every sentence the same label."]
    lines.append(difference(found[0], found[1], len(truth), new.name))
    if positive is None and truth[:, new.knows != old.knows].any():
        lines += on_shared_classes(truth, said, new.knows & old.knows, new.name)
    return lines


def evaluate(folder: Path, source: Source, precision: float | None = None, against: Path | None = None) -> str:
    """Report the model's score in the study's own measure, and how it does on each class.

    The model in the folder `against` is scored on the same rows and classes, and the two are compared.
    """
    model = _load(folder)
    models = [(str(folder), model), (str(against), _load(against))] if against else [(ALONE, model)]
    sample, classes, entrants = _read(source, models)
    if precision is not None:
        checked_precision(precision)
        sample.unlearned(model.learned)  # This refuses a sample that was mostly learned.
    notes = []
    for entrant in entrants:
        sample, note = _new(entrant, sample)
        notes += note
        if not sample.texts:
            return printable(" ".join([*notes, "So there is no score. Give sentences that it never had."]))
    truth = np.hstack([sample.labels, sample.others])
    found = [entrant.model.predictions(sample.texts) for entrant in entrants]
    said = list(map(Entrant.said, entrants, found))
    right = [(one == truth).all(axis=1) for one in said]

    lines = _scored(truth, said, classes, entrants)
    if not model.multilabel:
        lines.append(f"Accuracy: {' against '.join(f'{one.mean():.3f}' for one in right)}.")
    lines += notes
    for entrant in entrants:
        if unknown := list(itertools.compress(classes, truth.any(axis=0) & ~entrant.knows)):
            lines.append(f"{_opening(entrant.name)} does not know {named(unknown)}. Each such class has an F1 of 0.")
    if absent := int(np.sum(sample.labels.sum(axis=0) == 0)):
        name = entrants[0].name
        lines.append(f"The rows lack {absent} of {name}'s classes. Such a class counts only if it is predicted.")
    if precision is not None:
        lines.append(_on_the_cutoff(found[0], right[0], precision))
    return "\n".join([*map(printable, lines), "", terminal(by_class(truth, said, classes))])
