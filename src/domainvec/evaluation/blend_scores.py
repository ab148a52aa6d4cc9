"""Score the blend as it is trained, but with each run on its own vectors, and mixed without its own test fold."""

from collections.abc import Callable

from domainvec.classifiers.blend import Blend, default_weights
from domainvec.classifiers.cnn import coverage_of
from domainvec.classifiers.measures import MEASURE, plain_decision
from domainvec.data.progress import Progress
from domainvec.evaluation.loop import record
from domainvec.evaluation.results import CellCard, RunCard, Scored
from domainvec.model.decision import Decision, Probabilities, mixed
from domainvec.vectors.fitted import FittedVectors


def score_blend(blend: Blend, exported: FittedVectors, vectors_of: Callable[[int], FittedVectors], runs: int) -> Scored:
    """`exported` are the final model's vectors, and `vectors_of` gives those of a run."""
    task = blend.task
    progress = Progress("runs", runs)
    cells, held_out = [], []
    for run in range(runs):
        vectors = vectors_of(run)
        embeddings = blend.embeddings(vectors)
        cells.append(vectors.cell)
        held_out.append(blend.hold_out(embeddings, run))
        progress.add()
    defaults = default_weights(embeddings)

    plain = plain_decision(len(task.classes), task.positive, task.multilabel)
    cards: list[RunCard] = []
    probabilities: dict[str, Probabilities] = {}
    for run, cell in enumerate(cells):
        mix = blend.mix(defaults, held_out.__getitem__, runs, without=run)
        dev, test = (mixed(mix, fold.logits, task.multilabel) for fold in held_out[run])
        cards.append({})
        for measure, decision in (("f1", plain), (MEASURE, Decision(**mix["decision"]))):
            card, arrays = record(run, task, measure, decision, dev, test, cell=cell, shares=mix["shares"])
            cards[run] |= card
            probabilities |= arrays
    facts: CellCard = {
        "cell": "blend",
        "width": exported.space.dim,
        "coverage": coverage_of(blend.texts.sentences, exported.space.subset(blend.texts.sentences.words)),
        "classes": task.classes,
        "runs": cards,
    }
    return Scored(facts, probabilities)
