"""Score the blend as it is trained, but with each run on its own vectors, and mixed without its own test fold."""

from collections.abc import Callable
from functools import partial

import numpy as np

from domainvec.classify.blend import Blend
from domainvec.core.arrays import Matrix
from domainvec.core.decision import Decision, Probabilities, mixed_logits, to_probabilities
from domainvec.encode.fitted import FittedVectors
from domainvec.paper.cell_scores import CellCard, RunCard, Scored
from domainvec.paper.cnn import coverage_of
from domainvec.paper.judging import Said, record
from domainvec.paper.measures import MEASURE, plain_decision
from domainvec.progress import Progress
from domainvec.serve.familiarity import flattened


def score_blend(blend: Blend, exported: FittedVectors, vectors_of: Callable[[int], FittedVectors], runs: int) -> Scored:
    """`exported` are the final model's vectors, and `vectors_of` gives those of a run."""
    task = blend.task
    progress = Progress("runs", runs)
    cells, held_out, familiarities = [], [], []
    for run in range(runs):
        vectors = vectors_of(run)
        members = blend.members(vectors)
        cells.append(vectors.cell)
        held_out.append(blend.hold_out(members, run))
        known = blend.familiarity(vectors, run)
        held_texts = [blend.texts.take(fold.rows) for fold in held_out[run]]
        familiarities.append([(known(texts), known.sizes) if known else None for texts in held_texts])
        progress.add()
    defaults = members.defaults

    def said(decision: Decision, logits: Matrix, familiarity: tuple[Matrix, Matrix] | None) -> Said:
        shown = flattened(logits, *familiarity, decision) if familiarity else logits
        labels = decision.labels(to_probabilities(logits, task.multilabel))
        return Said(to_probabilities(shown, task.multilabel).astype(np.float32), labels)

    plain = plain_decision(len(task.classes), task.positive, task.multilabel)
    cards: list[RunCard] = []
    probabilities: dict[str, Probabilities] = {}
    for run, cell in enumerate(cells):
        test_fold = 0 if task.card["split"] == "given" else run
        mix = blend.mix(defaults, blend.held_out(defaults, held_out.__getitem__, runs, test_fold), test_fold)
        logits = [mixed_logits(mix, fold.logits, task.multilabel) for fold in held_out[run]]
        cards.append({})
        for measure, decision in (("f1", plain), (MEASURE, Decision(**mix["decision"]))):
            dev, test = map(partial(said, decision), logits, familiarities[run])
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
