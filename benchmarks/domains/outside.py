"""Score an outside rival on a study's folds: python -m benchmarks.domains.outside --help"""

import argparse
import json
import time
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.domains.costs import SAMPLE, per_second
from benchmarks.domains.studies import OUTSIDE
from domainvec.data.labels.task import Task
from domainvec.evaluation.loop import choose, record
from domainvec.evaluation.measures import MEASURE


def score(learner: Any, task: Task, runs: int, seed: int = 0) -> dict[str, Any]:
    """Through the loop of our own methods, so a rival too gets its threshold or class weights from dev."""
    cards, start = [], time.process_time()
    for run in range(runs):
        card, choices = {}, choose(learner, task, run, seed)
        for measure, choice in choices.items():
            on_test, chosen = choice.predictor(task.split(run).test), {learner.setting: choice.setting}
            card |= record(run, task, measure, choice.decision, choice.on_dev, on_test, **chosen)[0]
        cards.append(card)
    seconds, sample = time.process_time() - start, np.arange(len(task.texts))[SAMPLE]
    speed = per_second(lambda: choices[MEASURE].predictor(sample), len(sample))
    return {"classes": task.classes, "runs": cards, "seconds": seconds, "per_second": speed}


def learner_for(rival: str, task: Task, distilled: Path | None, seconds: int) -> Any:
    if rival == "fasttext":
        from benchmarks.domains import rival_fasttext

        return rival_fasttext.Learner(task, seconds)
    from benchmarks.domains import rival_model2vec

    assert distilled
    return rival_model2vec.Learner(task, distilled)


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("rival", choices=OUTSIDE)
    parser.add_argument("study", type=Path, help="its results folder")
    parser.add_argument("output", type=Path)
    parser.add_argument("--runs", type=int, default=10)
    parser.add_argument("--distilled", type=Path, help="model2vec's folder")
    parser.add_argument("--autotune", type=int, default=300, help="fastText's seconds for each run")
    given = parser.parse_args()
    task = Task.load(given.study / "task.csv", given.study / "work/task.json")
    scored = score(learner_for(given.rival, task, given.distilled, given.autotune), task, given.runs)
    given.output.write_text(json.dumps(scored))
