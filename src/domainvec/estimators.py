"""The scikit-learn interface. It calls the code that the rules call, in this process and without a study."""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import ValidationError
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin, clone
from sklearn.frozen import FrozenEstimator
from sklearn.utils.validation import check_is_fitted
from threadpoolctl import threadpool_limits

from domainvec.data.files.base_model import model_folder, teacher_folder
from domainvec.data.labels.prepare import task_from_lists
from domainvec.data.labels.values import indicators, positive_among, values
from domainvec.data.saving import save_folder
from domainvec.data.text.passages import passages_given
from domainvec.data.text.reading import texts_given
from domainvec.errors import InputError, whole_number
from domainvec.evaluation.material import Material
from domainvec.evaluation.privacy import TaskWords
from domainvec.evaluation.suggesting import suggest
from domainvec.methods.axes import DIM
from domainvec.methods.from_texts import Fitting
from domainvec.model import classifier, static_encoder
from domainvec.model.arrays import Matrix
from domainvec.model.encoder import Encoder
from domainvec.model.languages import language_named
from domainvec.model.texts import checked
from domainvec.model.tokeniser import tokenise
from domainvec.study import AUTO, FOLDS, Word2VecSettings
from domainvec.vectors.fitted import Fitted
from domainvec.vectors.teacher import Teacher
from domainvec.vectors.writing import save_word2vec

MAX_SEED = 2**31 - 1
MANY_LABELS, RUNS_WITH_MANY = 2500, 3  # so many runs then hold out enough texts to fit the shares


class DomainVectors(TransformerMixin, BaseEstimator):
    """Vectors for a domain's texts and words, learned from unlabelled text.

    Args:
        base_model: A name on Hugging Face, or a folder. Without one, word2vec learns from the texts alone.
        dim: The width. By default words get up to 300, and texts the teacher's width if there is a teacher.
        teacher: The sentence encoder to distil: "auto" for the base model if it is one, another model, or None.
        revision: The base model's branch or commit.
        device: Where the teacher runs, such as "cuda".
        epochs: How often word2vec passes over the texts.
        min_count: word2vec trains only the words that occur this often.
        window: How many context words word2vec takes on each side.
        seed: With one thread, the same seed gives the same vectors.
        threads: For word2vec and the distillation. The teacher uses as many as torch does.

    >>> vectors = DomainVectors(base_model="sentence-transformers/all-MiniLM-L6-v2", dim=100).fit(texts)
    >>> vectors.transform(["Margins fell."]).shape
    (1, 100)
    """

    def __init__(
        self,
        base_model: str | Path | None = None,
        dim: int | None = None,
        *,
        teacher: str | Path | None = AUTO,
        revision: str | None = None,
        device: str = "cpu",
        epochs: int = 5,
        min_count: int = 5,
        window: int = 5,
        seed: int = 0,
        threads: int = 1,
    ) -> None:
        self.base_model, self.dim, self.teacher, self.revision = base_model, dim, teacher, revision
        self.epochs, self.min_count, self.window = epochs, min_count, window
        self.device, self.seed, self.threads = device, seed, threads

    def __sklearn_clone__(self) -> Self:
        """A clone is unfitted, but remembers the fit for our estimators, which have no domain text to repeat it on."""
        twin = super().__sklearn_clone__()
        twin._earlier = self._original()
        return twin

    def _original(self) -> "DomainVectors | None":
        """These vectors, or else the fitted ones that they were cloned from."""
        return self if hasattr(self, "words_") else getattr(self, "_earlier", None)

    def _fitting(self) -> Fitting:
        try:
            settings = Word2VecSettings(
                engine="numba", epochs=self.epochs, min_count=self.min_count, window=self.window
            )
        except ValidationError as invalid:
            fault = invalid.errors()[0]
            raise InputError(f"{fault['loc'][0]} is {fault['input']!r}: {fault['msg']}.") from None
        seed, threads = whole_number("seed", self.seed, 0, MAX_SEED), whole_number("threads", self.threads, 1, 1024)
        dim = None if self.dim is None else whole_number("dim", self.dim, 1, int(DIM.limits[1]))
        teacher = teacher_folder(self.teacher, self.base_model, self.revision)
        table = model_folder(self.base_model, self.revision, table_only=True) if self.base_model else None
        return Fitting(settings, table, Teacher(teacher, self.device) if teacher else None, dim, seed, threads)

    def _take(self, fitted: Fitted) -> Self:
        self._fitted, self._settings, self._earlier = fitted, self.get_params(), None
        self.words_: list[str] = fitted.space.words
        self.vectors_: Matrix = fitted.space.matrix
        return self

    def fit(self, X: Iterable[str] | Path, y: Any = None) -> Self:
        """Learn from unlabelled texts.

        Args:
            X: Sentences or whole documents, or the path of a file or folder of them. Duplicates count once.
            y: Unused.

        Returns:
            These vectors, fitted.
        """
        return self._take(self._fitting()(texts_given(X)))

    def fit_transform(self, X: Iterable[str] | Path, y: Any = None) -> Matrix:
        """Learn from texts, and turn them into vectors.

        Args:
            X: Whatever `fit` takes.
            y: Unused.

        Returns:
            What `transform` gives for them.
        """
        texts = list(texts_given(X))
        return self.fit(texts).transform(texts)

    def transform(self, X: Iterable[str]) -> Matrix:
        """Turn texts into vectors.

        Args:
            X: The texts.

        Returns:
            A row of length 1 for each text. A text without a known token gets zeros.
        """
        check_is_fitted(self)
        return self._fitted.encoder.transform(X)

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[Any]:
        """Name the columns of `transform`, for scikit-learn.

        Args:
            input_features: Unused.

        Returns:
            The names domainvectors0, domainvectors1 and so on.
        """
        check_is_fitted(self)
        return np.array([f"domainvectors{at}" for at in range(self._fitted.encoder.table.shape[1])], object)

    def keyed_vectors(self, words: Iterable[str] = ()) -> Any:
        """Give the word vectors to gensim.

        Args:
            words: Words to add that the texts lacked. They get vectors only with a base model.

        Returns:
            gensim's `KeyedVectors`.
        """
        from gensim.models import KeyedVectors

        check_is_fitted(self)
        more = (token for word in checked(words) for token in tokenise(word))
        space = self._fitted.space.subset(dict.fromkeys([*self.words_, *more]))
        vectors = KeyedVectors(space.dim)
        vectors.add_vectors(space.words, space.matrix)
        return vectors

    def save(self, path: str | Path) -> None:
        """Write the word vectors in word2vec's format.

        Args:
            path: The file. It is binary if the name ends in .bin, and otherwise text.
        """
        check_is_fitted(self)
        save_word2vec(self._fitted.space, Path(path).expanduser())

    def save_pretrained(self, folder: str | Path) -> None:
        """Write all that was fitted, for `from_pretrained`, `domainvec.load`, sentence-transformers and model2vec.

        Args:
            folder: Where to write. An earlier save there is replaced.
        """
        check_is_fitted(self)
        plain = {key: value.item() if isinstance(value, np.generic) else value for key, value in self._settings.items()}
        settings = {key: os.fspath(value) if isinstance(value, Path) else value for key, value in plain.items()}
        save_folder(Path(folder).expanduser(), static_encoder.CARD, lambda new: self._fitted.save(new, settings))

    @classmethod
    def from_pretrained(cls, folder: str | Path) -> Self:
        """Open saved vectors. It needs no network.

        Args:
            folder: What `save_pretrained` wrote, or a study's `encoder`.

        Returns:
            The fitted vectors.
        """
        folder = Path(folder).expanduser()
        return cls(**static_encoder.read_card(folder)["settings"])._take(Fitted.load(folder))

    def __sklearn_tags__(self) -> Any:
        return _takes_text(super().__sklearn_tags__())


