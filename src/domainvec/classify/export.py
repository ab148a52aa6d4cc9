"""A trained blend in memory, and how it is written as the folder `best`."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from domainvec.core.arrays import Arrays, grouped, packed
from domainvec.core.decision import Mix
from domainvec.core.texts import Learned
from domainvec.core.tokeniser import tokenise
from domainvec.encode.scripts import check_scripts
from domainvec.read.labels.task import Task
from domainvec.read.vectors.space import Space
from domainvec.read.vectors.writing import write_word2vec
from domainvec.serve.blend_model import BLEND_FORMAT, TOKENISER, WEIGHTS, BlendCard, BlendModel
from domainvec.serve.classifier import CARD, TRANSFORMER, VECTORS
from domainvec.serve.familiarity import Familiarity
from domainvec.serve.members.member import Embeddings, Member
from domainvec.serve.requirements import REQUIREMENTS, serving_requirements
from domainvec.serve.transformer import Transformer
from domainvec.stored import digests


@dataclass(frozen=True)
class Export:
    card: BlendCard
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
        familiarity: Familiarity | None,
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
        if familiarity:
            groups["familiarity"] = familiarity.arrays()
        groups["learned"] = Learned.of(task.texts).arrays()
        card: BlendCard = {
            "cell": cell,
            **mix,
            "classes": task.classes,
            "tokeniser": TOKENISER,
            "unknown_scale": embeddings.words.scale,
            "files": {},
        }
        if task.values:
            card["values"] = list(task.values)
        return cls(card, space, grouped(groups), transformer)

    def model(self) -> BlendModel:
        return BlendModel(self.card, self.space, self.arrays, self.transformer)

    def save(self, folder: Path) -> None:
        """Into an empty folder."""
        write_word2vec(self.space, folder / VECTORS)
        np.savez(folder / WEIGHTS, allow_pickle=False, **self.arrays)
        if self.transformer:
            self.transformer.save(folder / TRANSFORMER)
        more = ["sentence-transformers"] if self.transformer else []
        (folder / REQUIREMENTS).write_text(serving_requirements(*more), encoding="utf-8")
        BLEND_FORMAT.write(folder / CARD, {**self.card, "files": digests(folder)})
