"""The blend as a server runs it: its members, and its folder."""

import itertools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NotRequired

import numpy as np

from domainvec.core.arrays import Arrays, Matrix, Memo, from_lines, parse_arrays, ungrouped, unit
from domainvec.core.decision import Decision, Mix, mixed_logits, to_logits, to_probabilities
from domainvec.core.layers import Forward, Head, Sparse
from domainvec.core.pieces import Pieces
from domainvec.core.texts import Learned, Texts, VectorFile, Vectors, WordVectors
from domainvec.core.tokeniser import tokenise
from domainvec.errors import InputError
from domainvec.serve.classifier import CARD, TRANSFORMER, VECTORS, Classifier, Predictions, class_values
from domainvec.serve.familiarity import Familiarity, flattened
from domainvec.serve.static_encoder import PairEncoder
from domainvec.serve.terms import Terms
from domainvec.stored import FileFormat, read_own

# Each member has this factor on its logits, until held-out texts show a better one.
MEMBERS = {"cnn": 0.35, "mean": 0.35, "tfidf": 0.2, "distilled": 0.8, "encoder": 0.8}

Encoder = Callable[[Sequence[str]], Matrix]

WEIGHTS = "weights.npz"
TOKENISER = 3
MISFIT = f"{CARD} and {WEIGHTS} do not fit. Copy the whole folder again."


@dataclass(frozen=True, eq=False, repr=False)
class Members:
    """The vectors that were learned without labels, and the arrays that each member has learned from the labels."""

    multilabel: bool
    words: WordVectors
    pairs: PairEncoder | None  # DISTILLED's table for classifying
    encoder: Encoder | None  # the whole base model
    arrays: Mapping[str, Arrays] = field(default_factory=dict)

    @property
    def defaults(self) -> dict[str, float]:
        """The default factor of each member that these vectors allow."""
        needs = {"distilled": self.pairs, "encoder": self.encoder}
        return {name: factor for name, factor in MEMBERS.items() if needs.get(name, True)}

    @cached_property
    def _cnn(self) -> Forward:
        return Forward(ungrouped(self.arrays["cnn"])["0"], self.words.table)

    @cached_property
    def _terms(self) -> Terms:
        return Terms.of(self.arrays["tfidf"])

    @cached_property
    def _word_weights(self) -> dict[str, float]:
        listed = self.arrays["mean"]
        return dict(zip(from_lines(listed["words"]), listed["weights"].tolist(), strict=True))

    def word_means(self, texts: Texts) -> Matrix:
        """Give the weighted mean of each text's word vectors. A word that is not listed weighs 1."""
        words, batch = texts.sentences.words, texts.sentences.all
        weights = np.fromiter(map(self._word_weights.get, words, itertools.repeat(1)), np.float32, len(words))
        table = self.words.table(words)
        table *= weights[:, None]
        totals = np.bincount(batch.owners, weights[batch.ids], len(texts))
        return np.divide(batch.sums(table), np.where(totals > 0, totals, 1)[:, None], dtype=np.float32)

    def features(self, name: str, texts: Texts) -> Matrix | Sparse:
        """Give what a linear member's head reads, with a row for each text."""
        if name == "mean":
            return unit(self.word_means(texts) - self.arrays["mean"]["centre"])
        if name == "tfidf":
            return self._terms.features(texts)
        if name == "distilled":
            assert self.pairs
            return self.pairs.vectors(texts)
        assert self.encoder
        return self.encoder(texts.raw)

    def logits(self, name: str, texts: Texts) -> Matrix:
        """Give a member's logits. They take all classes to be of one size."""
        if name != "cnn":
            return Head.of(self.arrays[name])(self.features(name, texts))
        logits = self._cnn.logits(texts.sentences.words, texts.sentences.all)
        # The round trip bounds the logits, so that a CNN that is sure and wrong cannot outvote the others.
        return to_logits(to_probabilities(logits, self.multilabel), self.multilabel)


