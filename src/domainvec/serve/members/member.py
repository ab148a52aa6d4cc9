"""What a member of the blend is, and what it is given."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from domainvec.core.arrays import Arrays, Matrix
from domainvec.core.embedding import Sentences, WordVectors
from domainvec.core.head import Head, Sparse
from domainvec.core.texts import Texts
from domainvec.serve.pair_encoder import PairEncoder


@dataclass(frozen=True)
class Embeddings:
    """The vectors that were learned without labels, which any member may use, and the kind of the task."""

    multilabel: bool = False
    words: WordVectors | None = None
    pairs: PairEncoder | None = None  # DISTILLED's table for classifying
    transformer: Callable[[Sequence[str]], Matrix] | None = None


class Trainer(Protocol):
    """Fits to the labels of the training texts. It is handed in, since a server has no library that trains.

    The logits of what it fits take all classes to be of one size.
    """

    @property
    def classes(self) -> int: ...

    @property
    def multilabel(self) -> bool: ...

    @property
    def sources(self) -> NDArray[np.int64]:
        """A number for each text, which near copies share. A word that a member stores needs three sources."""

    def linear(self, features: Matrix | Sparse, c: float) -> Head:
        """Logistic regression, with scikit-learn's C."""

    def cnn(self, table: Matrix, sentences: Sentences) -> Arrays:
        """Kim's CNN."""


class Member(ABC):
    """A classifier that is nothing but its `arrays`, from which a server builds it again."""

    title: ClassVar[str]  # as the answer names it

    def __init__(self, arrays: Arrays, embeddings: Embeddings) -> None:
        self.arrays = arrays
        self.embeddings = embeddings

    @classmethod
    def weight(cls, embeddings: Embeddings) -> float:
        """The factor on its logits until held-out texts show a better one. With 0 it stays out of the blend."""
        return 0.2

    @classmethod
    @abstractmethod
    def fit(cls, texts: Texts, embeddings: Embeddings, trainer: Trainer) -> Self: ...

    @abstractmethod
    def logits(self, texts: Texts) -> Matrix:
        """A row per text, and a column per class."""
