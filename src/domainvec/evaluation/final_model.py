"""Train the blend on all the labels, and write it as the `best` folder."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from domainvec.classifiers import process
from domainvec.classifiers.cnn import scale_of
from domainvec.classifiers.trainer import LabelTrainer
from domainvec.data.labels.task import Task
from domainvec.evaluation.results import BlendCard
from domainvec.methods.recipe import Recipe
from domainvec.model.arrays import Arrays, grouped
from domainvec.model.classifier import MODEL, TOKENISER, Model, ModelCard
from domainvec.model.embedding import WordVectors
from domainvec.model.encoder import Encoder
from domainvec.model.members import MEMBERS
from domainvec.model.members.member import Body, Texts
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
    settings, texts = blend["settings"], Texts(task.texts)
    space = recipe.build_all(domain, cap, also=set(texts.sentences.words))
    encoder = Encoder(base_model, process.device()) if base_model and "encoder" in blend["shares"] else None
    body = Body(WordVectors(space, scale_of(recipe.build(texts.sentences.words))), task.multilabel, encoder)
    trainer = LabelTrainer(task.labels, len(task.classes), [seed, FOLDS])
    groups = {name: MEMBERS[name].fit(texts, body, trainer, settings[name]).arrays for name in blend["shares"]}
    if space.pieces:
        groups["pieces"] = space.pieces.arrays()
    card: ModelCard = {
        "cell": blend["cell"],
        "classes": task.classes,
        "decision": blend["decision"],
        "shares": blend["shares"],
        "settings": settings,
        "tokeniser": TOKENISER,
        "unknown_scale": body.words.scale,
    }
    return Export(card, space, grouped(groups), encoder)
