"""The methods without word vectors: the exported models, and DISTILLED and ENCODER, with C chosen on dev."""

from collections import Counter
from collections.abc import Sequence

from domainvec import process
from domainvec.core.texts import Texts
from domainvec.core.tokeniser import tokenise
from domainvec.encode.scripts import check_scripts
from domainvec.paper.measures import Learner
from domainvec.paper.method import Method, Parts
from domainvec.serve.transformer import Transformer


def distilled(texts: Sequence[str], classes: int, parts: Parts) -> Learner:
    from domainvec.classify.logistic import LinearLearner
    from domainvec.encode.distillation import DistilledTables

    assert parts.model
    tables, every_text = DistilledTables(parts.model, texts), Texts(texts)
    return LinearLearner(
        lambda train: tables.for_run(train)[0].vectors(every_text), classes, tables.pairs.table.shape[1]
    )


def transformer(texts: Sequence[str], classes: int, parts: Parts) -> Learner:
    from domainvec.classify.logistic import LinearLearner

    assert parts.model
    model = Transformer(parts.model, process.device())
    check_scripts(model.tokeniser, Counter(word for text in texts for word in tokenise(text)), labelled=True)
    vectors = model(texts)
    return LinearLearner(lambda _: vectors, classes, vectors.shape[1])


METHODS = {
    "distilled": Method(
        "DISTILLED",
        "is a table that learned a sentence encoder's vectors of the domain text, weighed by logistic regression",
        axes=(),
        teacher=True,
        curves=True,
        learner=distilled,
        beats=("general", "domain", "tfidf", "encoder"),
    ),
    "encoder": Method(
        "ENCODER",
        "runs the whole base model on each sentence, and weighs its output by logistic regression",
        axes=(),
        base_model="whole",
        curves=True,
        learner=transformer,
    ),
    "blend": Method(
        "BLEND",
        "is a mix of classifiers on the best vectors, on TF-IDF and, given a teacher, on DISTILLED",
        axes=(),
        blends=True,
        beats=(),
    ),
    "student": Method(
        "STUDENT",
        "is one small network, which learned from the blend and from the teacher, after that was tuned on the labels",
        axes=(),
        blends=True,
        beats=(),
    ),
    "cascade": Method(
        "CASCADE", "is the student, with the tuned teacher where the student is unsure", axes=(), blends=True, beats=()
    ),
}
