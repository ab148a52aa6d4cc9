"""What a study's reader should be warned of, even where its scores hold."""

from collections.abc import Iterator, Sequence

import numpy as np

from domainvec.errors import listed
from domainvec.paper.causes import HARDLY_KNOWN, per_fold
from domainvec.paper.cell import BLEND
from domainvec.paper.findings import Findings
from domainvec.study.phrases import telling_phrases

ENOUGH_PER_FOLD = 5  # A class with fewer sentences in a dev or test fold gets a warning.
NAMED = 5  # A warning names at most so many classes or words.


def _quoted(names: Sequence[str]) -> str:
    more = [f"{len(names) - NAMED} more"] if len(names) > NAMED else []
    return listed([*(f"“{name}”" for name in names[:NAMED]), *more])


def cautions(found: Findings) -> Iterator[str]:
    classes = found.task.classes
    for phrase in telling_phrases(found.task)[:NAMED]:
        yield (
            f"The fixed phrase “{phrase.text}” stands in {phrase.inside:.0%} of the examples of “{phrase.label}”, and "
            "in hardly any other. The model may have learned the phrase in place of the class, so the score may not "
            "hold on new text. If the phrase comes from a form or a template, remove it from the texts."
        )
    on_test = per_fold(found, "test")
    tested = on_test.sum(axis=0) > 0
    fewest = np.minimum(per_fold(found, "dev"), on_test).min(axis=0)
    if untested := [classes[at] for at in np.flatnonzero(~tested)]:
        yield (
            f"No sentence of {_quoted(untested)} was tested, so the score does not say how well the model finds "
            f"{'it' if len(untested) == 1 else 'them'}. More labels there help most."
        )
    if rare := [classes[at] for at in np.argsort(fewest, kind="stable") if tested[at] and fewest[at] < ENOUGH_PER_FOLD]:
        yield (
            f"{_quoted(rare)} {'has' if len(rare) == 1 else 'have'} fewer than {ENOUGH_PER_FOLD} sentences in a part "
            "that tunes or tests the model: too few to judge well. More labels there help most."
        )
    coverage = found.cells[BLEND]["coverage"] if {"cnn", "mean"} & set(found.members) else None
    if coverage and coverage["lacking"] and coverage["words"] >= HARDLY_KNOWN:
        yield (
            f"The model's word vectors lack frequent words of the task: {_quoted(coverage['lacking'])}. "
            "Text that uses those words would give them vectors of their own."
        )
