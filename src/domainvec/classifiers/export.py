"""A trained blend in memory, and how it is written as the folder `best`."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from domainvec.data.labels.task import Task
from domainvec.model.arrays import Arrays, grouped, packed
from domainvec.model.classifier import CARD, MODEL, TOKENISER, TRANSFORMER, VECTORS, WEIGHTS, Model, ModelCard
from domainvec.model.decision import Mix
from domainvec.model.members.member import Embeddings, Member
from domainvec.model.requirements import REQUIREMENTS, serving_requirements
from domainvec.model.texts import Learned
from domainvec.model.tokeniser import tokenise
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
    transformer: Transformer | None

    @classmethod
    def of(
        cls,
        task: Task,
        cell: str,
        space: Space,
        embeddings: Embeddings,
        members: Mapping[str, Member],
        mix: Mix,
        transformer: Transformer | None,
    ) -> "Export":
        """`space` and `transformer` are those behind the embeddings."""
        assert embeddings.words
        counts = Counter(token for text in task.texts for token in tokenise(text))
        groups = {name: member.arrays for name, member in members.items()}
        if space.pieces:
            check_scripts(space.pieces.tokeniser, counts, labelled=True)
            groups["pieces"] = {**space.pieces.arrays(), **packed(space.pieces.table)}
        if embeddings.pairs:
            check_scripts(embeddings.pairs.tokeniser, counts, "teacher", labelled=True)
            groups["pairs"] = embeddings.pairs.arrays()
        groups["learned"] = Learned.of(task.texts).arrays()
        card: ModelCard = {
            "cell": cell,
            **mix,
            "classes": task.classes,
            "tokeniser": TOKENISER,
            "unknown_scale": embeddings.words.scale,
            "files": {},
        }
        return cls(card, space, grouped(groups), transformer)

    def model(self) -> Model:
        return Model(self.card, self.space, self.arrays, self.transformer)

    def save(self, folder: Path) -> None:
        """Into an empty folder."""
        write_word2vec(self.space, folder / VECTORS)
        np.savez(folder / WEIGHTS, allow_pickle=False, **self.arrays)
        if self.transformer:
            self.transformer.save(folder / TRANSFORMER)
        (folder / REQUIREMENTS).write_text(serving_requirements(bool(self.transformer)), encoding="utf-8")
        MODEL.write(folder / CARD, {**self.card, "files": digests(folder)})
