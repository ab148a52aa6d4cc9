"""The real model2vec: distilled from the base model, then trained whole, with early stopping on dev."""

import sys
from collections.abc import Sequence
from pathlib import Path

from model2vec import StaticModel
from model2vec.train import StaticModelForClassification

from domainvec.classifiers.learner import Indices, OnPredictor
from domainvec.data.labels.task import Task
from domainvec.model.decision import Labels


def distil(base_model: str, folder: str) -> None:
    from model2vec.distill import distill_from_model
    from transformers import AutoModel, AutoTokenizer

    model, tokeniser = AutoModel.from_pretrained(base_model), AutoTokenizer.from_pretrained(base_model)
    distill_from_model(model, tokeniser, device="cpu").save_pretrained(folder)


class Learner:
    setting = "model"

    def __init__(self, task: Task, distilled: Path) -> None:
        self.task, self.static = task, StaticModel.from_pretrained(distilled)

    def _texts(self, which: Indices) -> list[str]:
        return [self.task.texts[at] for at in which]

    def fit(self, train: Indices, labels: Labels, seed: Sequence[int], offer: OnPredictor) -> None:
        run = seed[-1]
        dev, model = self.task.split(run).dev, StaticModelForClassification.from_static_model(model=self.static)
        on_dev = {"X_val": self._texts(dev), "y_val": self.task.labels[dev].tolist()}
        model.fit(self._texts(train), labels.tolist(), **on_dev, device="cpu", random_seed=run)
        offer(0, lambda which: model.predict_proba(self._texts(which), batch_size=64))


if __name__ == "__main__":
    distil(*sys.argv[1:])
