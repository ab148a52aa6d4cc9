"""`TextClassifier`, which fits the classifiers that a study exports."""

import itertools
import logging
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from domainvec.classify.blend import BlendSettings, TrainedBlend, train_blend
from domainvec.classify.student import StudentExport, train_student
from domainvec.classify.suggesting import suggest
from domainvec.core.texts import checked
from domainvec.encode.domain_vectors import MAX_SEED, DomainVectors, takes_text, vectors_for
from domainvec.encode.hub import model_folder
from domainvec.encode.teacher import Teacher
from domainvec.errors import InputError, whole_number
from domainvec.read.labels.prepare import task_from_lists
from domainvec.read.labels.values import given_labels, indicators, positive_among
from domainvec.read.text.reading import texts_given
from domainvec.saving import save_folder
from domainvec.serve import classifier
from domainvec.serve.cutoffs import Cutoff
from domainvec.serve.transformer import Transformer
from domainvec.settings import FOLDS

log = logging.getLogger(__name__)

NO_TEACHER = (
    "unlabelled needs vectors with a teacher. Fit DomainVectors with a sentence encoder as base_model, such as "
    "sentence-transformers/all-MiniLM-L6-v2, or leave unlabelled out."
)


def _teacher_if_at_hand(vectors: DomainVectors) -> Teacher | None:
    """The teacher reads the texts that have no label, but the blend can do without it."""
    if not vectors._fitted.pairs:
        return None
    try:
        if not vectors._fitted.pair_training:
            raise InputError("An older domainvec saved the vectors. Fit them again.")
        return vectors._teacher()
    except InputError as error:
        log.warning(f"The teacher cannot read the texts that have no label, so they are left out. {error}")
        return None


