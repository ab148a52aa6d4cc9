"""A student of a study, from the inputs and params of the rules `tune`, `label`, `teach` and `best`."""

import itertools
import json
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from domainvec.classify.blend import Blend
from domainvec.classify.committee import LabelledPool, label_pool
from domainvec.classify.student import Taught
from domainvec.classify.student_scores import save_predictions
from domainvec.classify.tuning import Tuning
from domainvec.encode.distilled_tables import DistilledTables
from domainvec.encode.fitted import FittedVectors
from domainvec.read.text.quoting import quotes
from domainvec.read.vectors.writing import write_word2vec
from domainvec.serve.classifier import VECTORS
from domainvec.study.blend_job import BlendJob


class StudentJob:
    """It learns nothing from the folds `params.held_out`: not their labels, and no unlabelled text that repeats one."""

    def __init__(self, files: Any, params: Any) -> None:
        self.files = files
        self.folds = params.held_out
        self.job = BlendJob(files, params)
        self.whole = self.job.blend.task
        self.is_held_out = np.isin(self.whole.folds, self.folds)
        self.held_out = [self.whole.texts[at] for at in np.flatnonzero(self.is_held_out)]
        self.blend = self.job.blend
        if self.folds:
            task = self.whole.without(self.folds)
            if task.unlabelled:
                is_new = quotes(task.unlabelled, self.held_out).sum(axis=1) == 0
                task = replace(task, unlabelled=[*itertools.compress(task.unlabelled, is_new)])
            self.blend = Blend(task, self.job.blend.settings)

    @cached_property
    def vectors(self) -> FittedVectors:
        job = self.job
        if not self.folds:
            return job.vectors(job.cell)
        cell = job.cell
        if job.scores and self.whole.card["split"] != "given":  # a fold is the dev fold of the run before its own
            cell = job.scores.recommended([(fold - 1) % self.whole.fold_count for fold in self.folds])
        tables = DistilledTables(self.files.distilled, self.whole.texts)
        pairs, training = tables.for_run(train := np.flatnonzero(~self.is_held_out))
        return replace(job.vectors(cell), distilled=tables.encoder(train), pairs=pairs, pair_training=training)

    def label(self, checkpoints: Path) -> LabelledPool:
        unlabelled = json.loads(Path(self.files.candidates).read_bytes())
        tuning = Tuning.load(self.files.tuning)
        return label_pool(self.blend, self.vectors, tuning, unlabelled, self.held_out, checkpoints)

    def _taught(self, checkpoints: Path) -> Taught:
        tuning, labelled = Tuning.load(self.files.tuning), LabelledPool.load(self.files.labelled)
        return Taught(self.blend, self.vectors, tuning, labelled, checkpoints)

    def predict(self, checkpoints: Path, path: Path) -> None:
        taught = self._taught(checkpoints)
        exports = {"student": taught.student(), "cascade": taught.cascade()}
        save_predictions({name: export.model() for name, export in exports.items()}, self.whole, self.folds, path)

    def export(self, checkpoints: Path, folder: Path, with_teacher: bool) -> None:
        taught = self._taught(checkpoints)
        write_word2vec(self.blend.space(self.vectors), folder / VECTORS)
        (taught.cascade() if with_teacher else taught.student()).save(folder)
