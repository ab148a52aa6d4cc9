"""Several of Kim's CNNs on the word vectors."""

from typing import Self

import numpy as np

from domainvec.model import cnn
from domainvec.model.arrays import Matrix, grouped, ungrouped
from domainvec.model.decision import to_logits, to_probabilities
from domainvec.model.members.member import Body, Member, Texts, Trainer

NETWORKS = 3


class Cnn(Member):
    title = "CNNs on word vectors"

    @classmethod
    def fit(cls, texts: Texts, body: Body, trainer: Trainer, setting: float) -> Self:
        table = body.words.table(texts.sentences.words)
        networks = {
            str(number): trainer.cnn(table, texts.sentences, number, int(setting)) for number in range(NETWORKS)
        }
        return cls(grouped(networks), body)

    def logits(self, texts: Texts) -> Matrix:
        table, batch = self.body.words.table(texts.sentences.words), texts.sentences.batch(range(len(texts.raw)))
        each = (cnn.logits(weights, table, batch) for weights in ungrouped(self.arrays).values())
        multilabel = self.body.multilabel
        return to_logits(np.mean([to_probabilities(logits, multilabel) for logits in each], axis=0), multilabel)


MEMBER = Cnn