class TextClassifier(ClassifierMixin, BaseEstimator):
    """The blend, or with unlabelled text the student. One example of a class is enough, and lists make it multilabel.

    Args:
        vectors: Fitted `DomainVectors` are used as they are, in clones too. Others, or None, are fitted to the texts.
        positive: Of two classes, the one whose F1 the threshold serves.
        runs: How many of ten folds are held out to fit the blend's shares. By default all, or 3 from 2,500 labels.
        epochs: Of the blend's CNN. By default they follow the number of labels.
        encoder: Keep a transformer in the model, which then predicts more slowly. Beside the student it is the tuned
            teacher, which joins in where the student is unsure. In the blend it is the base model, and needs torch.
        seed: The same seed gives the same model.

    >>> model = TextClassifier(vectors).fit(sentences, labels, unlabelled=documents)
    >>> model.predict(["Margins fell."])
    >>> model.save("best")
    """

    def __init__(
        self,
        vectors: DomainVectors | None = None,
        *,
        positive: Any = None,
        runs: int | None = None,
        epochs: int | None = None,
        encoder: bool = False,
        seed: int = 0,
    ) -> None:
        self.vectors, self.positive, self.runs = vectors, positive, runs
        self.epochs, self.encoder, self.seed = epochs, encoder, seed

    def fit(
        self,
        X: Iterable[str],
        y: Iterable[Any],
        groups: Iterable[Any] | None = None,
        sample_weight: Iterable[float] | None = None,
        unlabelled: Iterable[str] | Path | None = None,
    ) -> Self:
        """Learn from texts and their labels.

        Args:
            X: The texts.
            y: A label or a list of labels for each text, or a matrix of 0 and 1. None or NaN marks an unlabelled text,
                which the vectors' teacher reads. Names in plain words help, as far as the texts bear them out.
            groups: Each text's document, author or patient. A group is held out as a whole.
            sample_weight: How much each text counts.
            unlabelled: Texts like the labelled ones, or the path of a file or folder of them. With these, the vectors'
                teacher is tuned on the labels, and teaches the student. That takes minutes.

        Returns:
            This classifier, fitted.
        """
        seed = whole_number("seed", self.seed, 0, MAX_SEED)
        epochs = None if self.epochs is None else whole_number("epochs", self.epochs, 1, 100_000)
        texts = list(checked(X))
        labels = given_labels(y)
        task = task_from_lists(texts, labels, positive_among(y, self.positive), seed, groups, sample_weight)
        runs = None if self.runs is None else whole_number("runs", self.runs, 1, FOLDS)
        export: TrainedBlend | StudentExport
        if unlabelled is None:
            if self.encoder and not getattr(self.vectors, "base_model", None):
                raise InputError("encoder=True needs vectors with a base_model.")
            vectors = vectors_for(self.vectors, texts, seed)
            teacher = _teacher_if_at_hand(vectors) if task.unlabelled else None
            transformer = Transformer(model_folder(str(vectors.base_model), vectors.revision)) if self.encoder else None
            export = train_blend(vectors._fitted, task, BlendSettings(seed, runs, epochs, teacher, transformer))
        else:
            if self.vectors is None:
                raise InputError(NO_TEACHER)
            given = list(texts_given(unlabelled)) if isinstance(unlabelled, Iterator) else unlabelled
            vectors = vectors_for(self.vectors, itertools.chain(texts, texts_given(given)), seed)
            if not vectors._fitted.pairs:
                raise InputError(NO_TEACHER)
            settings = BlendSettings(seed, runs, epochs, vectors._teacher())
            taught = train_student(vectors._fitted, task, settings, texts_given(given))
            export = taught.cascade() if self.encoder else taught.student()
        self._export, self._model = export, export.model()
        self._model.recall(task.texts)
        self.vectors_, self.classes_ = vectors, self._model.classes_
        return self

    def predict(self, X: Iterable[str]) -> NDArray[Any]:
        """Label texts. Rare classes are favoured, so a label need not be the likeliest one.

        Args:
            X: The texts.

        Returns:
            A label for each text, and None for a blank one. If multilabel, a row of 0 and 1 for `classes_` instead.
        """
        check_is_fitted(self)
        return self._model.predict(X)

    def predict_proba(self, X: Iterable[str]) -> NDArray[Any]:
        """Give the probability of each class. They flatten for a text that is unlike what the model learned from.

        Args:
            X: The texts.

        Returns:
            A row for each text, and a column for each of `classes_`.
        """
        check_is_fitted(self)
        return self._model.predict_proba(X)

    def cutoff(self, texts: Iterable[str], labels: Iterable[Any], precision: float = 0.95) -> Cutoff:
        """Find the lowest probability from which that share of the predictions is right, with 90% confidence.

        Args:
            texts: A random sample of the texts that the model will meet. It must not have learned from them.
            labels: Their true labels. One that the model does not know counts as "none of these".
            precision: The share to promise, between 0 and 1.

        Returns:
            A float, with the `share` of the texts that it keeps. Infinity if the sample cannot show the precision.
        """
        check_is_fitted(self)
        return self._model.cutoff(texts, labels, precision)

    def explain(self, text: str, label: Any = None) -> list[tuple[str, float]]:
        """Say which words speak for a text's label, by leaving each out in turn.

        Args:
            text: One text.
            label: One of `classes_`. By default the predicted label.

        Returns:
            Each word with its weight, the strongest first.
        """
        check_is_fitted(self)
        return self._model.explain(text, label)

    def score(self, X: Iterable[str], y: Iterable[Any], sample_weight: Any = None) -> float:
        """Measure the accuracy on labelled texts.

        Args:
            X: The texts.
            y: Their labels, in any form that `fit` takes.
            sample_weight: How much each text counts.

        Returns:
            The share of the texts that get exactly their labels.
        """
        said = indicators(self.predict(X), list(self.classes_))
        truth = indicators(y, list(self.classes_))
        if truth.shape != said.shape:
            raise InputError(f"The labels do not fit {len(said):,} texts in {len(self.classes_)} classes.")
        return float(np.average((truth == said).all(axis=1), weights=sample_weight))

    def suggest(self, texts: Iterable[str], count: int) -> list[int]:
        """Choose the texts that are most worth labelling next, before or after `fit`.

        Args:
            texts: The texts to choose from.
            count: How many to choose.

        Returns:
            Their positions in `texts`. The model has learned from none of them, and no two are near copies.
        """
        pool, seed = list(checked(texts)), whole_number("seed", self.seed, 0, MAX_SEED)
        count, model = whole_number("count", count, 1, MAX_SEED), getattr(self, "_model", None)
        given = getattr(self, "vectors_", self.vectors)
        return suggest(pool, count, lambda: vectors_for(given, pool, seed)._fitted, model, seed=seed)

    def save(self, folder: str | Path) -> None:
        """Write what a study exports as `best`, for `domainvec.load` and `domainvec predict`.

        Args:
            folder: Where to write. An earlier save there is replaced.
        """
        check_is_fitted(self)
        save_folder(Path(folder).expanduser(), classifier.CARD, self._export.save)

    def __sklearn_tags__(self) -> Any:
        tags = takes_text(super().__sklearn_tags__())
        tags.classifier_tags.multi_label = True
        return tags
