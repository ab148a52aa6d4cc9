"""Score one cell."""

from domainvec.data.labels.task import Task
from domainvec.evaluation.loop import score_cell
from domainvec.methods.cell import Cell
from domainvec.methods.recipe import Recipe
from domainvec.running.job import job

with job(snakemake) as out:
    files, params = snakemake.input, snakemake.params
    recipes = Recipe.each_training(Cell.parse(params.cell), files, params.settings)
    scored = score_cell(recipes, Task.load(files.table, files.card), params.runs, params.seed, params.epochs)
    scored.save(out.scores, out.probabilities)
