"""The scikit-learn interface. It calls the code that the rules call, in this process and without a study."""

import shutil
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import ValidationError
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin, clone
from sklearn.utils.validation import check_is_fitted
from threadpoolctl import threadpool_limits

from domainvec.data.files import hub
from domainvec.data.files.base_model import place
from domainvec.data.files.columns import as_string
from domainvec.data.labels.classes import spelling
from domainvec.data.labels.prepare import task_from_lists
from domainvec.data.text.cleaning import Steps, clean
from domainvec.data.text.corpus import Corpus
from domainvec.data.text.reading import store_texts
from domainvec.errors import InputError
from domainvec.evaluation.blending import score_blend
from domainvec.evaluation.final_model import train_export
from domainvec.evaluation.loop import score_cell
from domainvec.methods.axes import DIM
from domainvec.methods.cell import Cell
from domainvec.methods.method import Parts
from domainvec.methods.plan import DIM_WITHOUT_GENERAL, ENCODER, TFIDF
from domainvec.methods.recipe import Recipe
from domainvec.methods.spaces import train_space
from domainvec.model.arrays import Matrix
from domainvec.model.classifier import checked
from domainvec.model.embedding import Sentences
from domainvec.model.tokeniser import tokenise
from domainvec.study import FOLDS, Word2VecSettings
from domainvec.vectors.token_table import read_table
from domainvec.vectors.writing import write_word2vec

MAX_SEED = 2**31 - 1


def _model_folder(base_model: str | Path, revision: str | None) -> Path:
    found = place(str(base_model), revision)
    return found.folder if found.own else hub.cached(str(base_model), revision)


def _whole(name: str, value: Any, least: int, most: int) -> int:
    if isinstance(value, bool) or not isinstance(value, int | np.integer) or not least <= value <= most:
        raise InputError(f"{name} should be a whole number from {least} to {most:,}, but is {value!r}.")
    return int(value)


