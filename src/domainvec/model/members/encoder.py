"""A linear head on the whole base model's sentence vectors."""

from domainvec.model.arrays import Matrix
from domainvec.model.members.member import Body
from domainvec.model.members.vector_head import VectorHead
from domainvec.model.texts import Texts


class Transformer(VectorHead):
    title = "the encoder"

    @classmethod
    def weight(cls, body: Body) -> float:
        return 0.8 if body.encoder else 0

    def vectors(self, texts: Texts) -> Matrix:
        assert self.body.encoder
        return self.body.encoder(texts.raw)


MEMBER = Transformer
