"""A capped, seeded sample of a text's sentences, as they were written, for the teacher to read."""

import hashlib
import heapq
import textwrap
from collections.abc import Callable, Iterable, Iterator

import regex

from domainvec.core.sharing import LONG_DOCUMENT
from domainvec.core.tokeniser import without_codes

SAMPLE = 20_000
WHOLE = 300  # letters; a text up to this long is a post or a message, and stays in one piece
SHORTEST, LONGEST = 20, 400  # letters of a sentence from a longer text
LETTERS_PER_TOKEN = 5
DENSE = 3  # a Chinese or Japanese character says about as much as so many letters

_BREAKS = (
    r"(?<=[.!?…؟।\u06d4\u0589\u0f0d\u104b\u1362\u17d4]['\"’”)]?)\s+(?!\p{Ll})",
    r"(?<=[\u3002\uff61\uff01\uff1f][”’」』\uff09]{0,3})(?![”’」』\uff09\u3002\uff01\uff1f])",
    r"(?<=[\p{Han}\p{Hiragana}][.!?]{1,9})(?=\p{Han})",
    r" (?<=[\p{Thai}\p{Lao}]{20} )(?=[\p{Thai}\p{Lao}])",  # these have no full stop, and a space ends a clause
    r"\n\s*\n",
)
_BREAK, _WORD = regex.compile("|".join(_BREAKS)), regex.compile(r"\w")
_DENSE = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}]")


def _letters(text: str) -> int:
    return len(text) if text.isascii() else len(text) + (DENSE - 1) * len(_DENSE.findall(text))


def _cut(part: str) -> list[str]:
    return textwrap.wrap(part, LONGEST * len(part) // size) if (size := _letters(part)) > LONGEST else [part]


def sentences(text: str) -> list[str]:
    """Split a text into sentences that have a word. Headings and other scraps are left out, unless they are all."""
    text = without_codes(text.encode(errors="replace").decode())
    parts = (" ".join(part.split()) for part in ([text] if _letters(text) <= WHOLE else _BREAK.split(text)))
    found = [piece for part in parts for piece in _cut(part) if _WORD.search(piece)]
    return [piece for piece in found if _letters(piece) >= SHORTEST] or found


def passages(text: str, usual: int, longest: int) -> list[str]:
    """Cut a text of more than `longest` characters into runs of sentences, each of about the `usual` length."""
    if len(text) <= longest:
        return [" ".join(text.encode(errors="replace").decode().split())] if _WORD.search(text) else []
    found: list[str] = []
    for sentence in sentences(text):
        if found and len(found[-1]) + len(sentence) / 2 < usual:
            found[-1] += f" {sentence}"
        else:
            found.append(sentence)
    return found


class Sample:
    """Distinct sentences, with about as many from a short text as from a long one.

    A sentence's own hash decides whether it is drawn, so more text changes only a part of the sample.
    """

    def __init__(self, seed: int = 0, size: int = SAMPLE, split: Callable[[str], list[str]] = sentences) -> None:
        self.salt, self.size, self.split = b"%d" % seed, size, split
        self.draws: dict[str, tuple[int, int]] = {}  # each sentence's lowest draw, and the first text that has it

    def passing(self, texts: Iterable[str]) -> Iterator[str]:
        """Draw from the texts, and hand them on."""
        documents = 0
        for text in texts:
            found = self.split(text)
            parts = max(_letters(text) // (LONG_DOCUMENT * LETTERS_PER_TOKEN), 1)
            for at, sentence in enumerate(found):
                number = documents + at * parts // len(found)
                draw = int.from_bytes(hashlib.blake2b(sentence.encode(), digest_size=8, salt=self.salt).digest())
                earlier, first = self.draws.get(sentence, (draw * len(found), number))
                self.draws[sentence] = min(draw * len(found), earlier), first
            documents += parts
            if len(self.draws) > 4 * self.size:
                self.draws = {sentence: self.draws[sentence] for sentence in self.drawn()}
            yield text

    def drawn(self) -> dict[str, int]:
        """Give each sentence with the number of its text. The parts of a very long text have numbers of their own."""
        return {found: self.draws[found][1] for found in heapq.nsmallest(self.size, self.draws, self.draws.__getitem__)}


def sample(
    texts: Iterable[str], seed: int = 0, size: int = SAMPLE, split: Callable[[str], list[str]] = sentences
) -> dict[str, int]:
    found = Sample(seed, size, split)
    for _ in found.passing(texts):
        pass
    return found.drawn()
