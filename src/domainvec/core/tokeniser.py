"""Split text into tokens, in any script, and tell its language.

The patterns also run in the library tokenizers, so they use only what its engine and `regex` both understand.
"""

import itertools
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache

import regex

from domainvec.errors import InputError

_CHARACTERS = r"\p{Han}\p{Hiragana}"  # each is a token
_KATAKANA = r"\p{Katakana}\u30fc"  # a run of it is a loanword
_SYLLABIC = r"\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
SCRIPTS = _CHARACTERS + _KATAKANA + _SYLLABIC

# Thai. A consonant closes a syllable unless it opens the next, which mostly shows by the vowel after it.
_CONSONANT, _VOWEL = "[ก-ฮ]", r"[\u0e30-\u0e3a\u0e45\u0e47-\u0e4b\u0e4d]"  # with the tone marks
_ONSET = rf"(?:ห[งญนมยรลว]|[กขคปพ][รล]|[ตท]ร|ผล|[กขค]ว|อย(?=[\u0e32\u0e39\u0e48])|{_CONSONANT})"
_OPENS = "|".join(
    (
        rf"{_ONSET}(?:{_VOWEL}|อ(?![อร]|{_VOWEL}|ย[\u0e32\u0e39\u0e48]))",  # อ is a vowel too
        rf"(?:{_CONSONANT}ว[กงดนมย]|คน|รถ|ล[งด]|ตรง)(?!{_VOWEL})",  # so is ว, and some words have none written
        "[ฉผฝหอฮ]",  # these never close one
    )
)
_AFTER_VOWEL = "|".join(
    (
        r"(?<=\u0e30)|(?<=\u0e4d\u0e32)|อ\u0e30",  # nothing can follow these
        rf"(?<=\u0e31|\u0e31[\u0e48-\u0e4b]){_CONSONANT}(?!{_VOWEL})",  # and something must follow this one
        rf"(?:(?:(?<![\u0e32\u0e34\u0e35\u0e38\u0e39])อ(?!ย[\u0e32\u0e39\u0e48])|ว|(?<=[\u0e35\u0e48-\u0e4b])ย)(?!{_VOWEL}))?"
        rf"(?:(?!{_OPENS}){_CONSONANT})?",
    )
)
_SILENT = rf"(?:{_CONSONANT}?[\u0e34\u0e38]?\u0e4c)?"
_THAI = rf"(?:[ใไ](?:ทย|{_ONSET}){_VOWEL}*|[เแโ]{{0,2}}{_ONSET}{_VOWEL}*(?:{_AFTER_VOWEL})){_SILENT}\p{{M}}*"

# The others: a letter with the letters stacked under it and its vowels, and then a letter that has no vowel.
_LETTER, _SIGN = rf"(?:(?=\p{{L}})[{_SYLLABIC}])", r"[\p{M}\u0eb0\u0eb2\u0ebd]"
_SYLLABLE = (
    rf"[\u0ec0-\u0ec4]?{_LETTER}(?:[\u1039\u17d2]{_LETTER}|{_SIGN})*"
    rf"(?:{_LETTER}\u1037?[\u103a\u17cb]\p{{M}}*|(?![\u0e00-\u0e7f\u1000-\u109f\u0ec0-\u0ec4]){_LETTER}(?!{_SIGN}))?"
)
UNSPACED = rf"[{_CHARACTERS}]\p{{M}}*|[{_KATAKANA}]+|{_THAI}|{_SYLLABLE}|(?:(?=\d)[{_SYLLABIC}])+"

_START, _FIRST = regex.compile(f"[{SCRIPTS}]"), "\u0e00"  # none of these scripts comes before Thai

# Unlike `re`, `regex` counts combining marks as word characters, which Devanagari and Tamil need.
LETTER = rf"[^\W{SCRIPTS}]"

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

