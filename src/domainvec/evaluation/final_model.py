"""Train the blend on all the labels, and write it as the `best` folder."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from domainvec.evaluation.blending import Blend
from domainvec.evaluation.results import BlendCard
from domainvec.model.arrays import Arrays, grouped
from domainvec.model.classifier import CARD, MODEL, TOKENISER, TRANSFORMER, VECTORS, WEIGHTS, Model, ModelCard
from domainvec.model.requirements import REQUIREMENTS, serving_requirements
from domainvec.model.rounding import packed
from domainvec.model.texts import Learned
from domainvec.model.transformer import Transformer
from domainvec.stored import digests
from domainvec.vectors.scripts import check_scripts
from domainvec.vectors.space import Space
from domainvec.vectors.writing import write_word2vec


@dataclass(frozen=True)
class Export:
    card: ModelCard
    space: Space
    arrays: Arrays
    encoder: Transformer | None

    def model(self) -> Model:
        return Model(self.card, self.space, self.arrays, self.encoder)

    def save(self, folder: Path) -> None:
        """Into an empty folder."""
        write_word2vec(self.space, folder / VECTORS)
        np.savez(folder / WEIGHTS, allow_pickle=False, **self.arrays)
        if self.encoder:
            self.encoder.save(folder / TRANSFORMER)
        (folder / REQUIREMENTS).write_text(serving_requirements(bool(self.encoder)), encoding="utf-8")
        MODEL.write(folder / CARD, {**self.card, "files": digests(folder)})


def train_export(blend: Blend, recipe: BlendCard, space: Space, encoder: Transformer | None = None) -> Export:
    """`space` and `encoder` are those behind the blend's final body."""
    task, body = blend.task, blend.final_body
    counts, groups = Counter(token for tokens in blend.texts.tokens for token in tokens), dict[str, Arrays]()
    if space.pieces:
        check_scripts(space.pieces.tokeniser, counts, labelled=True)
        groups["pieces"] = {**space.pieces.arrays(), **packed(space.pieces.table)}
    if body.distilled:
        check_scripts(body.distilled.tokeniser, counts, "teacher", labelled=True)
        groups["pairs"] = body.distilled.arrays()
    groups |= {name: member.arrays for name, member in blend.fit(list(recipe["shares"])).items()}
    groups["learned"] = Learned.of(task.texts).arrays()
    card: ModelCard = {
        **recipe,
        "classes": task.classes,
        "tokeniser": TOKENISER,
        "unknown_scale": body.words.scale,
        "files": {},
    }
    return Export(card, space, grouped(groups), encoder)
