"""A linear head on DISTILLED's form for classifying."""

from typing import Self

from domainvec.model.arrays import Matrix
from domainvec.model.head import Head
from domainvec.model.members.member import Body, Member, Trainer
from domainvec.model.texts import Texts

C = 10


class Distilled(Member):
    title = "DISTILLED"

    @classmethod
    def weight(cls, body: Body, labels_per_class: float) -> float:
        return 0.8 if body.distilled else 0

    @classmethod
    def fit(cls, texts: Texts, body: Body, trainer: Trainer) -> Self:
        assert body.distilled
        return cls(trainer.linear(body.distilled(texts.raw), C)._asdict(), body)

    def logits(self, texts: Texts) -> Matrix:
        assert self.body.distilled
        return Head.of(self.arrays)(self.body.distilled(texts.raw))


MEMBER = Distilled
