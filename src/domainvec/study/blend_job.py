"""The blend of a study, from the inputs and params of the rules `best` and `blend`."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from domainvec import process
from domainvec.classify.blend import Blend, BlendSettings, TrainedBlend, train_blend
from domainvec.classify.blend_scores import score_blend
from domainvec.encode.distilled_tables import DistilledTables
from domainvec.encode.fitted import FittedVectors
from domainvec.encode.fitting import vectors_from_job
from domainvec.encode.teacher import Teacher
from domainvec.paper.cell import Cell
from domainvec.paper.cell_scores import Scored, read_cells
from domainvec.paper.recipe import Recipe
from domainvec.paper.scores import Scores
from domainvec.read.labels.task import Task
from domainvec.read.vectors.vocabulary import counts_to_save
from domainvec.serve.transformer import Transformer


class BlendJob:
    """The word vectors are those that did best among the scored `cells`. Without any, they are `params.cell`."""

    def __init__(self, files: Any, params: Any) -> None:
        self.files = dict(files.items())
        self.params = params
        task = Task.load(files.table, files.card).with_unlabelled(files.unlabelled)
        teacher = Teacher(Path(files.teacher), process.device()) if "teacher" in self.files else None
        transformer = Transformer(Path(files.encoder), process.device()) if "encoder" in self.files else None
        self.blend = Blend(task, BlendSettings(params.seed, params.runs, params.epochs, teacher, transformer))
        self.counts = counts_to_save(files.domain)
        self.scores = Scores.collect(read_cells(files.cells), {}) if files.get("cells") else None
        self.cell = self.scores.recommended() if self.scores else Cell.parse(params.cell)

    def vectors(self, cell: Cell, run: int = 0) -> FittedVectors:
        """Run r takes the training r of its cell's word2vec, as the cell's own classifier did."""
        recipes = Recipe.each_training(cell, self.files, self.params.settings[cell.method])
        recipe = recipes[run % len(recipes)]
        return vectors_from_job(recipe, self.counts, self.files, self.params.cap, self.blend.shared_words)

    def train(self) -> TrainedBlend:
        return train_blend(self.vectors(self.cell), self.blend.task, self.blend.settings)

    def score(self, runs: int) -> Scored:
        task = self.blend.task
        cells = [self.cell] * runs
        if self.scores:
            cells = self.scores.recommended_for_runs(None if task.card["split"] == "given" else task.fold_count)
        tables = DistilledTables(self.files["distilled"], task.texts) if "distilled" in self.files else None

        def vectors_of(run: int) -> FittedVectors:
            vectors = replace(self.vectors(cells[run], run), cell=str(cells[run]))
            if not tables:
                return vectors
            pairs, training = tables.for_run(task.split(run).train)
            return replace(vectors, pairs=pairs, pair_training=training)

        return score_blend(self.blend, self.vectors(self.cell), vectors_of, runs)
