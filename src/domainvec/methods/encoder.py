"""The encoder: the base model itself, frozen, as a rival without word vectors."""

from domainvec.classifiers import process
from domainvec.classifiers.learner import Examples, Learner
from domainvec.methods.method import Method, Parts
from domainvec.model.encoder import Encoder


def learner(examples: Examples, parts: Parts) -> Learner:
    from domainvec.classifiers.logistic import LinearLearner

    assert parts.model
    vectors = Encoder(parts.model, process.device())(examples.texts)
    return LinearLearner(lambda _: vectors, examples.classes, vectors.shape[1])


METHOD = Method(
    "ENCODER",
    "runs the whole base model on each sentence, and weighs its output by logistic regression",
    axes=(),
    base_model="whole",
    curves=True,
    learner=learner,
)
