"""Which scripts a text is written in, and whether a model's tokeniser knows them."""

import logging
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Mapping
from functools import cache

from domainvec.core.pieces import parse_tokeniser, unknown_id
from domainvec.errors import InputError

log = logging.getLogger(__name__)

LATIN = "Latin"  # every model knows it, and the text of every language has some
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
ITS_SCRIPTS = {"Arabic", "Armenian", "Bengali", "Cyrillic", "Devanagari", "Ethiopic", "Georgian", "Greek", "Gujarati"}
ITS_SCRIPTS |= {"Gurmukhi", "Han", "Hangul", "Hebrew", "Hiragana", "Kannada", "Katakana", "Khmer", "Lao", "Malayalam"}
ITS_SCRIPTS |= {"Myanmar", "Oriya", "Sinhala", "Tamil", "Telugu", "Thai"}
_NAMES = {"Han": "Han (Chinese or Japanese)", "Hangul": "Hangul (Korean)"}

WARNED, REFUSED = 0.02, 0.2  # shares of a text's words that are in scripts which the model does not know
WORDS_TRIED = 2000  # so many of each script's commonest words are tried
PIECES_PER_LETTER = 0.75  # with more, a word is only spelled out
PIECES_PER_BYTE = 0.75  # with more, it is not even spelled in letters
ONE_LANGUAGE = 65_000  # a vocabulary with more pieces is multilingual
KNOWN = 0.5  # the share of its words that a model must know, to know a script
KNOWN_HAN = 0.85  # English models have the commonest characters, which make up half of a text


@cache
def script_of(character: str) -> str | None:
    """The script of a letter. Any other character has none."""
    if unicodedata.category(character) not in ("Ll", "Lo", "Lu"):
        return None
    name = unicodedata.name(unicodedata.normalize("NFKC", character)[0], "unnamed").split()[0]
    return "Han" if name == "CJK" else name.title()


def scripts(text: str) -> set[str]:
    return {script for script in map(script_of, set(text)) if script}


def main_scripts(counts: Mapping[str, float]) -> set[str]:
    """Latin, and those that have a hundredth of the letters of a text with these words."""
    letters: Counter[str] = Counter()
    for word, count in counts.items():
        for script in filter(None, map(script_of, word)):
            letters[script] += int(count)
    return {LATIN, *(script for script, count in letters.items() if count >= letters.total() / 100)}


def _most_pieces(word: str, multilingual: bool) -> float:
    """The most pieces that a word takes in a model that knows its script.

    An English model has a piece for many foreign letters, so its spelling is not knowing. But a multilingual one may
    spell a language that it has learned, as Qwen does Greek and Hindi.
    """
    if multilingual:
        return PIECES_PER_BYTE * len(word.encode())
    return PIECES_PER_LETTER * sum(unicodedata.category(part) != "Mn" for part in unicodedata.normalize("NFD", word))


def _known_share(tokeniser: str, counts: Mapping[str, float], multilingual: bool) -> float:
    """The share of the words, by count, that the tokeniser does more than spell out."""
    parsed = parse_tokeniser(tokeniser)
    unknown = unknown_id(tokeniser)
    known = 0.0
    for word, count in counts.items():
        for spelling in (word, f" {word}"):
            found = parsed.encode(spelling, add_special_tokens=False)
            pieces = sum(piece not in ("▁", "Ġ") for piece in found.tokens)
            if unknown not in found.ids and 0 < pieces <= max(1, _most_pieces(word, multilingual)):
                known += count
                break
    return known / sum(counts.values())


def unknown_scripts(tokeniser: str, counts: Mapping[str, float], may_be_cut: bool) -> dict[str, float]:
    """The scripts that the tokeniser does not know, each with its share of the words.

    `may_be_cut` says that the tokeniser is that of fitted vectors.
    """
    parsed = parse_tokeniser(tokeniser)
    was_cut = may_be_cut and parsed.post_processor is None  # pruning drops the post-processor
    multilingual = was_cut or parsed.get_vocab_size() > ONE_LANGUAGE
    by_script: dict[str, Counter[str]] = defaultdict(Counter)
    for word, count in counts.items():
        if script := next(filter(None, map(script_of, word)), None):
            by_script[script][word] = int(count)
    total = sum(words.total() for words in by_script.values())
    by_script.pop(LATIN, None)
    unknown = {}
    for script, words in by_script.items():
        known = _known_share(tokeniser, dict(words.most_common(WORDS_TRIED)), multilingual)
        if known < (KNOWN_HAN if script == "Han" else KNOWN):
            unknown[script] = words.total() / total
    return unknown


def check_scripts(tokeniser: str, counts: Mapping[str, float], key: str = "base_model", labelled: bool = False) -> None:
    """Refuse a model that cannot read much of a text, and warn if it cannot read some.

    Args:
        tokeniser: The content of the model's tokenizer.json.
        counts: How often the text has each of our tokens.
        key: The setting that names the model.
        labelled: The text is the task's, and the tokeniser has been cut to the scripts of the domain text.
    """
    unknown = unknown_scripts(tokeniser, counts, may_be_cut=labelled)
    if (share := sum(unknown.values())) < WARNED:
        return
    script = max(unknown, key=unknown.__getitem__)
    keys = "base_model" if key == "base_model" else "base_model, and any teacher,"  # by default they are one model
    way_out = f"Set {keys} to {MULTILINGUAL}" if script in ITS_SCRIPTS else f"Leave {keys} out"
    text, also = ("labelled", ", and give domain text in that script too") if labelled else ("domain", "")
    message = (
        f"The {key} cannot read {share:.0%} of the {text} text's words: "
        f"it does not know the script {_NAMES.get(script, script)}. {way_out}{also}."
    )
    if share >= REFUSED:
        raise InputError(message)
    log.warning(message)
