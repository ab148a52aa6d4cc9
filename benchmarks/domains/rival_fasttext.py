"""The real fastText. Dev chooses among settings in its tutorial's ranges, and what its autotune finds."""

import signal
import tempfile
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import fasttext
import numpy as np

from domainvec.classifiers.learner import Indices, OnPredictor
from domainvec.data.labels.task import Task
from domainvec.model.decision import Labels, Probabilities
from domainvec.model.tokeniser import tokenise

LABEL = "__label__"
THREADS = 12  # its own default. With fewer than 11, version 0.9.3 leaves a part of its weights uninitialised.
SIZE = {"dim": 50, "bucket": 200_000}  # the tutorial's. Fixed, they leave autotune time for more trials.
OVERTIME = 30  # seconds past its budget, after which autotune is taken to have lost its clock
SETTINGS = (
    {"lr": 0.5, "epoch": 10, "wordNgrams": 1},
    {"lr": 0.5, "epoch": 5, "wordNgrams": 2},
    {"lr": 0.5, "epoch": 25, "wordNgrams": 2},
    {"lr": 1.0, "epoch": 25, "wordNgrams": 3},
    {"lr": 1.0, "epoch": 15, "wordNgrams": 2, "minn": 3, "maxn": 6},
)


def _line(text: str) -> str:
    """Our tokens, since fastText splits at spaces alone and asks for cleaned text."""
    return " ".join(tokenise(text)).replace(LABEL, "")


def autotuned(limit: float, **settings: Any) -> Any:
    """In 0.9.3, autotune's clock can lose a race as it starts, and the search then never ends.

    Ctrl-C's signal ends it as the clock would have, and does nothing to a search that is over.
    """
    alarm = threading.Timer(limit, signal.raise_signal, [signal.SIGINT])
    alarm.start()
    try:
        return fasttext.train_supervised(**settings)
    finally:
        alarm.cancel()
        signal.signal(signal.SIGINT, signal.getsignal(signal.SIGINT))  # fastText leaves its own handler in place


class Classifier:
    def __init__(self, model: Any, task: Task) -> None:
        self.model, self.task = model, task

    def __call__(self, which: Indices) -> Probabilities:
        result = np.zeros((len(which), len(self.task.classes)), np.float32)
        for row, at in zip(result, which, strict=True):
            # The wrapper's own `predict` fails on NumPy 2.
            for probability, label in self.model.f.predict(f"{_line(self.task.texts[at])}\n", -1, 0.0, "strict"):
                row[int(label.removeprefix(LABEL))] = probability
        return result


class Learner:
    setting = "settings"  # a place in SETTINGS, or the next for autotune's

    def __init__(self, task: Task, seconds: int) -> None:
        self.task, self.seconds = task, seconds

    def _write(self, path: Path, which: Indices) -> str:
        lines = (f"{LABEL}{self.task.labels[at]} {_line(self.task.texts[at])}\n" for at in which)
        path.write_text("".join(lines), encoding="utf-8")
        return str(path)

    def fit(self, train: Indices, labels: Labels, seed: Sequence[int], offer: OnPredictor) -> None:
        run, positive = seed[-1], self.task.positive
        with tempfile.TemporaryDirectory() as folder:
            shuffled = np.random.default_rng(seed).permutation(train)  # fastText reads in the file's order
            common = {"input": self._write(Path(folder, "train"), shuffled), "thread": THREADS, "verbose": 0, **SIZE}
            autotune = {
                "autotuneValidationFile": self._write(Path(folder, "dev"), self.task.split(run).dev),
                "autotuneMetric": "f1" if positive is None else f"f1:{LABEL}{positive}",
                "autotuneDuration": self.seconds,
                "wordNgrams": 2,  # a trial without n-grams would drop the fixed buckets, and the next divide by zero
            }
            for number, settings in enumerate(SETTINGS):
                offer(number, Classifier(fasttext.train_supervised(**common, **settings, seed=run), self.task))
            tuned = autotuned(self.seconds + OVERTIME, **common, **autotune, seed=run)
            offer(len(SETTINGS), Classifier(tuned, self.task))