class DomainVectors(TransformerMixin, BaseEstimator):
    """Word vectors for a domain: ADAPTED from a `base_model`, or without one, word2vec on the texts alone.

    `base_model` is a name on Hugging Face or a folder. `dim` defaults to 300, or the width of the model's table if
    that is less. With one thread, the same `seed` gives the same vectors.

    >>> vectors = DomainVectors(base_model="sentence-transformers/all-MiniLM-L6-v2", dim=100).fit(texts)
    >>> vectors.transform(["Margins fell."]).shape
    (1, 100)
    """

    def __init__(
        self,
        base_model: str | Path | None = None,
        dim: int | None = None,
        *,
        revision: str | None = None,
        epochs: int = 5,
        min_count: int = 5,
        window: int = 5,
        seed: int = 0,
        threads: int = 1,
    ) -> None:
        self.base_model, self.dim, self.revision = base_model, dim, revision
        self.epochs, self.min_count, self.window = epochs, min_count, window
        self.seed, self.threads = seed, threads

    def __sklearn_clone__(self) -> Self:
        """A clone is unfitted, but remembers the fit for `TextClassifier`, which has no domain text to repeat it on."""
        twin = super().__sklearn_clone__()
        twin._earlier = self._fitted()
        return twin

    def _fitted(self) -> "DomainVectors | None":
        """These vectors, or else the fitted ones that they were cloned from."""
        return self if hasattr(self, "words_") else getattr(self, "_earlier", None)

    def _for_classifier(self, texts: list[str]) -> "DomainVectors":
        fitted = self._fitted()
        if fitted is None:
            return clone(self).fit(texts)
        if fitted._settings != self.get_params():
            raise InputError(
                "The vectors are fitted already, so new settings have no effect. Fit one for each setting."
            )
        return fitted

    def fit(self, X: Iterable[str], y: Any = None) -> Self:
        """Learn from unlabelled texts: sentences or whole documents. Duplicates count once."""
        try:
            settings = Word2VecSettings(
                engine="numba", epochs=self.epochs, min_count=self.min_count, window=self.window
            )
        except ValidationError as invalid:
            fault = invalid.errors()[0]
            raise InputError(f"{fault['loc'][0]} is {fault['input']!r}: {fault['msg']}.") from None
        seed, threads = _whole("seed", self.seed, 0, MAX_SEED), _whole("threads", self.threads, 1, 1024)
        table = read_table(_model_folder(self.base_model, self.revision)) if self.base_model else None
        usual = min(DIM_WITHOUT_GENERAL, table.table.shape[1]) if table else DIM_WITHOUT_GENERAL
        point = {DIM: usual if self.dim is None else _whole("dim", self.dim, 1, int(DIM.limits[1]))}
        cell, spaces = Cell.of("adapted" if table else "domain", point), {}
        with tempfile.TemporaryDirectory() as scratch:
            read, kept = Path(scratch, "read"), Path(scratch, "kept")
            store_texts(checked(X), "the texts", read)
            clean(Corpus(read), Steps(seed, deduplicate=True), kept)
            corpora = {"domain": Corpus(kept)}
            if table:
                spaces["base"] = train_space(Cell.of("base", point), corpora, settings, table=table)
            spaces[cell.method] = train_space(cell, corpora, settings, seed, threads, spaces.get("base"))
        fit = cell.spec.map.fit(spaces, {}) if cell.spec.map else {}
        self._recipe = Recipe(cell, Parts(point, spaces, {name: a.astype(np.float32) for name, a in fit.items()}))
        self._settings, self._earlier = self.get_params(), None
        self.words_: list[str] = spaces[cell.method].words
        self.vectors_: Matrix = np.ascontiguousarray(spaces[cell.method].matrix)
        return self

    def transform(self, X: Iterable[str]) -> Matrix:
        """A row per text: the mean of its words' vectors. A text without a known word gets zeros."""
        check_is_fitted(self)
        sentences = Sentences(map(tokenise, checked(X)))
        space = self._recipe.build(sentences.words)
        rows = np.array([space.index.get(word, -1) for word in sentences.words], np.intp)
        result = np.zeros((len(sentences.ids), space.dim), np.float32)
        for mean, ids in zip(result, sentences.ids, strict=True):
            if len(known := rows[ids][rows[ids] >= 0]):
                mean[:] = space.matrix[known].mean(axis=0)
        return result

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[Any]:
        check_is_fitted(self)
        return np.array([f"domainvectors{at}" for at in range(self.vectors_.shape[1])], object)

    def keyed_vectors(self, words: Iterable[str] = ()) -> Any:
        """As gensim's `KeyedVectors`. With a base model, `words` adds any that the texts lacked."""
        from gensim.models import KeyedVectors

        check_is_fitted(self)
        space = self._recipe.build(
            dict.fromkeys([*self.words_, *(t for word in checked(words) for t in tokenise(word))])
        )
        vectors = KeyedVectors(space.dim)
        vectors.add_vectors(space.words, space.matrix)
        return vectors

    def save(self, path: str | Path) -> None:
        """In word2vec's format: binary if the name ends in .bin, else text."""
        check_is_fitted(self)
        write_word2vec(self._recipe.build(self.words_), Path(path).expanduser())

    def __sklearn_tags__(self) -> Any:
        return _takes_text(super().__sklearn_tags__())


