"""Open the blends of formats 1 and 2, so that they predict as they did."""

import html
import html.entities
import itertools
import logging
import math
import re
import unicodedata
import zipfile
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import regex

from domainvec.core.arrays import Arrays, Matrix, parse_arrays, to_lines, ungrouped
from domainvec.core.decision import Probabilities, to_logits, to_probabilities
from domainvec.core.layers import Forward
from domainvec.core.texts import Texts
from domainvec.errors import InputError
from domainvec.serve.blend_model import BLEND_FORMAT, MISFIT, WEIGHTS, BlendModel, read_vectors
from domainvec.serve.classifier import CARD, Predictions
from domainvec.serve.transformer import Transformer

log = logging.getLogger(__name__)

MAX_TOKENS = 100_000
_TOKEN_1 = regex.compile(r"\w+(?:[.\-]\w+)*|[^\s\p{Cc}\p{Cf}\p{Cs}\p{Co}]")
_TOKEN_2 = regex.compile(
    r"[a-z]#(?![^\W\d]|#)|\w+(?:[.\-]\w+)*(?:(?<=[a-z])\+\+(?![^\W\d]|\+))?|[^\s\p{Cc}\p{Cf}\p{Cs}\p{Co}]"
)
_APART_2 = regex.compile(r"[[\p{dt=Super}\p{dt=Fraction}\p{dt=Circle}\p{dt=Square}]--\p{L}]+", regex.V1)
_APOSTROPHE_2 = regex.compile("[\u2018\u2019\u02bc\xb4]")
_UNSEEN_2 = regex.compile("[\xad\ufe0e\ufe0f]|(?<=i)\u0307")

_INLINE = {"a", "abbr", "b", "big", "code", "del", "em", "font", "i", "ins", "kbd", "mark", "s", "small", "span"}
_INLINE |= {"strike", "strong", "sub", "tt", "u", "wbr"}
_BLOCK = {"article", "blockquote", "body", "br", "caption", "center", "dd", "div", "dl", "dt", "figcaption", "figure"}
_BLOCK |= {"footer", "h1", "h2", "h3", "h4", "h5", "h6", "head", "header", "hr", "html", "iframe", "img", "li", "link"}
_BLOCK |= {"meta", "nav", "o:p", "ol", "p", "pre", "section", "sup", "table", "tbody", "td", "tfoot", "th", "thead"}
_BLOCK |= {"title", "tr", "ul"}
_NEVER_CLOSED = {"br", "BR", "Br", "hr", "HR", "wbr", "p", "li"}
_TAG = regex.compile(
    r"<(?P<end>/)?(?P<name>[a-z][a-z\d:]{0,9})"
    r"""(?P<more>(?:\s++[\w:-]++\s*+=\s*+(?:"[^"<]*+"|'[^'<]*+'|[^\s<>]++))*+\s*+/?)>""",
    regex.IGNORECASE,
)
_NO_TEXT = regex.compile(r"<(style|script)\b[^<>]*+>[^<]*+</\1>|<!doctype html[^<>]*+>", regex.IGNORECASE)
_ENTITY = regex.compile(r"&(?:amp;)*(#\d{1,7};|#[xX][\da-fA-F]{1,6};|[a-zA-Z]\w{1,31};)")


def _without_tags(text: str) -> str:
    closed = {match["name"].lower() for match in _TAG.finditer(text) if match["end"]}

    def replacement(tag: regex.Match[str]) -> str:
        """A lone <b> that nothing closes may be a type's parameter, or the subject of the sentence."""
        name = tag["name"].lower()
        if not (name in closed or tag["more"].strip() or tag["name"] in _NEVER_CLOSED):
            return tag[0]
        return "" if name in _INLINE else " " if name in _BLOCK else tag[0]

    return _TAG.sub(replacement, _NO_TEXT.sub(" ", text))


def _character(entity: regex.Match[str]) -> str:
    known = entity[1].startswith("#") or entity[1] in html.entities.html5
    return html.unescape(f"&{entity[1]}") if known else f"&{entity[1]}"


def without_markup(text: str) -> str:
    """Format 2 was trained on text without HTML's tags and entities. What only looks like them stays: a < b, AT&T."""
    text = _without_tags(text) if "<" in text else text
    return _ENTITY.sub(_character, text) if "&" in text else text


def _start(tokens: list[str]) -> list[str]:
    if len(tokens) > MAX_TOKENS:
        log.warning(f"A text has {len(tokens):,} tokens. This older model labels it by its first {MAX_TOKENS:,}.")
    return tokens[:MAX_TOKENS]


