"""`TextClassifier`, which fits the blend that a study exports."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from domainvec.classifiers.blend import BlendSettings, train_blend
from domainvec.data.files.base_model import model_folder
from domainvec.data.labels.prepare import task_from_lists
from domainvec.data.labels.values import given_labels, indicators, positive_among, values
from domainvec.data.saving import save_folder
from domainvec.errors import InputError, whole_number
from domainvec.estimators.vectors import MAX_SEED, DomainVectors, takes_text, vectors_for
from domainvec.evaluation.suggesting import suggest
from domainvec.model import classifier
from domainvec.model.texts import checked
from domainvec.model.transformer import Transformer
from domainvec.study import FOLDS


class TextClassifier(ClassifierMixin, BaseEstimator):
    """The blend that a study exports. One example of a class is enough, and lists of labels make it multilabel.

    Args:
        vectors: Fitted `DomainVectors` are used as they are, in clones too. Others, or None, are fitted to the texts.
        positive: Of two classes, the one whose F1 the threshold serves.
        runs: How many of ten folds are held out to fit the members' shares. By default all, or 3 from 2,500 labels.
        epochs: Of the CNN. By default they follow the number of labels.
        encoder: Add the whole base model as a member. That predicts far slower, and needs torch to be served.
        seed: The same seed gives the same model.

    >>> model = TextClassifier(vectors).fit(sentences, labels)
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
    ) -> Self:
        """Learn from texts and their labels.

        Args:
            X: The texts.
            y: A label or a list of labels for each text, or a matrix of 0 and 1. None or NaN marks an unlabelled text,
                which the vectors' teacher reads.
            groups: Each text's document, author or patient. A group is held out as a whole.
            sample_weight: How much each text counts.

        Returns:
            This classifier, fitted.
        """
        seed = whole_number("seed", self.seed, 0, MAX_SEED)
        epochs = None if self.epochs is None else whole_number("epochs", self.epochs, 1, 100_000)
        texts = list(checked(X))
        labels = given_labels(y)
        task = task_from_lists(texts, labels, positive_among(y, self.positive), seed, groups, sample_weight)
        runs = None if self.runs is None else whole_number("runs", self.runs, 1, FOLDS)
        if self.encoder and not getattr(self.vectors, "base_model", None):
            raise InputError("encoder=True needs vectors with a base_model.")
        vectors = vectors_for(self.vectors, texts, seed)
        teacher = vectors._teacher() if task.unlabelled else None
        transformer = Transformer(model_folder(str(vectors.base_model), vectors.revision)) if self.encoder else None
        export = train_blend(vectors._fitted, task, BlendSettings(seed, runs, epochs, teacher, transformer))
        if (given := values(labels, task.classes)) != task.classes:
            export = replace(export, card={**export.card, "values": given})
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
        """Give the probability of each class.

        Args:
            X: The texts.

        Returns:
            A row for each text, and a column for each of `classes_`.
        """
        check_is_fitted(self)
        return self._model.predict_proba(X)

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
