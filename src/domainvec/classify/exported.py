"""The `best` folder: `vectors.bin`, `weights.npz` and `model.json`. It holds no pickle and no path."""

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch

from domainvec.classify.cnn import KimCNN
from domainvec.classify.embedding import Sentences, embed
from domainvec.classify.measures import Rule
from domainvec.classify.training import Judge
from domainvec.errors import InputError
from domainvec.sources.checksums import sha256
from domainvec.stored import read_json, write_json
from domainvec.study import Source
from domainvec.task.labelled import limited_tokens
from domainvec.vectors.combine import Recipe
from domainvec.vectors.export import write_word2vec
from domainvec.vectors.formats import read_vectors
from domainvec.vectors.space import Space

TEXTS_AT_ONCE = 1000


def export(judge: Judge, recipe: Recipe, max_general_only: int, vectors: Path, weights: Path, facts: Path) -> None:
    """Store run 0's model, with the epoch and threshold that were best on its dev fold."""
    model, choices = judge.fit(0)
    choice = choices["tuned_f1"]
    model.load_state_dict(choice.weights)
    probabilities = model.probabilities(judge.sentences, judge.task.split(0).test)
    write_word2vec(recipe.build_all(max_general_only, also=set(judge.sentences.words)), vectors)
    np.savez(weights, allow_pickle=False, **{name: value.cpu().numpy() for name, value in choice.weights.items()})
    write_json(
        facts,
        {
            "cell": str(recipe.cell),
            "classes": judge.task.classes,
            "positive": choice.rule.positive,
            "threshold": choice.rule.threshold,
            "unknown_scale": judge.scale,
            "epoch": choice.epoch,
            "vectors_sha256": sha256(vectors),
            "fold_0_probabilities": probabilities.astype(float).round(6).tolist(),
        },
    )


@dataclass(frozen=True)
class Model:
    space: Space
    network: KimCNN
    classes: list[str]
    rule: Rule
    scale: float

    @classmethod
    def load(cls, folder: Path) -> "Model":
        for name in ("vectors.bin", "model.json", "weights.npz"):
            if not (folder / name).is_file():
                raise InputError(f"{folder} has no {name}. Give results/NAME/best of a finished study with a task.")
        facts = read_json(folder / "model.json")
        if sha256(folder / "vectors.bin") != facts["vectors_sha256"]:
            raise InputError(
                f"{folder}/vectors.bin is not the file that the model was trained on. Run its study again."
            )
        words, rows = zip(*read_vectors(Source(path=str(folder / "vectors.bin"))), strict=True)
        space = Space(list(words), np.stack(rows))
        network = KimCNN(space.matrix[:1], len(facts["classes"]))
        network.load_state_dict({name: torch.from_numpy(a) for name, a in np.load(folder / "weights.npz").items()})
        return cls(
            space, network, facts["classes"], Rule(facts["positive"], facts["threshold"]), facts["unknown_scale"]
        )

    def predict(self, texts: Iterable[str]) -> Iterator[tuple[str, str, float]]:
        numbered = enumerate(texts, 1)
        while batch := list(itertools.islice(numbered, TEXTS_AT_ONCE)):
            for number, text in batch:
                if not isinstance(text, str):
                    raise InputError(f"Text {number} is {text!r:.40}, not a string. Leave missing values out.")
            sentences = Sentences([limited_tokens(text, f"Text {number}") for number, text in batch])
            self.network.table = torch.from_numpy(embed(sentences.words, self.space, self.scale))
            probabilities = self.network.probabilities(sentences, np.arange(len(batch)))
            for (_, text), label, row in zip(batch, self.rule.decide(probabilities), probabilities, strict=True):
                yield text, self.classes[label], float(row[label])
