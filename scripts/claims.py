"""Write the verdict on each claim."""

from domainvec.paper.claims import study_claims
from domainvec.paper.findings import Findings
from domainvec.paper.judging import read_cells
from domainvec.paper.scores import Scores
from domainvec.paper.tables import claims_table
from domainvec.read.labels.task import Task
from domainvec.study.job import job

with job(snakemake) as out:
    files, params = snakemake.input, snakemake.params
    task = Task.load(files.table, files.card)
    found = Findings(Scores.read(files.scores), read_cells(files.cells), task, params.trainings)
    claims_table(study_claims(found, params.with_paper), params.trainings).write(out.table)
