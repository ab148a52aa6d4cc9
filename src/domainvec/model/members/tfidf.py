"""A linear head on TF-IDF."""

from typing import Self

from domainvec.model.arrays import Arrays, Matrix
from domainvec.model.head import Head
from domainvec.model.members.member import Body, Member, Trainer
from domainvec.model.terms import Terms
from domainvec.model.texts import Texts

C = 5


class Tfidf(Member):
    title = "TF-IDF"

    def __init__(self, arrays: Arrays, body: Body) -> None:
        super().__init__(arrays, body)
        self.terms, self.head = Terms.of(arrays), Head.of(arrays)

    @classmethod
    def fit(cls, texts: Texts, body: Body, trainer: Trainer) -> Self:
        terms = Terms.fit(texts, trainer.classes, trainer.sources)
        return cls({**terms.arrays(), **trainer.linear(terms.features(texts), C)._asdict()}, body)

    def logits(self, texts: Texts) -> Matrix:
        return self.head(self.terms.features(texts))


MEMBER = Tfidf
