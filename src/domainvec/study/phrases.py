"""Fixed phrases that give a class away, such as those of a form through which all its examples came."""

from collections import Counter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from domainvec.core.tokeniser import TOKEN, is_word
from domainvec.read.labels.task import Task

WORDS = 4  # A phrase has so many words. Fewer are often just the name of the class's topic.
NEARLY_ALL = 0.8  # At least this share of a class's examples has the phrase.
HARDLY_ANY = 0.1  # At most this share of the examples with the phrase is of other classes.
FEWEST = 10  # A class needs so many examples, with near copies counted once.
SAMPLE = 50  # Phrases are sought in so many examples of a class.
QUOTED = 100  # A quoted phrase is cut to so many characters.

Words = tuple[str, ...]
Span = tuple[int, int]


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


def _quoted(text: str, phrases: set[Words]) -> str:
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
            found.append(Phrase(_quoted(texts[most[0]], alike), name, len(most) / len(rows)))
    return found
