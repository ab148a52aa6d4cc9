"""Kim's CNN on the word vectors. An export of format 2 has several, and takes the mean of their probabilities."""

from typing import Self

import numpy as np

from domainvec.core.arrays import Arrays, Matrix, grouped, ungrouped
from domainvec.core.cnn_forward import Forward
from domainvec.core.decision import to_logits, to_probabilities
from domainvec.core.texts import Texts
from domainvec.serve.members.member import Embeddings, Member, Trainer


class Cnn(Member):
    title = "a CNN on word vectors"

    def __init__(self, arrays: Arrays, embeddings: Embeddings) -> None:
        super().__init__(arrays, embeddings)
        assert embeddings.words
        self.networks = [Forward(weights, embeddings.words.table) for weights in ungrouped(arrays).values()]

    @classmethod
    def weight(cls, embeddings: Embeddings) -> float:
        return 0.35

    @classmethod
    def fit(cls, texts: Texts, embeddings: Embeddings, trainer: Trainer) -> Self:
        assert embeddings.words
        table = embeddings.words.table(texts.sentences.words)
        return cls(grouped({"0": trainer.cnn(table, texts.sentences)}), embeddings)

    def logits(self, texts: Texts) -> Matrix:
        each = (network.logits(texts.sentences.words, texts.sentences.all) for network in self.networks)
        multilabel = self.embeddings.multilabel
        return to_logits(np.mean([to_probabilities(logits, multilabel) for logits in each], axis=0), multilabel)
