"""What a blend is made from, be it in a study's files or in memory."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from domainvec.classifiers import process
from domainvec.classifiers.learner import Indices
from domainvec.data.labels.task import Task
from domainvec.evaluation.blending import Blend
from domainvec.evaluation.final_model import Export, train_export
from domainvec.evaluation.privacy import TaskWords
from domainvec.evaluation.results import BlendCard
from domainvec.methods.axes import DIM
from domainvec.methods.cell import Cell
from domainvec.methods.method import Parts
from domainvec.methods.recipe import Recipe
from domainvec.model.arrays import Matrix
from domainvec.model.embedding import WordVectors
from domainvec.model.members.member import Body
from domainvec.model.pair_encoder import PairEncoder
from domainvec.model.transformer import Transformer
from domainvec.vectors.distilled import Distilled
from domainvec.vectors.fitted import Fitted
from domainvec.vectors.space import Space
from domainvec.vectors.vocabulary import word_counts


@dataclass
class Material:
    task: Task
    recipes: Mapping[int | None, Recipe]  # the word vectors of each run, and under None those of the final model
    counts: Mapping[str, float]  # of the domain text's words
    pairs: PairEncoder | None = None
    pairs_for_run: Callable[[Indices], PairEncoder] | None = None  # given its training texts; else `pairs` serves
    encoder: Transformer | None = None
    cap: int | None = None

    @classmethod
    def of_job(cls, task: Task, files: Any, params: Any, cell: Cell, of_runs: Sequence[Cell] = ()) -> "Material":
        """From a job's inputs. Run r takes the training r of its cell's word2vec, as its classifier did."""
        trainings = {c: Recipe.each_training(c, files, params.settings[c.method]) for c in {cell, *of_runs}}
        recipes: dict[int | None, Recipe] = {
            run: trainings[c][run % len(trainings[c])] for run, c in enumerate(of_runs)
        }
        found = cls(task, recipes | {None: trainings[cell][0]}, word_counts(files.domain), cap=params.cap)
        if folder := files.get("distilled"):
            distilled = Distilled(folder, task.texts)
            found.pairs, found.pairs_for_run = distilled.pairs, distilled.for_run
        if folder := files.get("encoder"):
            found.encoder = Transformer(Path(folder), process.device())
        return found

    @classmethod
    def of_fitted(cls, task: Task, fitted: Fitted, encoder: Transformer | None = None) -> "Material":
        own = Cell.of("domain", {DIM: fitted.space.dim})  # the method that takes a space as it is
        recipe = Recipe(own, Parts(own.point, {own.method: fitted.space}))
        return cls(task, {None: recipe}, fitted.counts, fitted.pairs, encoder=encoder)

    @cached_property
    def _words(self) -> TaskWords:
        return TaskWords(self.task, self.counts)

    @cached_property
    def _space(self) -> Space:
        return self._words.space(self.recipes[None], self.cap)

    @cached_property
    def _vectors(self) -> dict[Cell, WordVectors]:
        final, others = self.recipes[None], {recipe.cell: recipe for recipe in self.recipes.values()}
        return {
            cell: self._words.vectors(self._space if cell == final.cell else self._words.space(recipe, self.cap))
            for cell, recipe in others.items()
        }

    @cached_property
    def _encoded(self) -> dict[str, Matrix]:
        assert self.encoder
        return dict(zip(self.task.texts, self.encoder(self.task.texts), strict=True))

    def _encode(self, texts: Sequence[str]) -> Matrix:
        return np.array([self._encoded[text] for text in texts])

    def body(self, run: int | None) -> Body:
        pairs = self.pairs_for_run(self.task.split(run).train) if self.pairs_for_run and run is not None else self.pairs
        words = self._vectors[self.recipes.get(run, self.recipes[None]).cell]
        return Body(words, self.task.multilabel, pairs, self._encode if self.encoder else None)

    def blend(self, runs: int, seed: int = 0, epochs: int | None = None) -> Blend:
        """Where the labels are too few to hold any out, it has no runs."""
        return Blend(self.task, self.body, 0 if self.task.card.get("labels_needed") else runs, seed, epochs)

    def export(self, blend: Blend, cell: str, scored: BlendCard | None = None) -> Export:
        """`scored` is the recipe that a study has scored. Without it, the blend fits its mix now."""
        return train_export(blend, scored or {"cell": cell, **blend.mix()}, self._space, self.encoder)
