"""Collect the scores of all cells."""

from domainvec.paper.judging import read_cells
from domainvec.paper.scores import Scores
from domainvec.study.job import job

with job(snakemake) as out:
    Scores.collect(read_cells(snakemake.input.cells), snakemake.params.aliases).write(out.scores)
