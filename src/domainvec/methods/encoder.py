"""The encoder: the base model itself, frozen, as a rival without word vectors."""

from domainvec.classifiers.learner import Examples, Learner
from domainvec.methods.method import Method, Parts


def learner(examples: Examples, parts: Parts) -> Learner:
    from domainvec.classifiers.encoder import EncoderLearner

    assert parts.model
    return EncoderLearner(examples, parts.model)


METHOD = Method(
    "ENCODER",
    "runs the whole base model on each sentence, and weighs its output by logistic regression",
    axes=(),
    base_model="whole",
    curves=True,
    learner=learner,
)
