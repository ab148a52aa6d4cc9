"""Several of Kim's CNNs on the word vectors."""

from typing import Self

import numpy as np

from domainvec.model import cnn
from domainvec.model.arrays import Matrix, grouped, ungrouped
from domainvec.model.decision import to_logits, to_probabilities
from domainvec.model.members.member import Body, Member, Trainer
from domainvec.model.texts import Texts

NETWORKS = 3


class Cnn(Member):
    title = "CNNs on word vectors"

    @classmethod
    def weight(cls, body: Body) -> float:
        return 0.35

    @classmethod
    def fit(cls, texts: Texts, body: Body, trainer: Trainer) -> Self:
        table = body.words.table(texts.sentences.words)
        return cls(grouped({str(n): trainer.cnn(table, texts.sentences, n) for n in range(NETWORKS)}), body)

    def logits(self, texts: Texts) -> Matrix:
        table, batch = self.body.words.table(texts.sentences.words), texts.sentences.batch(range(len(texts)))
        each = (cnn.logits(weights, table, batch) for weights in ungrouped(self.arrays).values())
        multilabel = self.body.multilabel
        return to_logits(np.mean([to_probabilities(logits, multilabel) for logits in each], axis=0), multilabel)


MEMBER = Cnn
