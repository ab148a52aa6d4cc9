"""What a study's folder `encoder` holds."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from domainvec.data.files.hub import origin
from domainvec.data.labels.task import Task
from domainvec.evaluation.privacy import TaskWords
from domainvec.methods.cell import Cell
from domainvec.methods.recipe import Recipe, files_of
from domainvec.vectors.distilled import Distilled
from domainvec.vectors.fitted import Fitted
from domainvec.vectors.vocabulary import word_counts

GENERAL_WORDS = 50_000  # at most, of those that the domain text lacks


def study_encoder(files: Any, params: Any) -> Fitted:
    """From a job's inputs."""
    recipe, counts = (
        Recipe.load(Cell.parse(params.cell), files_of(params.cell, files), params.settings),
        word_counts(files.domain),
    )
    models = {key: origin(Path(files[key])) for key in ("base_model", "teacher") if files.get(key)}
    fitted = Fitted(params.cell, recipe.build_all(counts, min(params.cap, GENERAL_WORDS)), counts, models=models)
    if folder := files.get("distilled"):
        tables = Distilled(folder)
        fitted = replace(fitted, distilled=tables.encoder(), pairs=tables.pairs)
    if files.get("table"):
        fitted = fitted.without(TaskWords(Task.load(files.table, files.card), counts).private)
    return fitted
