"""A linear head on DISTILLED's form for classifying."""

from domainvec.model.arrays import Matrix
from domainvec.model.members.member import Body
from domainvec.model.members.vector_head import VectorHead
from domainvec.model.texts import Texts


class Distilled(VectorHead):
    title = "DISTILLED"

    @classmethod
    def weight(cls, body: Body) -> float:
        return 0.8 if body.distilled else 0

    def vectors(self, texts: Texts) -> Matrix:
        assert self.body.distilled
        return self.body.distilled.vectors(texts)


MEMBER = Distilled
