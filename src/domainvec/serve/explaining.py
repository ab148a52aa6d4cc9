"""The weight of a text's words, found by leaving each out. It needs nothing of a model but its scores."""

import itertools
from collections.abc import Callable

import numpy as np
import regex

from domainvec.core.arrays import Matrix
from domainvec.core.unspaced import SCRIPTS, UNSPACED

MOST_WORDS = 120  # a longer text is narrowed down to its most telling parts
PARTS, KEPT_PARTS = 32, 3
LONGEST_GAP = 50  # characters that stay between two words of a narrowed text

_LETTERS = rf"[^\W{SCRIPTS}]{{1,100}}"
WORD = regex.compile(rf"{_LETTERS}(?:['’.\-]{_LETTERS}){{0,9}}|{UNSPACED}|\p{{So}}")

Score = Callable[[list[str]], Matrix]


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
