"""Score one cell."""

from domainvec.paper.cell import Cell
from domainvec.paper.judging import score_cell
from domainvec.paper.recipe import Recipe
from domainvec.read.labels.task import Task
from domainvec.study.job import job

with job(snakemake) as out:
    files, params = snakemake.input, snakemake.params
    recipes = Recipe.each_training(Cell.parse(params.cell), files, params.settings)
    scored = score_cell(recipes, Task.load(files.table, files.card), params.runs, params.seed, params.epochs)
    scored.save(out.scores, out.probabilities)
