"""Score the blend."""

from domainvec.data.labels.task import Task
from domainvec.evaluation.blending import score_blend
from domainvec.evaluation.results import Scored
from domainvec.methods.cell import Cell
from domainvec.methods.recipe import Recipe
from domainvec.running.job import job

with job(snakemake) as out:
    files, params = snakemake.input, snakemake.params
    cells = {Cell.parse(scored.card["cell"]): scored for scored in map(Scored.load, files.cells)}
    members = [cell for cell in cells if not cell.has_vectors]
    task = Task.load(files.table, files.card)

    def recipes(cell):
        return Recipe.each_training(cell, files, params.settings[cell.method])

    blend = score_blend(cells, members, recipes, task, params.seed, params.epochs)
    blend.save(out.scores, out.probabilities)
