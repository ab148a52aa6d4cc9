"""Write Table 1."""

from domainvec.paper.scores import Scores
from domainvec.paper.tables import table1
from domainvec.study.job import job

with job(snakemake) as out:
    table1(Scores.read(snakemake.input.scores)).write(out.table)
