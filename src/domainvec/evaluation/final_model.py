"""Train the blend on all the labels, and write it as the `best` folder."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from domainvec.classifiers.cnn import CnnLearner
from domainvec.classifiers.encoder import EncoderLearner
from domainvec.classifiers.learner import Examples
from domainvec.classifiers.tfidf import TfidfLearner
from domainvec.data.labels.task import Task
from domainvec.evaluation.blending import NETWORKS
from domainvec.evaluation.results import BlendCard
from domainvec.methods.recipe import Recipe
from domainvec.model.arrays import Arrays, grouped
from domainvec.model.classifier import MODEL, TOKENISER, Model, ModelCard
from domainvec.model.encoder import Encoder
from domainvec.stored import sha256
from domainvec.study import FOLDS
from domainvec.vectors.space import Space
from domainvec.vectors.writing import write_word2vec


@dataclass(frozen=True)
class Export:
    card: ModelCard
    space: Space
    arrays: Arrays
    encoder: Encoder | None

    def model(self) -> Model:
        return Model(self.card, self.space, self.arrays, self.encoder)

    def save(self, vectors: Path, weights: Path, card: Path, encoder: Path | None = None) -> None:
        write_word2vec(self.space, vectors)
        np.savez(weights, allow_pickle=False, **self.arrays)
        if self.encoder and encoder:
            self.encoder.save(encoder)
        MODEL.write(card, {**self.card, "vectors_sha256": sha256(vectors)})


def train_export(
    blend: BlendCard,
    recipe: Recipe,
    task: Task,
    domain: Collection[str],
    cap: int | None = None,
    seed: int = 0,
    base_model: Path | None = None,
) -> Export:
    """`domain` has the words of the domain text, and `cap` says how many others to keep, beside the task's."""
    examples, everything = Examples(task.texts, len(task.classes)), np.arange(len(task.texts))
    settings, learner, encoder = blend["settings"], CnnLearner(examples, recipe.build), None
    space = recipe.build_all(domain, cap, also=set(learner.sentences.words))
    groups: dict[str, Arrays] = {"tfidf": TfidfLearner(examples).weights(everything, task.labels, settings["tfidf"])}
    if "cnn" in blend["shares"]:
        for number in range(NETWORKS):
            network = learner.network(everything, task.labels, [seed, FOLDS, number], int(settings["cnn"]))
            groups[f"cnn{number}"] = network.weights
    if space.pieces:
        groups["pieces"] = space.pieces.arrays()
    if base_model and "encoder" in blend["shares"]:
        frozen = EncoderLearner(examples, base_model)
        groups["encoder"], encoder = frozen.weights(everything, task.labels, settings["encoder"]), frozen.encoder
    card: ModelCard = {
        "cell": blend["cell"],
        "classes": task.classes,
        "decision": blend["decision"],
        "shares": blend["shares"],
        "settings": settings,
        "tokeniser": TOKENISER,
        "unknown_scale": learner.scale,
    }
    return Export(card, space, grouped(groups), encoder)
