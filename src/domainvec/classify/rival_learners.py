"""The methods without word vectors: the exported models, and two of the blend's members alone, with C chosen on dev."""

from collections import Counter
from collections.abc import Callable, Sequence

from domainvec import process
from domainvec.core.arrays import Matrix
from domainvec.core.head import Sparse
from domainvec.core.texts import Texts
from domainvec.core.tokeniser import tokenise
from domainvec.encode.scripts import check_scripts
from domainvec.paper.learner import Indices, Learner
from domainvec.paper.method import Method, Parts
from domainvec.serve.members.linear import DistilledHead, LinearMember, TransformerHead
from domainvec.serve.members.member import Embeddings
from domainvec.serve.transformer import Transformer


def _alone(
    member: type[LinearMember],
    texts: Sequence[str],
    classes: int,
    embeddings_for: Callable[[Indices], Embeddings],
    width: int | None = None,
) -> Learner:
    """A rival is never saved, so it may use the words of a single text too."""
    from domainvec.classify.logistic import LinearLearner

    every_text = Texts(texts)

    def features(train: Indices) -> Matrix | Sparse:
        embeddings = embeddings_for(train)
        prepared = member.prepare(every_text.take(train), embeddings, classes, sources=None)
        return member(prepared, embeddings).features(every_text)

    return LinearLearner(features, classes, width)


def distilled(texts: Sequence[str], classes: int, parts: Parts) -> Learner:
    from domainvec.encode.distilled_tables import DistilledTables

    assert parts.model
    tables = DistilledTables(parts.model, texts)
    width = tables.pairs.table.shape[1]
    return _alone(DistilledHead, texts, classes, lambda train: Embeddings(pairs=tables.for_run(train)[0]), width)


def transformer(texts: Sequence[str], classes: int, parts: Parts) -> Learner:
    assert parts.model
    model = Transformer(parts.model, process.device())
    check_scripts(model.tokeniser, Counter(word for text in texts for word in tokenise(text)), labelled=True)
    vectors = model(texts)
    return _alone(
        TransformerHead, texts, classes, lambda _: Embeddings(transformer=lambda _: vectors), vectors.shape[1]
    )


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