def _tokenise_1(text: str) -> list[str]:
    folded = unicodedata.normalize("NFKC", text).replace("\xad", "").lower()
    return _start([token for chunk in folded.split() for token in _TOKEN_1.findall(chunk)])


def _fold_2(chunk: str) -> str:
    if chunk.isascii():
        return chunk.lower()
    chunk = unicodedata.normalize("NFKC", _APART_2.sub(r" \g<0> ", _APOSTROPHE_2.sub("'", chunk)))
    return _UNSEEN_2.sub("", chunk.lower()).replace("\u2010", "-")


def _tokenise_2(text: str) -> list[str]:
    return _start(_TOKEN_2.findall(" ".join(map(_fold_2, without_markup(text).split()))))


TOKENISERS: dict[int, Callable[[str], list[str]]] = {1: _tokenise_1, 2: _tokenise_2}


def _card_from_1(card: dict[str, Any]) -> dict[str, Any]:
    """Format 1 is one CNN."""
    decision = {"positive": card["positive"], "threshold": card["threshold"]}
    return card | {"decision": decision, "shares": {"cnn": 1.0}, "tokeniser": 1}


def _card_from_2(card: dict[str, Any]) -> dict[str, Any]:
    """Format 2 has no calibration, and knows only its vectors by their digest."""
    return card | {"calibration": None, "files": {"vectors.bin": card["vectors_sha256"]}}


OLD_FORMAT = replace(BLEND_FORMAT, upgrades={1: _card_from_1, 2: _card_from_2})


def _upgraded(arrays: Arrays) -> Arrays:
    """Format 1 has its CNN in no group. Format 2 has each CNN in a group of its own, and no n-grams."""
    renamed = {
        re.sub(r"^cnn(?=\d)", "cnn/", key) if "/" in key else f"cnn/0/{key}": value for key, value in arrays.items()
    }
    return {"tfidf/grams": to_lines([]), **renamed}


class OldBlend(BlendModel):
    """An old blend averages its members' probabilities, may have several CNNs, and labels a blank text too."""

    _longest = math.inf  # its tokeniser keeps only the start of a long text

    @cached_property
    def _networks(self) -> list[Forward]:
        each = ungrouped(self.members.arrays["cnn"]).values()
        return [Forward(weights, self.members.words.table) for weights in each]

    def _probabilities(self, name: str, texts: Texts) -> Probabilities:
        if name == "cnn":
            each = [network.logits(texts.sentences.words, texts.sentences.all) for network in self._networks]
        else:
            each = [self.members.logits(name, texts)]
        return np.array([to_probabilities(logits, self.multilabel) for logits in each], np.float64).mean(axis=0)

    def _predict(self, batch: list[str]) -> Predictions:
        texts = Texts(batch, TOKENISERS[self.card["tokeniser"]], self._tokens)
        weighted = [share * self._probabilities(name, texts) for name, share in self.card["shares"].items()]
        logits = to_logits(np.sum(weighted, axis=0), self.multilabel)[:, self.order]
        probabilities = to_probabilities(logits, self.multilabel).astype(np.float32)
        familiarity, blank = np.ones(len(batch), np.float32), np.zeros(len(batch), bool)
        return Predictions(logits, familiarity, probabilities, self.decision.labels(probabilities), blank)


class OldEncoder(Transformer):
    """The transformer of format 2 reads only the start of a text, without its markup."""

    def _prepare(self, folder: Path) -> None:
        """It gets no prompt but the default that it was saved with."""

    def __call__(self, texts: Sequence[str]) -> Matrix:
        prompt = self.prompt()
        plain = [without_markup(text.encode(errors="replace").decode()) for text in texts]
        if long := sum(self._length(prompt + text) > self.max_tokens for text in plain):
            log.warning(
                f"This model's encoder reads only the first {self.max_tokens:,} tokens of a text, which cuts "
                f"{long:,} of these short. Train the model again to read them whole."
            )
        return self._encode(plain, prompt)


def read_old_blend(folder: Path) -> OldBlend:
    card = OLD_FORMAT.read(folder / CARD)
    vectors, encoder = read_vectors(folder, card, OldEncoder)
    try:
        model = OldBlend(card, vectors, _upgraded(parse_arrays((folder / WEIGHTS).read_bytes())), encoder)
        model.predict_proba([*itertools.islice(vectors.offsets, 1)])  # no digest vouches for the weights
    except (KeyError, TypeError, ValueError, IndexError, EOFError, FileNotFoundError, zipfile.BadZipFile):
        raise InputError(f"{folder}: {MISFIT}") from None
    return model
