"""An exported model: `vectors.bin`, `weights.npz` and `model.json`. It holds no pickle and no path."""

import itertools
import math
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NotRequired

import numpy as np
from numpy.typing import NDArray

from domainvec.errors import InputError
from domainvec.model import old_formats
from domainvec.model.arrays import Arrays, parse_arrays, ungrouped
from domainvec.model.decision import Decision, Mix, Probabilities, mixed
from domainvec.model.embedding import VectorFile, Vectors, WordVectors
from domainvec.model.members import MEMBERS
from domainvec.model.members.member import Embeddings
from domainvec.model.memo import Memo
from domainvec.model.pair_encoder import PairEncoder
from domainvec.model.pieces import Pieces
from domainvec.model.texts import Learned, Texts, batches, fingerprints
from domainvec.model.tokeniser import tokenise
from domainvec.model.transformer import Transformer
from domainvec.stored import FileFormat, read_own, read_whole

CARD, VECTORS, WEIGHTS, TRANSFORMER = "model.json", "vectors.bin", "weights.npz", "encoder"
TOKENISER = 3
TOKENISERS = {**old_formats.TOKENISERS, TOKENISER: tokenise}


class ModelCard(Mix):
    cell: str
    classes: list[str]
    values: NotRequired[list[Any]]  # the classes as the caller gave them, where that differs
    tokeniser: int
    unknown_scale: float
    files: dict[str, str]  # the SHA-256 of each


MODEL = FileFormat[ModelCard](
    3, {1: old_formats.card_from_1, 2: old_formats.card_from_2}, sorted(ModelCard.__required_keys__), sealed=True
)


class Model:
    """A trained classifier, with `predict`, `predict_proba` and `classes_` as in scikit-learn. It owns its data."""

    def __init__(self, card: ModelCard, vectors: Vectors, arrays: Arrays, encoder: Transformer | None = None) -> None:
        self.card, self.decision = card, Decision(**card["decision"])
        self._values = np.array(card["values"]) if "values" in card else np.array(card["classes"], object)
        self._order = np.argsort(self._values, kind="stable")  # scikit-learn takes the classes to be sorted
        self.classes_: NDArray[Any] = self._values[self._order]
        self.multilabel = self.decision.thresholds is not None
        groups = ungrouped(arrays)
        words = WordVectors(vectors, card["unknown_scale"], Pieces.of(groups["pieces"]) if "pieces" in groups else None)
        pairs = PairEncoder.of(groups["pairs"]) if "pairs" in groups else None
        embeddings = Embeddings(self.multilabel, words, pairs, encoder)
        self.members = {name: MEMBERS[name](groups[name], embeddings) for name in card["shares"]}
        self._saved = Learned.from_arrays(groups["learned"]) if "learned" in groups else None
        self.learned = self._saved  # None in formats 1 and 2
        self._tokens = Memo[str]()

    def __getstate__(self) -> dict[str, Any]:
        """A pickle tells no more of the labelled texts than a folder does."""
        return {**vars(self), "learned": self._saved}

    @classmethod
    def load(cls, folder: Path) -> "Model":
        """Open a saved classifier.

        Args:
            folder: A study's `best`, or what `TextClassifier.save` wrote.

        Returns:
            The model, which no longer needs its folder.
        """
        return read_whole(folder / CARD, cls._read)

    @classmethod
    def _read(cls, folder: Path) -> "Model":
        if not (folder / CARD).is_file():
            raise InputError(f"{folder} has no {CARD}. Give results/NAME/best of a finished study with a task.")
        card = MODEL.read(folder / CARD)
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

    def _probabilities(self, batch: list[str]) -> Probabilities:
        texts = Texts(batch, TOKENISERS[self.card["tokeniser"]], self._tokens)
        return mixed(self.card, {name: member.logits(texts) for name, member in self.members.items()}, self.multilabel)

    def _blank(self, batch: list[str]) -> NDArray[np.bool_]:
        """Which texts get no label. Formats 1 and 2 give each one."""
        return np.array([not text.strip() for text in batch]) & (self.card["tokeniser"] == TOKENISER)

    def stream(self, texts: Iterable[str]) -> Iterator[tuple[str, Any, float, Probabilities]]:
        """Label texts lazily.

        Args:
            texts: Any iterable, such as an open file.

        Returns:
            Each text with its label, the probability of that label, and the probability of each class.
            With several labels to a sentence, the label is a list, and its probability that of the least sure in it.
            A blank text has the label None, or an empty list, and NaN as its probability.
        """
        values = self._values.tolist()
        for batch in batches(texts):
            probabilities = self._probabilities(batch)
            labels = self.decision.labels(probabilities)
            for text, blank, label, row in zip(batch, self._blank(batch), labels, probabilities, strict=True):
                if blank:
                    yield text, [] if self.multilabel else None, math.nan, row
                elif self.multilabel:
                    sure = row[label == 1].min() if label.any() else 1 - row.max()
                    yield text, list(itertools.compress(values, label)), float(sure), row
                else:
                    yield text, values[label], float(row[label]), row

    def probabilities(self, texts: Iterable[str]) -> Probabilities:
        """Give the probability of each class, in the order that `decision` takes.

        Args:
            texts: The texts.

        Returns:
            A row for each text, and a column for each of the card's classes.
        """
        none = np.empty((0, len(self.classes_)), np.float32)
        return np.vstack([none, *map(self._probabilities, batches(texts))])

    def predict_proba(self, texts: Iterable[str]) -> Probabilities:
        """Give the probability of each class.

        Args:
            texts: The texts.

        Returns:
            A row for each text, and a column for each of `classes_`.
        """
        return self.probabilities(texts)[:, self._order]

    def predict(self, texts: Iterable[str]) -> NDArray[Any]:
        """Label texts. Rare classes are favoured, so a label need not be the likeliest one.

        Args:
            texts: The texts.

        Returns:
            A label for each text, and None for a blank one. If multilabel, a row of 0 and 1 for `classes_` instead.
        """
        each, blanks = [self.decision.labels(self.probabilities([]))], [np.empty(0, bool)]
        for batch in batches(texts):
            each.append(self.decision.labels(self._probabilities(batch)))
            blanks.append(self._blank(batch))
        labels, blank = np.concatenate(each), np.concatenate(blanks)
        if self.multilabel:
            return labels[:, self._order] * ~blank[:, None]
        return np.where(blank, np.array(None), self._values[labels]) if blank.any() else self._values[labels]

    def recall(self, texts: Sequence[str]) -> None:
        """Know the learned texts without chance matches, for as long as this object lives.

        Args:
            texts: All that the model learned from. Any other list changes nothing.
        """
        if self._saved and np.array_equal(Learned.of(texts).fingerprints, self._saved.fingerprints):
            self.learned = Learned(np.unique(fingerprints(texts)))

    def has_learned(self, texts: Sequence[str]) -> NDArray[np.bool_] | None:
        """Tell which texts the model may have learned from, case and punctuation aside.

        Args:
            texts: The texts.

        Returns:
            True for each learned text, and by chance for under 1% of the others. Formats 1 and 2 give None.
        """
        return self.learned.matches(texts) if self.learned else None
