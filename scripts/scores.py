"""Collect the scores of all cells."""

from domainvec.analysis.scores import Scores, read_cells
from domainvec.job import job

with job(snakemake) as out:
    Scores.collect(read_cells(snakemake.input.cells), snakemake.params.aliases).write(out.scores)
