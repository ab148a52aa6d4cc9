"""Turn a job's inputs into what `TextClassifier` trains with: a task, its settings and fitted vectors."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from domainvec import process
from domainvec.classify.blend import Blend, BlendSettings
from domainvec.encode.distillation import DistilledTables
from domainvec.encode.fitted import FittedVectors
from domainvec.encode.fitting import vectors_from_job
from domainvec.encode.teacher import Teacher
from domainvec.paper.cell import Cell
from domainvec.paper.judging import read_cells
from domainvec.paper.recipe import Recipe
from domainvec.paper.scores import Scores
from domainvec.read.labels.task import Task
from domainvec.read.vocabulary import counts_to_save
from domainvec.serve.transformer import Transformer


def best_cell(scores: Scores, task: Task, unseen_folds: Sequence[int]) -> Cell:
    """Choose word vectors by their dev scores, without a look at these folds."""
    if task.card["split"] == "given":  # no run tunes on the test part
        return scores.recommended()
    # A fold is the dev fold of the run before its own.
    return scores.recommended([(fold - 1) % task.fold_count for fold in unseen_folds])


class TrainingInputs:
    """The word vectors are those that did best among the scored `cells`. Without any, they are `params.cell`."""

    def __init__(self, files: Any, params: Any) -> None:
        self.files = dict(files.items())
        self.params = params
        self.task = Task.load(files.table, files.card).with_unlabelled(files.unlabelled)
        teacher = Teacher(Path(files.teacher), process.device()) if "teacher" in self.files else None
        transformer = Transformer(Path(files.encoder), process.device()) if "encoder" in self.files else None
        self.settings = BlendSettings(params.seed, params.runs, params.epochs, teacher, transformer)
        self.blend = Blend(self.task, self.settings)
        self.counts = counts_to_save(files.domain)
        self.scores = Scores.collect(read_cells(files.cells), {}) if files.get("cells") else None
        self.tables = DistilledTables(files.distilled, self.task.texts) if teacher else None

    def _vectors(self, unseen_folds: Sequence[int], training: int) -> FittedVectors:
        cell = best_cell(self.scores, self.task, unseen_folds) if self.scores else Cell.parse(self.params.cell)
        recipes = Recipe.each_training(cell, self.files, self.params.settings[cell.method])
        recipe = recipes[training % len(recipes)]
        vectors = vectors_from_job(recipe, self.counts, self.files, self.params.cap, self.blend.shared_words)
        return replace(vectors, cell=str(cell))

    def vectors(self, held_out: Sequence[int] = ()) -> FittedVectors:
        """Give the vectors of a model that must not see the folds `held_out`."""
        vectors = self._vectors(held_out, training=0)
        if not (self.tables and held_out):
            return vectors
        train = np.flatnonzero(~np.isin(self.task.folds, held_out))
        pairs, pair_training = self.tables.for_run(train)
        return replace(vectors, distilled=self.tables.encoder(train), pairs=pairs, pair_training=pair_training)

    def vectors_of_run(self, run: int) -> FittedVectors:
        """Run r takes the training r of its cell's word2vec, as the cell's own classifier did."""
        vectors = self._vectors([run], training=run)
        if not self.tables:
            return vectors
        pairs, pair_training = self.tables.for_run(self.task.split(run).train)
        return replace(vectors, pairs=pairs, pair_training=pair_training)
