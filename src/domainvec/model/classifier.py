"""An exported model: `vectors.bin`, `weights.npz` and `model.json`. It holds no pickle and no path."""

import itertools
import logging
import re
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NotRequired, TypedDict

import numpy as np
from numpy.typing import NDArray

from domainvec.errors import InputError
from domainvec.model import format1
from domainvec.model.arrays import Arrays, ungrouped
from domainvec.model.decision import Decision, Labels, Probabilities, to_probabilities
from domainvec.model.embedding import Vectors, WordVectors
from domainvec.model.encoder import Encoder
from domainvec.model.members import MEMBERS
from domainvec.model.members.member import Body, Texts
from domainvec.model.pieces import Pieces
from domainvec.model.tokeniser import MAX_TOKENS, tokenise
from domainvec.model.vector_file import VectorFile
from domainvec.stored import FileFormat, sha256

log = logging.getLogger(__name__)

TEXTS_AT_ONCE, CHARACTERS_AT_ONCE = 2000, 400_000
TOKENISERS = {1: format1.tokenise, 2: tokenise}
TOKENISER = max(TOKENISERS)


class ModelCard(TypedDict):
    cell: str
    classes: list[str]
    values: NotRequired[list[Any]]  # the classes as the caller gave them, where that differs
    decision: dict[str, Any]
    shares: dict[str, float]  # of cnn, tfidf and encoder in the blend
    settings: dict[str, float]  # the epochs or the C of each
    tokeniser: int
    unknown_scale: float
    vectors_sha256: NotRequired[str]


def _from_format_1(card: dict[str, Any]) -> dict[str, Any]:
    """It is one CNN, whose arrays are in no group."""
    decision = {"positive": card["positive"], "threshold": card["threshold"]}
    return card | {"decision": decision, "shares": {"cnn": 1.0}, "settings": {"cnn": card["epoch"]}, "tokeniser": 1}


MODEL = FileFormat[ModelCard](2, {1: _from_format_1})


def checked(texts: Iterable[Any]) -> Iterator[str]:
    """The texts of a list, a column or a table of one column. A lone string is one text."""
    if getattr(texts, "ndim", 1) == 2:
        table = np.asarray(texts, object)
        if table.shape[1] != 1:
            raise InputError(f"The texts are a table of {table.shape[1]} columns. Give the column of text alone.")
        texts = table[:, 0]
    for number, text in enumerate([texts] if isinstance(texts, str) else texts, 1):
        if not isinstance(text, str):
            raise InputError(f"Text {number} is {text!r:.40}, not a string. Leave missing values out.")
        yield text


def _batches(texts: Iterable[str]) -> Iterator[list[str]]:
    batch, size = [], 0
    for text in checked(texts):
        batch.append(text)
        size += len(text)
        if len(batch) == TEXTS_AT_ONCE or size >= CHARACTERS_AT_ONCE:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


class Model:
    """A trained classifier, with `predict`, `predict_proba` and `classes_` as in scikit-learn."""

    def __init__(self, card: ModelCard, vectors: Vectors, arrays: Arrays, encoder: Encoder | None = None) -> None:
        self.card, self.decision = card, Decision(**card["decision"])
        self._values = np.array(card["values"]) if "values" in card else np.array(card["classes"], object)
        self._order = np.argsort(self._values, kind="stable")  # scikit-learn takes the classes to be sorted
        self.classes_: NDArray[Any] = self._values[self._order]
        self.multilabel = self.decision.thresholds is not None
        groups = ungrouped(
            {re.sub(r"^cnn(?=\d)|^(?=[^/]*$)", lambda m: "cnn/" if m[0] else "cnn/0/", k): a for k, a in arrays.items()}
        )
        pieces = Pieces.of(groups["pieces"]) if "pieces" in groups else None
        body = Body(WordVectors(vectors, card["unknown_scale"], pieces), self.multilabel, encoder)
        self.members = {name: MEMBERS[name](groups[name], body) for name in card["shares"]}

    @classmethod
    def load(cls, folder: Path) -> "Model":
        for name in ("vectors.bin", "model.json", "weights.npz"):
            if not (folder / name).is_file():
                raise InputError(f"{folder} has no {name}. Give results/NAME/best of a finished study with a task.")
        card = MODEL.read(folder / "model.json")
        if sha256(folder / "vectors.bin") != card["vectors_sha256"]:
            raise InputError(
                f"{folder}/vectors.bin is not the file that the model was trained on. Run its study again."
            )
        try:
            arrays = dict(np.load(folder / "weights.npz"))
        except (ValueError, EOFError, zipfile.BadZipFile):
            raise InputError(f"{folder}/weights.npz is truncated or damaged. Copy it again.") from None
        encoder = Encoder(folder / "encoder") if "encoder" in card["shares"] else None
        return cls(card, VectorFile(folder / "vectors.bin"), arrays, encoder)

    def _tokens(self, text: str) -> list[str]:
        tokens = TOKENISERS[self.card["tokeniser"]](text)
        if len(tokens) > MAX_TOKENS:
            log.warning(f"A text has {len(tokens):,} tokens. It is labelled by its first {MAX_TOKENS:,}.")
        return tokens[:MAX_TOKENS]

    def _probabilities(self, batch: list[str]) -> Probabilities:
        texts, shares = Texts(batch, self._tokens), self.card["shares"]
        each = (shares[name] * to_probabilities(m.logits(texts), self.multilabel) for name, m in self.members.items())
        return np.asarray(sum(each), np.float32)

    def stream(self, texts: Iterable[str]) -> Iterator[tuple[str, Any, float, Probabilities]]:
        """Lazily, each text with its label, the probability of that label, and the probability of each class.

        With several labels to a sentence, the label is a list, and its probability that of the least sure in it.
        """
        for batch in _batches(texts):
            probabilities = self._probabilities(batch)
            for text, label, row in zip(batch, self.decision.labels(probabilities), probabilities, strict=True):
                if self.multilabel:
                    sure = row[label == 1].min() if label.any() else 1 - row.max()
                    yield text, list(itertools.compress(self.card["classes"], label)), float(sure), row
                else:
                    yield text, self.card["classes"][label], float(row[label]), row

    def probabilities(self, texts: Iterable[str]) -> Probabilities:
        """With the columns in the order of the card's classes, as `decision` takes them."""
        none = np.empty((0, len(self.classes_)), np.float32)
        return np.vstack([none, *map(self._probabilities, _batches(texts))])

    def predict_proba(self, texts: Iterable[str]) -> Probabilities:
        """A row per text, and a column for each of `classes_`."""
        return self.probabilities(texts)[:, self._order]

    def predict(self, texts: Iterable[str]) -> NDArray[Any]:
        """A label per text. With several labels to a sentence, a row of 0 and 1 for `classes_` instead."""
        labels: Labels = self.decision.labels(self.probabilities(texts))
        return labels[:, self._order] if self.multilabel else self._values[labels]
