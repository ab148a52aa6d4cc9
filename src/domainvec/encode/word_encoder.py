"""Text vectors without a teacher: a table of word vectors, centred, in which common words weigh less."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from domainvec.core.spelling import parse_tokeniser
from domainvec.core.tokeniser import APART, APOSTROPHE, LETTER, OPTIONAL, TERMINAL_CODE, TOKEN, UNSEEN, tokenise
from domainvec.read.vectors.space import Space
from domainvec.serve.static_encoder import UNKNOWN, StaticEncoder

COMMON = 0.01  # a word with this share of the text weighs a half


def _whole_words(tokeniser: str) -> list[str]:
    """The words that a base model's vocabulary has in one piece."""
    pieces = sorted(parse_tokeniser(tokeniser).get_vocab().items(), key=lambda item: item[1])
    words = (piece.lstrip("▁Ġ").lower() for piece, _ in pieces)
    return [word for word in words if tokenise(word) == [word]]


def _word_tokeniser(tokens: list[str]) -> str:
    """Our tokens, in the terms of the library that sentence-transformers and model2vec use."""
    from tokenizers import Regex, Tokenizer, models, normalizers, pre_tokenizers

    tokeniser = Tokenizer(models.WordLevel({token: at for at, token in enumerate(tokens)}, UNKNOWN))
    apart = "".join(APART.findall("".join(map(chr, range(0x20000)))))  # its engine lacks their Unicode property
    before = {
        TERMINAL_CODE.pattern: "",
        APOSTROPHE.pattern: "'",
        rf"(?<=[{apart}])(?=[^{apart}])|(?<=[^{apart}])(?=[{apart}])": " ",
    }
    final_sigma = {r"(?<=\p{Cased})\u03a3(?!\p{Cased})": "\u03c2"}  # as Python lowercases it
    after = {UNSEEN.pattern: "", OPTIONAL.pattern: "", "\u2010": "-"}

    def replacing(changes: Mapping[str, str]) -> list[Any]:
        return [normalizers.Replace(Regex(pattern), text) for pattern, text in changes.items()]

    tokeniser.normalizer = normalizers.Sequence(
        [*replacing(before), normalizers.NFKC(), *replacing(final_sigma), normalizers.Lowercase(), *replacing(after)]
    )
    token = TOKEN.pattern.replace(LETTER, rf"[{LETTER}\u200c\u200d]")  # its \w lacks the joiners, which Persian needs
    tokeniser.pre_tokenizer = pre_tokenizers.Split(Regex(token), "removed", invert=True)
    return tokeniser.to_str()


def word_encoder(space: Space, counts: Mapping[str, float]) -> StaticEncoder:
    """`counts` has how often the domain text has each word.

    The base model's words, the general ones and those that the domain text lacks are public. They stand before the
    unknown token. They are sorted, so that their order does not tell which of them the domain text has.
    """
    public = {word for word in space.words if word in space.public or not counts.get(word)}
    if space.pieces:
        public.update(_whole_words(space.pieces.tokeniser))
    own = [word for word in space.words if word not in public]
    space = space.subset([*sorted(public), *own])
    shares = np.array([counts.get(word, 0) for word in space.words], np.float64) + 1e-9
    shares /= shares.sum()
    weights = COMMON / (COMMON + shares)
    centre = np.average(space.matrix, axis=0, weights=shares * weights) if space.words else 0
    rows = (space.matrix - centre) * weights[:, None]
    tokeniser = _word_tokeniser([*sorted(public), UNKNOWN, *own])
    return StaticEncoder(tokeniser, np.insert(rows, len(public), 0, axis=0).astype(np.float32))
