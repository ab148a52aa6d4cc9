"""The one tokeniser, for corpora, the task and `predict`."""

import unicodedata

import regex

from domainvec.core.unspaced import SCRIPTS, UNSPACED


def _pattern(letter: str, unspaced: str = "") -> regex.Pattern[str]:
    """A word may hold inner dots and hyphens (cmd.exe, cve-2012-0158), or end as C++ and C# do.

    Any other visible mark is a token.
    """
    more = rf"(?!\d){letter}"
    word = rf"[a-z]#(?!{more}|#)|{letter}+(?:[.\-]{letter}+)*(?:(?<=[a-z])\+\+(?!{more}|\+))?"
    return regex.compile(rf"{word}{unspaced}|[^\s\p{{Cc}}\p{{Cf}}\p{{Cs}}\p{{Co}}]")


# Unlike `re`, `regex` counts combining marks as word characters, which Devanagari and Tamil need.
LETTER = rf"[^\W{SCRIPTS}]"
TOKEN = _pattern(LETTER, f"|{UNSPACED}")
_ASCII_TOKEN = _pattern(r"\w")  # on ASCII it finds the same tokens, and faster
_WORD = regex.compile(r"\w")

# NFKC would join these to their neighbours as letters or digits: 10⁶ to 106, and ™ to the name before it.
APART = regex.compile(r"[[\p{dt=Super}\p{dt=Fraction}\p{dt=Circle}\p{dt=Square}]--\p{L}]+", regex.V1)
APOSTROPHE = regex.compile("[\u2018\u2019\u02bc\xb4]")
TERMINAL_CODE = regex.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|\(B)")  # colours and links
# Arabic's stretching and vowel marks, and Hebrew's points: the same word is usually written without them.
OPTIONAL = regex.compile(r"[\u0640\u064b-\u0652\u0670\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7]")
# A soft hyphen, the style of an emoji or of a Chinese character, and the dot of a lowercased İ.
UNSEEN = regex.compile("[\xad\ufe00-\ufe0f\U000e0100-\U000e01ef]|(?<=i)\u0307")
FULL_WIDTH = regex.compile("[\uff10-\uff19\uff21-\uff3a\uff41-\uff5a]+")  # digits and Latin letters


def narrowed(text: str) -> str:
    """Replace full-width digits and Latin letters, which most base models do not know, by the usual ones."""
    return text if text.isascii() else FULL_WIDTH.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)


def without_codes(text: str) -> str:
    """Remove the codes for colours and links, which a terminal would not show."""
    return TERMINAL_CODE.sub("", text) if "\x1b" in text else text


def fold(text: str) -> str:
    """Lowercase, with one spelling for ligatures, accents, apostrophes and hyphens, and no optional marks."""
    if text.isascii():
        return text.lower()
    text = unicodedata.normalize("NFKC", APART.sub(r" \g<0> ", APOSTROPHE.sub("'", text)))
    return OPTIONAL.sub("", UNSEEN.sub("", text.lower())).replace("\u2010", "-")


def tokenise(text: str) -> list[str]:
    """Tags and entities are text like any other, since they may decide a label."""
    tokens = []
    for chunk in without_codes(text).split():
        if not chunk.isascii():
            tokens += TOKEN.findall(fold(chunk))
        elif chunk.isalnum():  # most chunks are, and the pattern is four times slower
            tokens.append(chunk.lower())
        else:
            tokens += _ASCII_TOKEN.findall(chunk.lower())
    return tokens


def is_word(token: str) -> bool:
    """Punctuation is a token, but not a word."""
    return _WORD.match(token) is not None
