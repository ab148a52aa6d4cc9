"""What a member of the blend is, and what it is given."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, Protocol, Self

from domainvec.model.arrays import Arrays, Matrix
from domainvec.model.embedding import Sentences, WordVectors
from domainvec.model.encoder import Encoder
from domainvec.model.head import Head
from domainvec.model.tokeniser import tokenise


@dataclass(frozen=True)
class Body:
    """What was learned without labels, and what the members therefore share."""

    words: WordVectors
    multilabel: bool
    encoder: Encoder | None = None


@dataclass(frozen=True)
class Texts:
    """Texts, tokenised once for all the members."""

    raw: Sequence[str]
    tokenise: Callable[[str], list[str]] = tokenise

    @cached_property
    def tokens(self) -> list[list[str]]:
        return [self.tokenise(text) for text in self.raw]

    @cached_property
    def sentences(self) -> Sentences:
        return Sentences(self.tokens)


class Trainer(Protocol):
    """Fits to the labels of the training texts. It is handed in, since a server has no library that trains."""

    def linear(self, features: Any, penalty: float) -> Head: ...

    def cnn(self, table: Matrix, sentences: Sentences, number: int, epochs: int) -> Arrays: ...

    def tfidf(self, texts: Sequence[str], penalty: float) -> Arrays: ...


class Member(ABC):
    title: ClassVar[str]

    def __init__(self, arrays: Arrays, body: Body) -> None:
        self.arrays, self.body = arrays, body

    @classmethod
    @abstractmethod
    def fit(cls, texts: Texts, body: Body, trainer: Trainer, setting: float) -> Self: ...

    @abstractmethod
    def logits(self, texts: Texts) -> Matrix:
        """A row per text, and a column per class."""
