"""The real fastText. Dev chooses its settings, and whether it starts from pretrained vectors."""

import itertools
import signal
import tempfile
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import fasttext
import numpy as np

from domainvec.core.decision import Labels, Probabilities
from domainvec.core.tokeniser import tokenise
from domainvec.paper.measures import MEASURE, Indices, OnPredictor, decide, score
from domainvec.read.labels.task import Task
from domainvec.read.space import Space, write_word2vec

LABEL = "__label__"
THREADS = 12  # its own default. With fewer than 11, version 0.9.3 leaves a part of its weights uninitialised.
BUCKETS = 200_000  # as in its tutorial
OVERTIME = 30  # seconds past its budget, after which autotune is taken to have lost its clock
FIRST = {"epoch": 15, "wordNgrams": 2}
RATES = (0.1, 0.3, 1.0)
# After the start and the learning rate, each stage tries these changes to the best settings so far.
STAGES = (
    ({"epoch": 5}, {"epoch": 50}),
    ({"wordNgrams": 1}, {"wordNgrams": 3}),
    ({"minn": 3, "maxn": 6},),
)


def line_of(text: str) -> str:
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
            for probability, label in self.model.f.predict(f"{line_of(self.task.texts[at])}\n", -1, 0.0, "strict"):
                row[int(label.removeprefix(LABEL))] = probability
        return result


class Learner:
    setting = "trial"

    def __init__(self, task: Task, pretrained: Space, autotune: int = 0) -> None:
        """With `autotune`, the last trial is what fastText's own search finds in so many seconds."""
        self.task, self.autotune = task, autotune
        self.pretrained = pretrained.subset(dict.fromkeys(" ".join(map(line_of, task.texts)).split()))

    def _write(self, path: Path, which: Indices) -> str:
        lines = (f"{LABEL}{self.task.labels[at]} {line_of(self.task.texts[at])}\n" for at in which)
        path.write_text("".join(lines), encoding="utf-8")
        return str(path)

    def _dev_score(self, classifier: Classifier, dev: Indices, training: Labels) -> float:
        truth, on_dev = self.task.labels[dev], classifier(dev)
        return score(decide(MEASURE, truth, on_dev, self.task.positive, training), truth, on_dev)

    def fit(self, train: Indices, labels: Labels, seed: Sequence[int], offer: OnPredictor) -> None:
        run, positive = seed[-1], self.task.positive
        dev, trials = self.task.split(run).dev, []
        with tempfile.TemporaryDirectory() as folder:
            shuffled = np.random.default_rng(seed).permutation(train)  # fastText reads in the file's order
            common = {"input": self._write(Path(folder, "train"), shuffled), "dim": self.pretrained.dim}
            common |= {"bucket": BUCKETS, "thread": THREADS, "verbose": 0, "seed": run}
            write_word2vec(self.pretrained, vectors := Path(folder, "vectors"))

            def attempt(settings: dict[str, Any]) -> None:
                classifier = Classifier(fasttext.train_supervised(**common, **settings), self.task)
                offer(len(trials), classifier)
                trials.append((self._dev_score(classifier, dev, labels), settings))

            def best() -> dict[str, Any]:
                return max(trials, key=lambda trial: trial[0])[1]

            for start, rate in itertools.product(("", str(vectors)), RATES):
                attempt(FIRST | {"pretrainedVectors": start, "lr": rate})
            for stage in STAGES:
                for settings in [best() | change for change in stage]:
                    attempt(settings)
            if self.autotune:
                search = {
                    "pretrainedVectors": best()["pretrainedVectors"],
                    "autotuneValidationFile": self._write(Path(folder, "dev"), dev),
                    "autotuneMetric": "f1" if positive is None else f"f1:{LABEL}{positive}",
                    "autotuneDuration": self.autotune,
                    "wordNgrams": 2,  # a trial without n-grams would drop the buckets, and the next divide by zero
                }
                offer(len(trials), Classifier(autotuned(self.autotune + OVERTIME, **common, **search), self.task))
