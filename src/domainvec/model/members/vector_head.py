"""What the members share that put a linear head on one vector of each text."""

from abc import abstractmethod
from typing import Self

from domainvec.model.arrays import Arrays, Matrix
from domainvec.model.head import Head
from domainvec.model.members.member import Body, Member, Trainer
from domainvec.model.texts import Texts

LEAST_C, MOST_C = 2, 30
USUAL_C, SHRINKAGE = 10, 0.3  # a head's logits grow about as this power of C


class VectorHead(Member):
    @classmethod
    def prepare(cls, texts: Texts, body: Body, trainer: Trainer) -> Arrays:
        """What `vectors` needs to know of the training texts."""
        return {}

    @abstractmethod
    def vectors(self, texts: Texts) -> Matrix:
        """A row of length 1 per text."""

    @classmethod
    def fit(cls, texts: Texts, body: Body, trainer: Trainer) -> Self:
        """More classes need a weaker penalty. The head is scaled back, so that one default weight suits any."""
        c = LEAST_C if body.multilabel else min(max(trainer.classes, LEAST_C), MOST_C)
        prepared, scale = cls.prepare(texts, body, trainer), (USUAL_C / c) ** SHRINKAGE
        head = trainer.linear(cls(prepared, body).vectors(texts), c)
        return cls({**prepared, **{name: scale * array for name, array in head._asdict().items()}}, body)

    def logits(self, texts: Texts) -> Matrix:
        return Head.of(self.arrays)(self.vectors(texts))
