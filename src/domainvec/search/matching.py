"""What counts as the same word in search: the terms of a text, and the phrases that a query quotes."""

import unicodedata
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import accumulate, pairwise

import regex
import Stemmer

from domainvec.core.languages import STEMMED, stop_words
from domainvec.core.tokeniser import fold, is_word, tokenise
from domainvec.core.unspaced import SCRIPTS, is_unspaced

REMEMBERED = 500_000  # tokens, whose terms are worked out once per collection
BESIDE_A_PHRASE, BESIDE_IT_IN_A_QUESTION = 6, 3  # words outside the quotes; a query with more is prose

_SEARCHABLE = regex.compile(r"[\w\p{So}\p{Sc}]")
_ACCENTS = regex.compile(r"(?<=[\p{Latin}\p{Greek}])\p{Mn}+")
_PLAIN_LETTERS = str.maketrans({"ß": "ss", "æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "\u0131": "i"})
_PART = regex.compile(r"(?P<number>\d+(?:\.\d+)*)|(?P<korean>\p{Hangul}+)|[^\d\p{Hangul}.\-_]+")
_JOINT = regex.compile(r"(?<!\d)[.\-_]+|[.\-_]+(?!\d)")  # a mark between digits stays, or 1.3 would be 13
_CAMEL_CASE = regex.compile(r"\b\w+\p{Lu}\w+")
_HUMP = regex.compile(r"(?<=\p{Ll}{2})(?=\p{Lu}\p{L})|(?<=\p{Lu}{2})(?=\p{Lu}\p{Ll}{2})")
_CAPITALS = regex.compile(r"\b\p{Lu}{2,}\b")
_QUOTE = regex.compile('["“”„«»「」]')
_QUOTED = regex.compile(r'(?<![a-zA-Z\d])["“„«「]([^"“”„«»「」]+)["“”»」]')  # after a digit, " means inches
_SPACED_LETTER = rf"[^\W_\p{{Hangul}}{SCRIPTS}]"


def without_accents(text: str) -> str:
    """Only Latin and Greek letters lose theirs, since in other scripts a mark makes another letter."""
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFD", text))).translate(_PLAIN_LETTERS)


def _words(token: str) -> Iterator[str]:
    """Yield the parts of a token such as covid-19, and then the parts joined."""
    parts = list(_PART.finditer(token))
    for part in parts:
        if part["number"]:  # 6.8.2 is a version of 6 and of 6.8
            yield from accumulate(part[0].split("."), "{}.{}".format)
        elif part["korean"]:  # a particle joins its noun, so a word is its first syllable and each pair of them
            yield part[0][0]
            yield from map("".join, pairwise(part[0]))
        else:
            yield part[0]
    if len(parts) > 1:
        yield _JOINT.sub("", token)


def term_finder(language: str) -> Callable[[str], list[str]]:
    """Make a function from a text to its terms. A stemmer has state, so each thread needs its own."""
    stem = Stemmer.Stemmer(language, 0).stemWord if language in STEMMED.values() else str
    stop = stop_words(language)
    stop_letters = {word for word in stop if len(word) == 1}

    @lru_cache(REMEMBERED)
    def of_token(token: str) -> tuple[str, ...]:
        """A word with accents gives a term without them too."""
        if token.isascii() and token.isalpha():  # most tokens are plain letters, and this is five times quicker
            return () if token in stop else (stem(token),)
        words = _words(token) if _SEARCHABLE.match(token) else ()
        spellings = (spelling for word in words if word not in stop for spelling in (word, without_accents(word)))
        return tuple(dict.fromkeys(stem(spelling) for spelling in spellings if spelling not in stop))

    def terms(text: str) -> list[str]:
        tokens = tokenise(text.replace("\xad", "-"))  # a soft hyphen may be one that belongs to its word
        found = [term for token in tokens for term in of_token(token)]
        for word in _CAMEL_CASE.findall(text):
            if len(parts := _HUMP.split(word)) > 1:
                found += [term for part in parts for term in of_token(fold(part))]
        # A stop word counts as the A of "vitamin A", and as a name such as IT, unless all is in capitals.
        found += [f"{word} {b}" for a, b in pairwise(tokens) if b in stop_letters for word in of_token(a)[-1:]]
        if len(tokens) < 3 or not text.isupper():
            found += [word for word in _CAPITALS.findall(text) if word.lower() in stop]
        if not text.isascii():  # in a script without spaces, most words are two tokens
            found += [a + b for a, b in pairwise(tokens) if is_unspaced(a) and is_unspaced(b)]
        return found

    return terms


def plain(text: str) -> str:
    return without_accents(fold(text))


class Phrase:
    """Words that must stand in this order, whatever their case, their accents and the marks between them."""

    def __init__(self, text: str) -> None:
        self.words = [word for word in regex.split(r"\.?[\s\-,;:!?]+", plain(text)) if word]
        edge = rf"(?:(?<!{_SPACED_LETTER})|(?!{_SPACED_LETTER}))"
        inner = r"[\W_]*".join(map(regex.escape, self.words))
        self._pattern = regex.compile(rf"{edge}(?<!\d\.(?=\d)){inner}{edge}")

    def terms(self, language: str) -> list[str]:
        """Give the terms that every text with the phrase has. "fur" may be the stop word "für", which has none."""
        find, stop = term_finder(language), set(map(plain, stop_words(language)))
        return [term for word in self.words if word not in stop for term in find(word)]

    def is_in(self, text: str) -> bool:
        return self._pattern.search(plain(text)) is not None


def _is_prose(query: str) -> bool:
    outside = tokenise(_QUOTED.sub(" ", query).replace("'", ""))
    words = sum(0.5 if is_unspaced(token) else 1 for token in filter(is_word, outside))
    return words > (BESIDE_IT_IN_A_QUESTION if outside[-1:] in (["?"], ["؟"]) else BESIDE_A_PHRASE)


def unquoted_if_prose(query: str) -> str:
    """A pasted question or abstract loses its quotes, since its author did not mean them to demand a phrase."""
    return _QUOTE.sub(" ", query) if _QUOTED.search(query) and _is_prose(query) else query


def quoted_phrases(query: str) -> list[Phrase]:
    return [Phrase(text.strip(" .,;:!?")) for text in _QUOTED.findall(query) if _SEARCHABLE.search(text)]
