"""All that is learned without labels, and the text encoder that it makes."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import save

from domainvec.core.arrays import Arrays, from_lines, grouped, parse_arrays, to_lines, ungrouped
from domainvec.core.pieces import Pieces, parse_tokeniser
from domainvec.core.tokeniser import APART, APOSTROPHE, LETTER, OPTIONAL, TERMINAL_CODE, TOKEN, UNSEEN, tokenise
from domainvec.encode.distillation import PairTraining
from domainvec.read.space import Space
from domainvec.serve.requirements import REQUIREMENTS, serving_requirements
from domainvec.serve.static_encoder import (
    CARD,
    ENCODER,
    TABLE,
    TOKENISER,
    UNKNOWN,
    EncoderCard,
    PairEncoder,
    StaticEncoder,
    own_words,
    read_card,
)
from domainvec.stored import digests, read_own

COMMON = 0.01  # a word with this share of the text weighs a half

REST = "domainvec.npz"
MODULES = [
    {"idx": 0, "name": "0", "path": ".", "type": "sentence_transformers.models.StaticEmbedding"},
    {"idx": 1, "name": "1", "path": "1_Normalize", "type": "sentence_transformers.models.Normalize"},
]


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


@dataclass(frozen=True, eq=False, repr=False)
class FittedVectors:
    cell: str  # the name of the word vectors' cell
    space: Space
    counts: Mapping[str, float]  # how often the domain text has each word
    distilled: StaticEncoder | None = None  # these three need a teacher
    pairs: PairEncoder | None = None
    pair_training: PairTraining | None = None
    models: Mapping[str, Any] = field(default_factory=dict)  # the origin of the base model and of the teacher

    @cached_property
    def encoder(self) -> StaticEncoder:
        return self.distilled or word_encoder(self.space, self.counts)

    def save(self, folder: Path, settings: Mapping[str, Any]) -> None:
        """`settings` are those of `DomainVectors`."""
        table, space = self.encoder.table, self.space
        folder.mkdir(exist_ok=True)
        (folder / TABLE).write_bytes(save({"embeddings": np.ascontiguousarray(table)}))  # save_file would be private
        config = {"model_type": "model2vec", "hidden_dim": table.shape[1], "normalize": True}
        texts = {"config.json": json.dumps(config), "modules.json": json.dumps(MODULES)}
        texts |= {TOKENISER: self.encoder.tokeniser, REQUIREMENTS: serving_requirements()}
        for name, text in texts.items():
            (folder / name).write_text(text, encoding="utf-8")
        counts = np.array([self.counts.get(word, 0) for word in space.words], np.float64)
        groups: dict[str, Arrays] = {
            "words": {"names": to_lines(space.words), "matrix": space.matrix, "counts": counts}
        }
        parts = {"pieces": space.pieces, "pairs": self.pairs, "pair_training": self.pair_training}
        groups |= {name: part.arrays() for name, part in parts.items() if part}
        np.savez(folder / REST, allow_pickle=False, **grouped(groups))
        card: EncoderCard = {
            "dim": table.shape[1],
            "cell": self.cell,
            "settings": dict(settings),
            "models": dict(self.models),
            "files": digests(folder),
        }
        ENCODER.write(folder / CARD, card)

    @classmethod
    def load(cls, folder: Path) -> "FittedVectors":
        card = read_card(folder)
        groups = ungrouped(parse_arrays(read_own(folder, REST, card["files"])))
        words = from_lines(groups["words"]["names"])
        pieces = Pieces.of(groups["pieces"]) if "pieces" in groups else None
        counts = dict(zip(words, groups["words"]["counts"].tolist(), strict=True))
        encoder = StaticEncoder.load(folder)
        public = frozenset(words).difference(own_words(encoder))
        space = Space(words, groups["words"]["matrix"], pieces, public)
        fitted = cls(card["cell"], space, counts, models=card["models"])
        if "pairs" not in groups:
            return fitted
        pairs = PairEncoder.of(groups["pairs"])
        training = PairTraining.of(groups["pair_training"]) if "pair_training" in groups else None
        return replace(fitted, distilled=encoder, pairs=pairs, pair_training=training)
