"""Export the blend and its vectors."""

from pathlib import Path

from domainvec.data.labels.task import Task
from domainvec.evaluation.final_model import train_export
from domainvec.evaluation.results import CELL
from domainvec.methods.cell import Cell
from domainvec.methods.recipe import Recipe, files_of
from domainvec.running.job import job
from domainvec.vectors.vocabulary import vocabulary

with job(snakemake) as out:
    files, params = snakemake.input, snakemake.params
    blend = CELL.read(files.blend)["export"]
    cell, model = Cell.parse(blend["cell"]), files.get("encoder:model")
    recipe = Recipe.load(cell, files_of(cell, files), params.settings[cell.method])
    task, domain = Task.load(files.table, files.card), set(vocabulary(files.domain))
    train_export(blend, recipe, task, domain, params.cap, params.seed, model and Path(model)).save(**vars(out))