STEMMED = {
    "ar": "arabic", "ca": "catalan", "cs": "czech", "da": "danish", "de": "german", "el": "greek", "en": "english",
    "es": "spanish", "et": "estonian", "eu": "basque", "fa": "persian", "fi": "finnish", "fr": "french", "ga": "irish",
    "hi": "hindi", "hu": "hungarian", "hy": "armenian", "id": "indonesian", "it": "italian", "lt": "lithuanian",
    "ne": "nepali", "nl": "dutch", "no": "norwegian", "pl": "polish", "pt": "portuguese", "ro": "romanian",
    "ru": "russian", "sr": "serbian", "sv": "swedish", "ta": "tamil", "tr": "turkish", "yi": "yiddish",
}  # fmt: skip
UNSTEMMED = {"ja": "japanese", "ko": "korean", "th": "thai", "vi": "vietnamese", "zh": "chinese", "none": "none"}
WITH_STOP_WORDS = (
    "english", "danish", "dutch", "french", "german", "italian", "norwegian", "portuguese", "russian", "spanish",
    "swedish", "turkish",
)  # fmt: skip
EVIDENT = 0.15  # the share of a text's words that a language's stop words must have


def is_unspaced(token: str) -> bool:
    return token >= _FIRST and _START.match(token) is not None


def rejoined(tokens: Sequence[str]) -> Sequence[str]:
    """Join each run of unspaced characters and syllables into one string again."""
    if max(tokens, default="") < _FIRST:
        return tokens
    runs = itertools.groupby(tokens, is_unspaced)
    return [word for unspaced, run in runs for word in (["".join(run)] if unspaced else run)]


def _pattern(letter: str, unspaced: str = "") -> regex.Pattern[str]:
    """A word may hold inner dots and hyphens (cmd.exe, cve-2012-0158), or end as C++ and C# do.

    Any other visible mark is a token.
    """
    more = rf"(?!\d){letter}"
    word = rf"[a-z]#(?!{more}|#)|{letter}+(?:[.\-]{letter}+)*(?:(?<=[a-z])\+\+(?!{more}|\+))?"
    return regex.compile(rf"{word}{unspaced}|[^\s\p{{Cc}}\p{{Cf}}\p{{Cs}}\p{{Co}}]")


TOKEN = _pattern(LETTER, f"|{UNSPACED}")
_ASCII_TOKEN = _pattern(r"\w")  # on ASCII it finds the same tokens, and faster


def narrowed(text: str) -> str:
    """Replace full-width digits and Latin letters, which most base models do not know, by the usual ones."""
    return text if text.isascii() else FULL_WIDTH.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)


def readable(text: str) -> str:
    """Fold the full-width letters, and replace each lone surrogate, which tokenizers refuses."""
    return text if text.isascii() else narrowed(text.encode(errors="replace").decode())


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


def language_named(name: object) -> str:
    """`name` is an English name, or a code such as de or pt-BR."""
    names = STEMMED | UNSTEMMED
    code = str(name).strip().lower().replace("_", "-").partition("-")[0]
    if code not in names and code not in names.values():
        raise InputError(f'language is "{name}", but should be one of: {", ".join(sorted(names.values()))}.')
    return names.get(code, code)


@cache
def stop_words(language: str) -> frozenset[str]:
    from bm25s import stopwords

    if language not in WITH_STOP_WORDS:
        return frozenset()
    return frozenset(getattr(stopwords, "STOPWORDS_" + ("EN" if language == "english" else language.upper())))


def language_of(texts: Iterable[str]) -> str:
    """Choose the language whose stop words are commonest. In doubt it is English, which leaves other scripts alone."""
    from bm25s.stopwords import STOPWORDS_EN_PLUS

    counts = Counter(token for text in texts for token in tokenise(text) if is_word(token))
    lists = {language: stop_words(language) for language in WITH_STOP_WORDS} | {"english": STOPWORDS_EN_PLUS}
    found = {language: sum(counts[word] for word in words) for language, words in lists.items()}
    best = max(found, key=found.__getitem__)
    return best if found[best] > EVIDENT * counts.total() else "english"
