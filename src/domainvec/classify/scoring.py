"""Score the blend, the student and the cascade on a study's runs."""

import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from domainvec.classify.blend import Blend
from domainvec.core.arrays import Matrix
from domainvec.core.decision import Decision, Labels, Probabilities, mixed_logits, to_probabilities
from domainvec.encode.fitted import FittedVectors
from domainvec.paper.cnn import coverage_of
from domainvec.paper.judging import CellCard, RunCard, Said, Scored, record
from domainvec.paper.measures import MEASURE, Indices, plain_decision
from domainvec.progress import Progress
from domainvec.read.labels.task import Task
from domainvec.serve.familiarity import flattened
from domainvec.serve.student_model import read_student


class Answers(NamedTuple):
    """A model's answers for one fold."""

    probabilities: Probabilities
    labels: Labels  # by its own decision
    plain_labels: Labels  # the likeliest classes
    decision: Decision


def _plain(task: Task) -> Decision:
    return plain_decision(len(task.classes), task.positive, task.multilabel)


def _scored(name: str, task: Task, runs: Sequence[tuple[Answers, Answers, Mapping[str, Any]]]) -> Scored:
    """Each run has its answers for dev and for test, and what it chose."""
    cards: list[RunCard] = []
    probabilities: dict[str, Probabilities] = {}
    for run, (dev, test, choices) in enumerate(runs):
        plain = [Said(fold.probabilities, fold.plain_labels) for fold in (dev, test)]
        tuned = [Said(fold.probabilities, fold.labels) for fold in (dev, test)]
        cards.append({})
        for measure, decision, (on_dev, on_test) in (("f1", _plain(task), plain), (MEASURE, test.decision, tuned)):
            card, arrays = record(run, task, measure, decision, on_dev, on_test, **choices)
            cards[run] |= card
            probabilities |= arrays
    facts: CellCard = {"cell": name, "width": None, "coverage": None, "classes": task.classes, "runs": cards}
    return Scored(facts, probabilities)


def _blend_answers(task: Task, decision: Decision, logits: Matrix, familiar: tuple[Matrix, Matrix] | None) -> Answers:
    own = to_probabilities(logits, task.multilabel)
    shown = to_probabilities(flattened(logits, *familiar, decision), task.multilabel) if familiar else own
    return Answers(shown.astype(np.float32), decision.labels(own), _plain(task).labels(own), decision)


def score_blend(blend: Blend, exported: FittedVectors, vectors_of: Callable[[int], FittedVectors], runs: int) -> Scored:
    """Score the blend as it is trained, but mix each run without its own test fold.

    `exported` are the final model's vectors, and `vectors_of` gives those of a run.
    """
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

    answers = []
    for run, cell in enumerate(cells):
        test_fold = 0 if task.card["split"] == "given" else run
        held = blend.held_out(members.defaults, held_out.__getitem__, runs, test_fold)
        mix = blend.mix(members.defaults, held, test_fold)
        dev, test = (
            _blend_answers(task, Decision(**mix["decision"]), mixed_logits(mix, fold.logits, task.multilabel), familiar)
            for fold, familiar in zip(held_out[run], familiarities[run], strict=True)
        )
        answers.append((dev, test, {"cell": cell, "shares": mix["shares"]}))
    scored = _scored("blend", task, answers)
    scored.card["width"] = exported.space.dim
    scored.card["coverage"] = coverage_of(blend.texts.sentences, exported.space.subset(blend.texts.sentences.words))
    return scored


def score_students(name: str, students: Mapping[Path, Sequence[int]], task: Task, runs: int) -> Scored:
    """Score saved students or cascades. Each folder's model answers for the folds that it has never seen."""
    parts, seconds = [], 0.0
    for folder, folds in students.items():
        model = read_student(folder)
        order = [model.card["classes"].index(name) for name in task.classes]  # the two sort capitals differently
        rows = np.flatnonzero(np.isin(task.folds, folds))
        model.predict(["the", "the first batch"])  # the first call sets things up, so it is not timed
        start = time.process_time()
        found = model.predictions(task.texts[at] for at in rows)
        seconds += time.process_time() - start
        labels = found.labels[:, order] if task.multilabel else np.argsort(order)[found.labels]
        parts.append((rows, found.probabilities[:, order], labels, model.decision.reordered(order)))

    def answers(wanted: Indices) -> Answers:
        rows, probabilities, labels, decision = next(part for part in parts if np.isin(wanted, part[0]).all())
        places = np.searchsorted(rows, wanted)
        return Answers(probabilities[places], labels[places], _plain(task).labels(probabilities[places]), decision)

    splits = map(task.split, range(runs))
    scored = _scored(name, task, [(answers(split.dev), answers(split.test), {}) for split in splits])
    held_out = sum(len(rows) for rows, *_ in parts)
    scored.card["students"] = len(parts)
    scored.card["learned_from"] = 1 - held_out / len(parts) / len(task.texts)
    scored.card["per_second"] = held_out / max(seconds, 1e-6)
    return scored
