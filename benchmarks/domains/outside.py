"""Score an outside rival on a study's folds: python -m benchmarks.domains.outside --help"""

import argparse
import json
import time
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.domains.studies import OUTSIDE, task_of
from benchmarks.few_labels.rivals import wordllama_vectors
from benchmarks.timing import per_second, timed
from domainvec.classify.logistic import LinearLearner
from domainvec.core.arrays import unit
from domainvec.paper.judging import choose
from domainvec.paper.measures import MEASURE, Predictor
from domainvec.read.labels.task import Task
from domainvec.read.space import Space


def _score(learner: Any, task: Task, runs: int, seed: int = 0) -> tuple[dict[str, Any], Predictor]:
    """Through the loop of our own methods, so a rival too gets its threshold or class weights from dev.

    Gives the card, and the last run's predictor.
    """
    cards, start = [], time.process_time()
    for run in range(runs):
        card, choices = {}, choose(learner, task, run, seed)
        for measure, choice in choices.items():
            card |= choice.record(run, task, measure, learner.setting)[0]
        cards.append(card)
    return {"classes": task.classes, "runs": cards, "seconds": time.process_time() - start}, choices[MEASURE].predictor


def fasttext(task: Task, runs: int, pretrained: Space, autotune: int = 0) -> dict[str, Any]:
    from benchmarks.domains.rival_fasttext import Learner

    card, predictor = _score(Learner(task, pretrained, autotune), task, runs)
    return card | {"per_second": per_second(predictor, np.arange(len(task.texts)))}


def wordllama(task: Task, runs: int) -> dict[str, Any]:
    """With the head and the penalties that the frozen encoder has."""
    vectors, speed = timed(wordllama_vectors(), task.texts)
    features = unit(vectors)
    return _score(LinearLearner(lambda _: features, len(task.classes)), task, runs)[0] | {"per_second": speed}


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("rival", choices=OUTSIDE)
    parser.add_argument("study", type=Path, help="its results folder")
    parser.add_argument("output", type=Path)
    parser.add_argument("--runs", type=int, default=10)
    parser.add_argument("--pretrained", type=Path, help="the space that fastText may start from")
    parser.add_argument("--autotune", type=int, default=0, help="the seconds of fastText's autotune in each run")
    given = parser.parse_args()
    if given.rival == "fasttext":
        scored = fasttext(task_of(given.study), given.runs, Space.load(given.pretrained), given.autotune)
    else:
        scored = wordllama(task_of(given.study), given.runs)
    given.output.write_text(json.dumps(scored))
