"""Which words a saved model may hold: none on the strength of one labelled text, where near copies count as one."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

from domainvec.classifiers.cnn import scale_of
from domainvec.data.labels.task import Task
from domainvec.methods.recipe import Recipe
from domainvec.model.embedding import WordVectors
from domainvec.model.rounding import rounded
from domainvec.model.tokeniser import tokenise
from domainvec.vectors.space import Space


class TaskWords:
    """`counts` has how often the domain text has each word."""

    def __init__(self, task: Task, counts: Mapping[str, float]) -> None:
        self.counts, occurrences = counts, Counter[str]()
        first: dict[str, int] = {}
        self.shared: set[str] = set()  # by two labelled texts
        for text, source in zip(task.texts, task.copies.tolist(), strict=True):
            occurrences.update(tokens := tokenise(text))
            self.shared.update(word for word in tokens if first.setdefault(word, source) != source)
        self.all = list(occurrences)
        # The domain text may hold the labelled one, so a word is safe only if it stands there more often.
        self.private = {w for w, count in occurrences.items() if w not in self.shared and 0 < counts.get(w, 0) <= count}

    def space(self, recipe: Recipe, cap: int | None) -> Space:
        """The vectors to save. Of the words that the domain text lacks, the `cap` commonest and the shared ones."""
        space = recipe.build_all(self.counts, cap, also=self.shared)
        if space.pieces:
            space = replace(space, pieces=replace(space.pieces, table=rounded(space.pieces.table)))
        return space.subset(word for word in space.words if word not in self.private)

    def vectors(self, space: Space) -> WordVectors:
        """As a server will see the task's words, given that space."""
        known = replace(space, pieces=None).subset(self.all)
        return WordVectors(known, scale_of(known), space.pieces)
