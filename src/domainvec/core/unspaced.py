"""The tokens of scripts that put no spaces between words: characters or syllables, found without a dictionary.

The patterns also run in the library tokenizers, so they use only what its engine and `regex` both understand.
"""

import itertools
from collections.abc import Sequence

import regex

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


def is_unspaced(token: str) -> bool:
    return token >= _FIRST and _START.match(token) is not None


def rejoined(tokens: Sequence[str]) -> Sequence[str]:
    """Join each run of unspaced characters and syllables into one string again."""
    if max(tokens, default="") < _FIRST:
        return tokens
    runs = itertools.groupby(tokens, is_unspaced)
    return [word for unspaced, run in runs for word in (["".join(run)] if unspaced else run)]
