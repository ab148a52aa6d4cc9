"""What a study's reader should be warned of, even where its scores hold."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from domainvec.core.tokeniser import TOKEN, is_word
from domainvec.errors import listed
from domainvec.paper.cell import BLEND
from domainvec.paper.findings import HARDLY_KNOWN, Findings, per_fold
from domainvec.read.labels.task import Task

WORDS = 4  # A phrase has so many words. Fewer are often just the name of the class's topic.
NEARLY_ALL = 0.8  # At least this share of a class's examples has the phrase.
HARDLY_ANY = 0.1  # At most this share of the examples with the phrase is of other classes.
FEWEST = 10  # A class needs so many examples, with near copies counted once.
SAMPLE = 50  # Phrases are sought in so many examples of a class.
QUOTED = 100  # A quoted phrase is cut to so many characters.

Words = tuple[str, ...]
Span = tuple[int, int]

ENOUGH_PER_FOLD = 5  # A class with fewer sentences in a dev or test fold gets a warning.
NAMED = 5  # A warning names at most so many classes or words.


class Phrase(NamedTuple):
    text: str
    label: str
    inside: float  # the share of the class's examples that have it


def _phrases(text: str) -> dict[Words, Span]:
    """Find each run of `WORDS` words, with where it stands."""
    found = [match for match in TOKEN.finditer(text) if is_word(match[0])]
    words = [match[0] for match in found]
    starts = range(len(words) - WORDS + 1)
    return {tuple(words[at : at + WORDS]): (found[at].start(), found[at + WORDS - 1].end()) for at in starts}


def _frequent(texts: list[str], rows: NDArray[np.intp]) -> set[Words]:
    """Find the phrases that half of a sample of the rows has. To count them all would take much memory."""
    sample = np.random.default_rng(0).permutation(rows)[:SAMPLE]
    counts = Counter(phrase for at in sample for phrase in _phrases(texts[at]))
    return {phrase for phrase, count in counts.items() if 2 * count >= len(sample)}


def _as_written(text: str, phrases: set[Words]) -> str:
    """Quote the longest stretch of a line that these phrases cover."""
    stretches: list[Span] = []
    for start, end in sorted(span for phrase, span in _phrases(text).items() if phrase in phrases):
        if stretches and start < stretches[-1][1]:
            start = stretches.pop()[0]
        stretches.append((start, end))
    longest = max((line for start, end in stretches for line in text[start:end].splitlines()), key=len).strip()
    return longest if len(longest) <= QUOTED else f"{longest[:QUOTED]}…"


def telling_phrases(task: Task) -> list[Phrase]:
    """Find each class's phrase, if it has one that nearly all of its examples share, and hardly any others."""
    firsts = np.unique(task.copies)
    texts = [task.texts[at] for at in firsts]
    labels = task.labels[firsts]
    members = {
        name: np.flatnonzero(labels[:, number] if task.multilabel else labels == number)
        for number, name in enumerate(task.classes)
    }
    frequent = {name: _frequent(texts, rows) for name, rows in members.items() if len(rows) >= FEWEST}
    holders: dict[Words, list[int]] = {phrase: [] for phrases in frequent.values() for phrase in phrases}
    if not holders:
        return []
    for at, text in enumerate(texts):
        for phrase in holders.keys() & _phrases(text).keys():
            holders[phrase].append(at)

    found = []
    for name, phrases in frequent.items():
        rows = members[name]
        telling = {}
        for phrase in sorted(phrases):
            inside = np.intersect1d(rows, holders[phrase])
            if len(inside) >= max(NEARLY_ALL * len(rows), (1 - HARDLY_ANY) * len(holders[phrase])):
                telling[phrase] = inside
        if telling:
            most = max(telling.values(), key=len)
            alike = {phrase for phrase, inside in telling.items() if np.array_equal(inside, most)}
            found.append(Phrase(_as_written(texts[most[0]], alike), name, len(most) / len(rows)))
    return found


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
