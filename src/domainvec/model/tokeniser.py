"""The one tokeniser, for corpora, the task and `predict`."""

import unicodedata

import regex

# A word may hold inner dots and hyphens (cmd.exe, cve-2012-0158), or end as C++ and C# do. Any other visible mark is
# a token. Unlike `re`, `regex` counts combining marks as word characters, which Devanagari and Tamil need.
TOKEN = regex.compile(
    r"[a-z]#(?![^\W\d]|#)|\w+(?:[.\-]\w+)*(?:(?<=[a-z])\+\+(?![^\W\d]|\+))?|[^\s\p{Cc}\p{Cf}\p{Cs}\p{Co}]"
)
_WORD = regex.compile(r"\w")

# NFKC would join these to their neighbours as letters or digits: 10⁶ to 106, and ™ to the name before it.
_APART = regex.compile(r"[[\p{dt=Super}\p{dt=Fraction}\p{dt=Circle}\p{dt=Square}]--\p{L}]+", regex.V1)
_APOSTROPHE = regex.compile("[\u2018\u2019\u02bc\xb4]")
_UNSEEN = regex.compile("[\xad\ufe0e\ufe0f]|(?<=i)\u0307")  # a soft hyphen, an emoji's style, the dot of a lowercased İ


def fold(text: str) -> str:
    """Lowercase, with one spelling for ligatures, accents, apostrophes and hyphens."""
    if text.isascii():
        return text.lower()
    text = unicodedata.normalize("NFKC", _APART.sub(r" \g<0> ", _APOSTROPHE.sub("'", text)))
    return _UNSEEN.sub("", text.lower()).replace("\u2010", "-")


def tokenise(text: str) -> list[str]:
    """Tags and entities are text like any other, since they may decide a label."""
    tokens = []
    for chunk in text.split():
        if not chunk.isascii():
            tokens += TOKEN.findall(fold(chunk))
        elif chunk.isalnum():  # most are, and the pattern is four times slower
            tokens.append(chunk.lower())
        else:
            tokens += TOKEN.findall(chunk.lower())
    return tokens


def is_word(token: str) -> bool:
    """Punctuation is a token, but not a word."""
    return _WORD.match(token) is not None
