"""A linear head on the whole base model's sentence vectors."""

from typing import Self

from domainvec.model.arrays import Matrix
from domainvec.model.head import Head
from domainvec.model.members.member import Body, Member, Trainer
from domainvec.model.texts import Texts

C = 10


class Transformer(Member):
    title = "the encoder"

    @classmethod
    def weight(cls, body: Body, labels_per_class: float) -> float:
        return 0.8 if body.encoder else 0

    @classmethod
    def fit(cls, texts: Texts, body: Body, trainer: Trainer) -> Self:
        assert body.encoder
        return cls(trainer.linear(body.encoder(texts.raw), C)._asdict(), body)

    def logits(self, texts: Texts) -> Matrix:
        assert self.body.encoder
        return Head.of(self.arrays)(self.body.encoder(texts.raw))


MEMBER = Transformer
