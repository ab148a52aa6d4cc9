"""Score the exported recipe, and settle it: several CNNs on the best vectors, TF-IDF, and perhaps the encoder."""

import math
import statistics
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict

import numpy as np

from domainvec.classifiers.cnn import CnnLearner
from domainvec.classifiers.cnn_training import BATCH
from domainvec.classifiers.learner import Examples
from domainvec.data.labels.task import Task
from domainvec.data.progress import Progress
from domainvec.evaluation.loop import record
from domainvec.evaluation.measures import MEASURE, decide, score
from domainvec.evaluation.results import BlendCard, CellCard, RunCard, Scored, key
from domainvec.evaluation.scores import Scores
from domainvec.evaluation.thresholds import decide_steadily, noise
from domainvec.methods.cell import Cell
from domainvec.methods.recipe import Recipe
from domainvec.model.decision import Decision, Labels, Probabilities
from domainvec.model.members.cnn import NETWORKS

LEAST_UPDATES = 200  # an earlier epoch wins on a small dev fold only by chance, or by a tie
# The weights of the CNNs and of TF-IDF. Choosing among such weights on dev gains nothing on the mean, so a later
# pair is taken only where it is clearly better: where the vectors have failed.
MIXES = ((2, 1), (1, 2), (0, 1))
ENCODER_LEVEL = 3200  # labels at which the encoder weighs 1. At a quarter as many it weighs 2.

Members = dict[str, Probabilities]  # of cnn, tfidf and encoder


def _mixed(members: Members, shares: Mapping[str, float]) -> Probabilities:
    return np.asarray(sum(share * members[name] for name, share in shares.items()), np.float32)


def _mix(members: Members, truth: Labels, task: Task, training: Labels) -> tuple[dict[str, float], Decision]:
    """The members' shares, and the decision, from their probabilities on dev."""
    best: tuple[float, dict[str, float], Decision] | None = None
    for cnn, tfidf in MIXES:
        weights = {"cnn": 3 * cnn / (cnn + tfidf), "tfidf": 3 * tfidf / (cnn + tfidf)}
        if "encoder" in members:
            weights["encoder"] = max(1, (ENCODER_LEVEL / len(training)) ** 0.5)
        shares = {name: weight / sum(weights.values()) for name, weight in weights.items() if weight}
        mixed = _mixed(members, shares)
        decision = decide_steadily(truth, mixed, task.positive, training)
        found = score(decision, truth, mixed)
        if best is None or found > best[0] + noise(len(truth)):
            best = found, shares, decision
    assert best
    return best[1:]


def score_blend(
    cells: Mapping[Cell, Scored],
    members: Sequence[Cell],
    recipes: Callable[[Cell], Sequence[Recipe]],
    task: Task,
    seed: int = 0,
    most_epochs: int | None = None,
) -> Scored:
    """Each run blends its own choice of vectors, at its own choice of epoch and C.

    `members` are the cells beside the CNNs, and `recipes` gives a cell from each training of word2vec.
    """
    scores = Scores.collect({cell: scored.card for cell, scored in cells.items()}, {})
    progress, cards = Progress("runs", scores.runs), []
    stored: dict[str, Probabilities] = {}
    least = math.ceil(LEAST_UPDATES / math.ceil(len(task.split(0).train) / BATCH))
    least = min(least, most_epochs or least)
    pooled: dict[str, list[Probabilities]] = defaultdict(list)
    for run, pick in enumerate(scores.best()):
        train, dev, test = task.split(run)
        parts = {"cnn": pick, **{cell.method: cell for cell in members}}
        on_dev, on_test = (
            {name: cells[cell].probabilities[key(run, MEASURE, fold)] for name, cell in parts.items()}
            for fold in ("dev", "test")
        )
        chosen, trainings = cells[pick].card["runs"][run][MEASURE]["epoch"], recipes(pick)
        epochs = max(chosen, least)
        learner = CnnLearner(Examples(task.texts, len(task.classes)), trainings[run % len(trainings)].build)
        numbers = range(1 if epochs == chosen else 0, NETWORKS)  # the CNN that was scored can be the first
        networks = [learner.network(train, task.labels[train], [seed, run, number], epochs) for number in numbers]
        for found, which in ((on_dev, dev), (on_test, test)):
            found["cnn"] = np.mean([found["cnn"], *(network(which) for network in networks)][-NETWORKS:], axis=0)

        shares, tuned = _mix(on_dev, task.labels[dev], task, task.labels[train])
        mixed, card = (_mixed(on_dev, shares), _mixed(on_test, shares)), RunCard()
        plain = decide("f1", task.labels[dev], mixed[0], task.positive, task.labels[train])
        for measure, decision in (("f1", plain), (MEASURE, tuned)):
            part, arrays = record(run, task, measure, decision, *mixed, cell=str(pick), epoch=epochs, shares=shares)
            card |= part
            stored |= arrays
        cards.append(card)
        for name, probabilities in on_dev.items():
            pooled[name].append(probabilities)
        progress.add()

    def usual(cell: Cell, setting: str) -> float:
        return statistics.median_high(run[MEASURE][setting] for run in cells[cell].card["runs"])

    truth = np.concatenate([task.labels[task.split(run).dev] for run in range(scores.runs)])
    shares, decision = _mix({name: np.vstack(found) for name, found in pooled.items()}, truth, task, task.labels)
    cell = scores.recommended()
    export: BlendCard = {
        "cell": str(cell),
        "settings": {"cnn": max(usual(cell, "epoch"), least), **{m.method: usual(m, "C") for m in members}},
        "shares": shares,
        "decision": asdict(decision),
    }
    facts: CellCard = {
        "cell": "blend",
        "width": cells[cell].card["width"],
        "coverage": cells[cell].card["coverage"],
        "classes": task.classes,
        "runs": cards,
        "export": export,
    }
    return Scored(facts, stored)
