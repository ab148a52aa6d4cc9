"""`DomainVectors`, and how the other estimators come by theirs."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import ValidationError
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.frozen import FrozenEstimator
from sklearn.utils.validation import check_is_fitted

from domainvec.core.arrays import Matrix
from domainvec.core.texts import checked
from domainvec.core.tokeniser import tokenise
from domainvec.encode.fitted import FittedVectors
from domainvec.encode.fitting import vectors_from_texts
from domainvec.encode.hub import place, teacher_of
from domainvec.encode.teacher import Teacher
from domainvec.errors import InputError, whole_number
from domainvec.paper.method import DIM
from domainvec.read.space import save_word2vec
from domainvec.read.text.reading import texts_given
from domainvec.saving import save_folder
from domainvec.serve import static_encoder
from domainvec.settings import AUTO, Word2VecSettings
from domainvec.stored import read_whole

MAX_SEED = 2**31 - 1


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
        """Give these vectors, or else the fitted ones that they were cloned from."""
        return self if hasattr(self, "words_") else getattr(self, "_earlier", None)

    def _word2vec(self) -> Word2VecSettings:
        try:
            return Word2VecSettings(engine="numba", epochs=self.epochs, min_count=self.min_count, window=self.window)
        except ValidationError as invalid:
            fault = invalid.errors()[0]
            raise InputError(f"{fault['loc'][0]} is {fault['input']!r}: {fault['msg']}.") from None

    def _fit(self, texts: Iterable[str], any_size: bool = False) -> Self:
        settings = self._word2vec()
        seed = whole_number("seed", self.seed, 0, MAX_SEED)
        threads = whole_number("threads", self.threads, 1, 1024)
        dim = None if self.dim is None else whole_number("dim", self.dim, 1, int(DIM.limits[1]))
        base_model = place(str(self.base_model), self.revision) if self.base_model else None
        found = teacher_of(base_model, self.teacher)
        table = base_model.cached(table_only=True) if base_model else None
        teacher = Teacher(found.cached(), self.device) if found else None
        fitted = vectors_from_texts(
            texts, settings, table, teacher, dim=dim, seed=seed, threads=threads, any_size=any_size
        )
        return self._take(fitted)

    def _take(self, fitted: FittedVectors) -> Self:
        self._fitted = fitted
        self._settings = self.get_params()
        self._earlier = None
        self.words_: list[str] = fitted.space.words
        self.vectors_: Matrix = fitted.space.matrix
        return self

    def _teacher(self) -> Teacher:
        """Open the very model that these vectors were distilled from."""
        name = self.base_model if self.teacher == AUTO else self.teacher
        commit = self._fitted.models["teacher"]["revision"]
        return Teacher(place(str(name), commit, key="teacher").cached(), self.device)

    def fit(self, X: Iterable[str] | Path, y: Any = None) -> Self:
        """Learn from unlabelled texts.

        Args:
            X: Sentences or whole documents, or the path of a file or folder of them. Duplicates count once.
            y: Unused.

        Returns:
            These vectors, fitted.
        """
        return self._fit(texts_given(X))

    def fit_transform(self, X: Iterable[str] | Path, y: Any = None) -> Matrix:
        """Learn from texts, and turn them into vectors.

        Args:
            X: Whatever `fit` takes.
            y: Unused.

        Returns:
            What `transform` gives for them.
        """
        texts = list(texts_given(X))
        self.fit(texts)
        # With `set_output`, `transform` would number the rows anew, and scikit-learn would keep that for X's index.
        return self._fitted.encoder.transform(texts)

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

        def read(folder: Path) -> Any:
            return cls(**static_encoder.read_card(folder)["settings"])._take(FittedVectors.load(folder))

        return read_whole(Path(folder).expanduser() / static_encoder.CARD, read)

    def __sklearn_tags__(self) -> Any:
        return takes_text(super().__sklearn_tags__())


def vectors_for(given: Any, texts: Iterable[str], seed: int) -> DomainVectors:
    """Fitted vectors are used as they are. Others are fitted to the texts, in a clone."""
    vectors = given.estimator if isinstance(given, FrozenEstimator) else given
    vectors = DomainVectors(min_count=2, seed=seed) if vectors is None else vectors
    if not isinstance(vectors, DomainVectors):
        raise InputError(f"vectors should be DomainVectors, but is a {type(vectors).__name__}.")
    if (fitted := vectors._original()) is None:
        return clone(vectors)._fit(texts, any_size=True)
    if fitted._settings != vectors.get_params():
        raise InputError("The vectors are fitted already, so new settings have no effect. Fit one for each setting.")
    return fitted


def takes_text(tags: Any) -> Any:
    tags.input_tags.string, tags.input_tags.two_d_array = True, False
    return tags
