"""Export the blend and its vectors."""

from domainvec.data.labels.task import Task
from domainvec.evaluation.material import Material
from domainvec.evaluation.results import CELL
from domainvec.methods.cell import Cell
from domainvec.running.job import job

with job(snakemake) as out:
    files, params = snakemake.input, snakemake.params
    scored = None if params.unevaluated else CELL.read(files.blend)["export"]
    cell = params.unevaluated or scored["cell"]
    material = Material.of_job(Task.load(files.table, files.card), files, params, Cell.parse(cell))
    material.export(material.blend(0, params.seed, params.epochs), cell, scored).save(out.card.parent)
