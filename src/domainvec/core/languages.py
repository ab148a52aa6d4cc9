"""The languages of keyword search: each one's Snowball stemmer, and its stop words where bm25s has them."""

from collections import Counter
from collections.abc import Iterable
from functools import cache

from domainvec.core.tokeniser import is_word, tokenise
from domainvec.errors import InputError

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
