"""Collect the scores of all cells."""

from domainvec.evaluation.results import read_cells
from domainvec.evaluation.scores import Scores
from domainvec.running.job import job

with job(snakemake) as out:
    Scores.collect(read_cells(snakemake.input.cells), snakemake.params.aliases).write(out.scores)