class TextClassifier(ClassifierMixin, BaseEstimator):
    """The blend that a study exports: CNNs on `vectors`, and TF-IDF. Each class needs ten examples.

    Fitted `vectors` are used as they are, in clones too. Unfitted ones, or None, are fitted to the labelled texts.
    The epochs, C and threshold are chosen on `runs` dev folds, and the model is then trained on all the labels.
    With two classes, the threshold serves the F1 of `positive`. Lists of labels make it multilabel.

    >>> model = TextClassifier(vectors).fit(sentences, labels)
    >>> model.predict(["Margins fell."])
    >>> model.save("best")
    """

    def __init__(
        self,
        vectors: DomainVectors | None = None,
        *,
        positive: Any = None,
        runs: int = 3,
        epochs: int | None = None,
        encoder: bool = False,
        seed: int = 0,
    ) -> None:
        self.vectors, self.positive, self.runs = vectors, positive, runs
        self.epochs, self.encoder, self.seed = epochs, encoder, seed

    def fit(self, X: Iterable[str], y: Iterable[Any]) -> Self:
        runs, seed = _whole("runs", self.runs, 1, FOLDS), _whole("seed", self.seed, 0, MAX_SEED)
        epochs = None if self.epochs is None else _whole("epochs", self.epochs, 1, 100_000)
        texts, labels = list(checked(X)), y if hasattr(y, "ndim") else list(y)
        task = task_from_lists(texts, labels, None if self.positive is None else as_string(self.positive), seed)
        vectors = DomainVectors(min_count=2, seed=seed) if self.vectors is None else self.vectors
        if not isinstance(vectors, DomainVectors):
            raise InputError(f"vectors should be DomainVectors, but is a {type(vectors).__name__}.")
        if self.encoder and not vectors.base_model:
            raise InputError("encoder=True needs vectors with a base_model.")
        self.vectors_ = vectors._for_classifier(texts)
        recipe, recipes = self.vectors_._recipe, {TFIDF: Recipe(TFIDF, Parts({}))}
        folder = _model_folder(vectors.base_model, vectors.revision) if self.encoder and vectors.base_model else None
        if folder:
            recipes[ENCODER] = Recipe(ENCODER, Parts({}, model=folder))
        with threadpool_limits(1):  # the matrices are small, so more threads only wait for each other
            cells = {r.cell: score_cell([r], task, runs, seed, epochs) for r in (recipe, *recipes.values())}
            blend = score_blend(cells, list(recipes), lambda _: [recipe], task, seed, epochs).card["export"]
            export = train_export(blend, recipe, task, (), seed=seed, base_model=folder)
        values = _values(labels, task.classes)
        if values != task.classes:
            export = replace(export, card={**export.card, "values": values})
        self._export, self._model = export, export.model()
        self.classes_ = self._model.classes_
        return self

    def predict(self, X: Iterable[str]) -> NDArray[Any]:
        """A label per text. If it is multilabel, a row of 0 and 1 for `classes_` instead."""
        check_is_fitted(self)
        return self._model.predict(X)

    def predict_proba(self, X: Iterable[str]) -> NDArray[Any]:
        """A row per text, and a column for each of `classes_`."""
        check_is_fitted(self)
        return self._model.predict_proba(X)

    def save(self, folder: str | Path) -> None:
        """Write the folder that a study exports as `best`, for `domainvec.load` and `domainvec predict`."""
        check_is_fitted(self)
        folder = Path(folder).expanduser()
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".partial-", dir=folder) as scratch:
            self._export.save(
                *(Path(scratch, name) for name in ("vectors.bin", "weights.npz", "model.json", "encoder"))
            )
            # Files are replaced and not written into, since a loaded model has the old vectors mapped.
            for path in sorted(Path(scratch).iterdir()):
                shutil.rmtree(folder / path.name, ignore_errors=True)
                path.replace(folder / path.name)

    def __sklearn_tags__(self) -> Any:
        tags = _takes_text(super().__sklearn_tags__())
        tags.classifier_tags.multi_label = True
        return tags


def _takes_text(tags: Any) -> Any:
    tags.input_tags.string, tags.input_tags.two_d_array = True, False
    return tags


def _values(labels: Any, classes: list[str]) -> list[Any]:
    """Each class as the caller wrote it, so that numbers and booleans come back as such."""
    if getattr(labels, "ndim", 1) == 2 and labels.shape[1] > 1:
        return [int(name) for name in classes]
    given: dict[str, Counter[Any]] = defaultdict(Counter)
    for entry in np.asarray(labels, object).ravel().tolist() if hasattr(labels, "ndim") else labels:
        for label in entry if isinstance(entry, list | tuple | set | frozenset | np.ndarray) else [entry]:
            given[spelling(as_string(label))][label.item() if isinstance(label, np.generic) else label] += 1
    values = [given[spelling(name)].most_common(1)[0][0] for name in classes]
    alike = any(all(isinstance(value, kind) for value in values) for kind in (str, int | float))
    return values if alike else classes
