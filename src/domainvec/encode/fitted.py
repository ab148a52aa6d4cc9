"""All that is learned from unlabelled text, and its folder, which sentence-transformers and model2vec open too."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import save

from domainvec.core.arrays import Arrays, from_lines, grouped, parse_arrays, to_lines, ungrouped
from domainvec.core.pieces import Pieces
from domainvec.encode.distillation import PairTraining
from domainvec.encode.word_encoder import word_encoder
from domainvec.read.vectors.space import Space
from domainvec.serve.pair_encoder import PairEncoder
from domainvec.serve.requirements import REQUIREMENTS, serving_requirements
from domainvec.serve.static_encoder import (
    CARD,
    ENCODER,
    TABLE,
    TOKENISER,
    EncoderCard,
    StaticEncoder,
    own_words,
    read_card,
)
from domainvec.stored import digests, read_own

REST = "domainvec.npz"
MODULES = [
    {"idx": 0, "name": "0", "path": ".", "type": "sentence_transformers.models.StaticEmbedding"},
    {"idx": 1, "name": "1", "path": "1_Normalize", "type": "sentence_transformers.models.Normalize"},
]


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
