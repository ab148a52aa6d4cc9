"""The blend as it is served: `vectors.bin`, `weights.npz` and `model.json`. It holds no pickle and no path."""

import itertools
import math
import zipfile
from dataclasses import asdict
from pathlib import Path
from typing import Any, NotRequired

import numpy as np

from domainvec.core.arrays import Arrays, parse_arrays, ungrouped
from domainvec.core.decision import Decision, Mix, mixed_logits, to_probabilities
from domainvec.core.embedding import VectorFile, Vectors, WordVectors
from domainvec.core.memo import Memo
from domainvec.core.pieces import Pieces
from domainvec.core.texts import Learned, Texts
from domainvec.core.tokeniser import tokenise
from domainvec.errors import InputError
from domainvec.serve import old_formats
from domainvec.serve.classifier import CARD, TRANSFORMER, VECTORS, Classifier, Predictions, class_values
from domainvec.serve.familiarity import Familiarity, flattened
from domainvec.serve.members import MEMBERS
from domainvec.serve.members.member import Embeddings
from domainvec.serve.pair_encoder import PairEncoder
from domainvec.serve.transformer import Transformer
from domainvec.stored import FileFormat, read_own

WEIGHTS = "weights.npz"
TOKENISER = 3
TOKENISERS = {**old_formats.TOKENISERS, TOKENISER: tokenise}


class BlendCard(Mix):
    cell: str
    classes: list[str]
    values: NotRequired[list[Any]]  # the classes as the caller gave them, where that differs
    tokeniser: int
    unknown_scale: float
    files: dict[str, str]  # the SHA-256 of each


BLEND_FORMAT = FileFormat[BlendCard](
    3, {1: old_formats.card_from_1, 2: old_formats.card_from_2}, sorted(BlendCard.__required_keys__), sealed=True
)


def _reordered(card: BlendCard, order: list[int]) -> BlendCard:
    """With the classes and the decision in that order."""
    card = card.copy()
    card["classes"] = [card["classes"][at] for at in order]
    card["decision"] = asdict(Decision(**card["decision"]).reordered(order))
    if "values" in card:
        card["values"] = [card["values"][at] for at in order]
    return card


class BlendModel(Classifier):
    """Its files and its members have the classes in the task's order, in which "10" comes before "2"."""

    def __init__(self, card: BlendCard, vectors: Vectors, arrays: Arrays, encoder: Transformer | None = None) -> None:
        groups = ungrouped(arrays)
        self.order: list[int] = np.argsort(class_values(card), kind="stable").tolist()  # the task's place of each class
        learned = Learned.from_arrays(groups["learned"]) if "learned" in groups else None
        super().__init__(_reordered(card, self.order), learned)
        self._mix: Mix = card
        words = WordVectors(vectors, card["unknown_scale"], Pieces.of(groups["pieces"]) if "pieces" in groups else None)
        pairs = PairEncoder.of(groups["pairs"]) if "pairs" in groups else None
        embeddings = Embeddings(self.multilabel, words, pairs, encoder)
        self.members = {name: MEMBERS[name](groups[name], embeddings) for name in card["shares"]}
        self._familiarity = Familiarity.of(groups["familiarity"]) if "familiarity" in groups else None
        self._tokens = Memo[str]()
        if card["tokeniser"] in old_formats.TOKENISERS:
            self._longest = math.inf  # formats 1 and 2 read only a text's start

    @classmethod
    def read(cls, folder: Path) -> "BlendModel":
        """Open a folder whose card has format 1, 2 or 3.

        Args:
            folder: The saved blend.

        Returns:
            The model, which no longer needs its folder.
        """
        card = BLEND_FORMAT.read(folder / CARD)
        if unknown := set(card["shares"]) - set(MEMBERS):
            raise InputError(
                f'{folder} has the member "{min(unknown)}", which this domainvec lacks. Upgrade domainvec.'
            )
        files, old = card["files"], card["tokeniser"] in old_formats.TOKENISERS
        vectors, encoder = VectorFile(read_own(folder, VECTORS, files)), None
        if TRANSFORMER in card["shares"]:
            for name in (name for name in files if name.startswith(f"{TRANSFORMER}/")):
                read_own(folder, name, files)
            encoder = Transformer(folder / TRANSFORMER, whole=not old)
        try:
            if not old:
                return cls(card, vectors, parse_arrays(read_own(folder, WEIGHTS, files)), encoder)
            model = cls(card, vectors, old_formats.renamed(parse_arrays((folder / WEIGHTS).read_bytes())), encoder)
            model.predict_proba([*itertools.islice(vectors.offsets, 1)])  # no digest vouches for its weights
        except (KeyError, TypeError, ValueError, IndexError, EOFError, FileNotFoundError, zipfile.BadZipFile):
            raise InputError(f"{folder}: {CARD} and {WEIGHTS} do not fit. Copy the whole folder again.") from None
        return model

    def _predict(self, batch: list[str]) -> Predictions:
        texts = Texts(batch, TOKENISERS[self.card["tokeniser"]], self._tokens)
        each = {name: member.logits(texts) for name, member in self.members.items()}
        logits = mixed_logits(self._mix, each, self.multilabel)[:, self.order]
        probabilities = to_probabilities(logits, self.multilabel).astype(np.float32)
        labels = self.decision.labels(probabilities)
        familiarity = np.ones(len(batch), np.float32)
        if self._familiarity:
            shares = self._familiarity(texts)
            flat = flattened(logits, shares, self._familiarity.sizes[self.order], self.decision)
            familiarity, probabilities = shares[:, 0], to_probabilities(flat, self.multilabel)
        # Formats 1 and 2 label a blank text too.
        blank = np.array([not text.strip() for text in batch]) & (self.card["tokeniser"] == TOKENISER)
        return Predictions(logits, familiarity, probabilities.astype(np.float32), labels, blank)