def _vectors_for(given: Any, texts: Iterable[str], seed: int) -> DomainVectors:
    """Fitted vectors as they are. Others are fitted to the texts, in a clone."""
    vectors = given.estimator if isinstance(given, FrozenEstimator) else given
    vectors = DomainVectors(min_count=2, seed=seed) if vectors is None else vectors
    if not isinstance(vectors, DomainVectors):
        raise InputError(f"vectors should be DomainVectors, but is a {type(vectors).__name__}.")
    if (fitted := vectors._original()) is None:
        return clone(vectors)._take(vectors._fitting()(texts, any_size=True))
    if fitted._settings != vectors.get_params():
        raise InputError("The vectors are fitted already, so new settings have no effect. Fit one for each setting.")
    return fitted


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
            y: A label or a list of labels for each text, or a matrix of 0 and 1. None marks an unlabelled text.
            groups: Each text's document, author or patient. A group is held out as a whole.
            sample_weight: How much each text counts.

        Returns:
            This classifier, fitted.
        """
        seed = whole_number("seed", self.seed, 0, MAX_SEED)
        epochs = None if self.epochs is None else whole_number("epochs", self.epochs, 1, 100_000)
        texts, labels = list(checked(X)), y if hasattr(y, "ndim") else list(y)
        task = task_from_lists(texts, labels, positive_among(labels, self.positive), seed, groups, sample_weight)
        usual = FOLDS if len(task.texts) < MANY_LABELS else RUNS_WITH_MANY
        runs = min(usual if self.runs is None else whole_number("runs", self.runs, 1, FOLDS), task.fold_count)
        if self.encoder and not getattr(self.vectors, "base_model", None):
            raise InputError("encoder=True needs vectors with a base_model.")
        vectors = _vectors_for(self.vectors, texts, seed)
        if self.vectors is None or not self.vectors._original():  # they know the labelled texts, and can be saved too
            vectors._take(vectors._fitted.without(TaskWords(task, vectors._fitted.counts).private))
        encoder = Encoder(model_folder(str(vectors.base_model), vectors.revision)) if self.encoder else None
        material = Material.of_fitted(task, vectors._fitted, encoder)
        with threadpool_limits(1):  # the matrices are small, so more threads only wait for each other
            export = material.export(material.blend(runs, seed, epochs), vectors._fitted.cell)
        if (given := values(labels, task.classes)) != task.classes:
            export = replace(export, card={**export.card, "values": given})
        self._export, self._model = export, export.model()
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
        predicted, labels = self.predict(X), y if hasattr(y, "ndim") else list(y)
        truth, said = (indicators(side, list(self.classes_)) for side in (labels, predicted))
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
        return suggest(pool, count, lambda: _vectors_for(given, pool, seed)._fitted, model, seed=seed)

    def save(self, folder: str | Path) -> None:
        """Write what a study exports as `best`, for `domainvec.load` and `domainvec predict`.

        Args:
            folder: Where to write. An earlier save there is replaced.
        """
        check_is_fitted(self)
        save_folder(Path(folder).expanduser(), classifier.CARD, self._export.save)

    def __sklearn_tags__(self) -> Any:
        tags = _takes_text(super().__sklearn_tags__())
        tags.classifier_tags.multi_label = True
        return tags


class SearchIndex(BaseEstimator):
    """Search documents by their words (BM25) and by their meaning at once. It needs no labels and no queries.

    Args:
        vectors: Fitted `DomainVectors` are used as they are, in clones too. Others, or None, are fitted to the text.
        language: For the stemmer and the stop words, such as "german" or "de". By default the documents tell it.
        seed: The same seed gives the same index.

    >>> index = SearchIndex(vectors).fit(documents, ids=ids)
    >>> for hit in index.search("heat flow in slabs", count=3):
    ...     print(hit.id, hit.score, hit.place, hit.passage)
    >>> index.save("index")
    """

    def __init__(self, vectors: DomainVectors | None = None, *, language: str | None = None, seed: int = 0) -> None:
        self.vectors, self.language, self.seed = vectors, language, seed

    def fit(self, documents: Iterable[str] | str | Path, ids: Iterable[str | int] | None = None) -> Self:
        """Index documents. A long one is cut into passages, and is found by its best one.

        Args:
            documents: Texts, or the path of a file or folder, which is read as a study's `domain` is.
            ids: A string or whole number for each text. By default it is the text's position.

        Returns:
            This index, fitted. `language_` has the language that it uses.
        """
        from domainvec.methods.indexing import build_index  # bm25s is slow to import

        seed = whole_number("seed", self.seed, 0, MAX_SEED)
        language = None if self.language is None else language_named(self.language)
        passages = passages_given(documents, ids)
        self.vectors_ = _vectors_for(self.vectors, passages.texts(), seed)
        fitted = self.vectors_._fitted
        with threadpool_limits(1):
            self._index = build_index(passages, fitted.encoder, bool(fitted.distilled), language, seed)
        self.language_ = self._index.keywords.language
        return self

    def search(self, query: str | Iterable[str], count: int = 10) -> Any:
        """Find the documents that best match a query.

        Args:
            query: One query, or a list of them.
            count: How many hits to give at most.

        Returns:
            The hits, best first, or a list of hits for each query. A hit is the pair (id, score), with a score from
            0 to 1. It also has the document's best `passage`, and that passage's `place`. A query has no hits if it
            is empty, or if the index knows no part of it.
        """
        check_is_fitted(self)
        return self._index.search(query, count)

    def transform(self, X: Iterable[str]) -> Matrix:
        """Turn texts into the vectors that the index searches by, for use in another engine.

        Args:
            X: Documents or queries.

        Returns:
            A row of length 1 for each text. A text without a known token gets zeros.
        """
        check_is_fitted(self)
        return self._index.transform(X)

    def save(self, folder: str | Path) -> None:
        """Write the index, for `domainvec.load` and `domainvec search`. It holds the documents' whole text.

        Args:
            folder: Where to write. An earlier save there is replaced.
        """
        from domainvec.model.index import CARD

        check_is_fitted(self)
        save_folder(Path(folder).expanduser(), CARD, self._index.write)


def _takes_text(tags: Any) -> Any:
    tags.input_tags.string, tags.input_tags.two_d_array = True, False
    return tags