class BlendCard(Mix):
    cell: str
    classes: list[str]
    values: NotRequired[list[Any]]  # the classes as the caller gave them, where that differs
    tokeniser: int
    unknown_scale: float
    files: dict[str, str]  # the SHA-256 of each


BLEND_FORMAT = FileFormat[BlendCard](3, keys=sorted(BlendCard.__required_keys__), sealed=True)


def _reordered(card: BlendCard, order: list[int]) -> BlendCard:
    card = card.copy()
    card["classes"] = [card["classes"][at] for at in order]
    card["decision"] = asdict(Decision(**card["decision"]).reordered(order))
    if "values" in card:
        card["values"] = [card["values"][at] for at in order]
    return card


class BlendModel(Classifier):
    """A blend's files and members have the classes in the task's order, in which "10" comes before "2"."""

    def __init__(self, card: BlendCard, vectors: Vectors, arrays: Arrays, encoder: Encoder | None = None) -> None:
        groups = ungrouped(arrays)
        self.order: list[int] = np.argsort(class_values(card), kind="stable").tolist()  # the task's place of each class
        learned = Learned.from_arrays(groups["learned"]) if "learned" in groups else None
        super().__init__(_reordered(card, self.order), learned)
        self._mix: Mix = card
        words = WordVectors(vectors, card["unknown_scale"], Pieces.of(groups["pieces"]) if "pieces" in groups else None)
        pairs = PairEncoder.of(groups["pairs"]) if "pairs" in groups else None
        self.members = Members(self.multilabel, words, pairs, encoder, {name: groups[name] for name in card["shares"]})
        self._familiarity = Familiarity.of(groups["familiarity"]) if "familiarity" in groups else None
        self._tokens = Memo[str]()

    def _predict(self, batch: list[str]) -> Predictions:
        texts = Texts(batch, tokenise, self._tokens)
        each = {name: self.members.logits(name, texts) for name in self._mix["shares"]}
        logits = mixed_logits(self._mix, each, self.multilabel)[:, self.order]
        probabilities = to_probabilities(logits, self.multilabel).astype(np.float32)
        labels = self.decision.labels(probabilities)
        familiarity = np.ones(len(batch), np.float32)
        if self._familiarity:
            shares = self._familiarity(texts)
            flat = flattened(logits, shares, self._familiarity.sizes[self.order], self.decision)
            familiarity, probabilities = shares[:, 0], to_probabilities(flat, self.multilabel)
        blank = np.array([not text.strip() for text in batch])
        return Predictions(logits, familiarity, probabilities.astype(np.float32), labels, blank)


def read_vectors(
    folder: Path, card: BlendCard, open_encoder: Callable[[Path], Encoder]
) -> tuple[VectorFile, Encoder | None]:
    """Open a saved blend's word vectors, and its transformer if it has one."""
    if unknown := set(card["shares"]) - set(MEMBERS):
        raise InputError(f'{folder} has the member "{min(unknown)}", which this domainvec lacks. Upgrade domainvec.')
    vectors = VectorFile(read_own(folder, VECTORS, card["files"]))
    if TRANSFORMER not in card["shares"]:
        return vectors, None
    for name in card["files"]:
        if name.startswith(f"{TRANSFORMER}/"):
            read_own(folder, name, card["files"])
    return vectors, open_encoder(folder / TRANSFORMER)


def read_blend(folder: Path, open_encoder: Callable[[Path], Encoder]) -> BlendModel:
    card = BLEND_FORMAT.read(folder / CARD)
    vectors, encoder = read_vectors(folder, card, open_encoder)
    arrays = parse_arrays(read_own(folder, WEIGHTS, card["files"]))
    try:
        return BlendModel(card, vectors, arrays, encoder)
    except (KeyError, TypeError, ValueError, IndexError):
        raise InputError(f"{folder}: {MISFIT}") from None
