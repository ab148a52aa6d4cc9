"""The encoder: the base model itself, frozen, as a rival without word vectors."""

from collections import Counter

from domainvec.classifiers import process
from domainvec.classifiers.learner import Examples, Learner
from domainvec.methods.method import Method, Parts
from domainvec.model.tokeniser import tokenise
from domainvec.model.transformer import Transformer
from domainvec.vectors.scripts import check_scripts


def learner(examples: Examples, parts: Parts) -> Learner:
    from domainvec.classifiers.logistic import LinearLearner

    assert parts.model
    encoder = Transformer(parts.model, process.device())
    check_scripts(encoder.tokeniser, Counter(word for text in examples.texts for word in tokenise(text)), labelled=True)
    vectors = encoder(examples.texts)
    return LinearLearner(lambda _: vectors, examples.classes, vectors.shape[1])


METHOD = Method(
    "ENCODER",
    "runs the whole base model on each sentence, and weighs its output by logistic regression",
    axes=(),
    base_model="whole",
    curves=True,
    learner=learner,
)
