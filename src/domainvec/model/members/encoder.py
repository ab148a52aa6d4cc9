"""A linear head on the whole base model's sentence vectors."""

from typing import Self

from domainvec.model.arrays import Matrix
from domainvec.model.head import Head
from domainvec.model.members.member import Body, Member, Texts, Trainer


class Transformer(Member):
    title = "the encoder"

    @classmethod
    def fit(cls, texts: Texts, body: Body, trainer: Trainer, setting: float) -> Self:
        assert body.encoder
        return cls(trainer.linear(body.encoder(texts.raw), setting)._asdict(), body)

    def logits(self, texts: Texts) -> Matrix:
        assert self.body.encoder
        return Head.of(self.arrays)(self.body.encoder(texts.raw))


MEMBER = Transformer
