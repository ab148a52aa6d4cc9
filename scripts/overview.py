"""Show every method at its best, and list the exported model's mistakes."""

from domainvec.paper.figures import save
from domainvec.paper.findings import Findings
from domainvec.study import overview
from domainvec.study.job import job
from domainvec.study.mistakes import write_errors

with job(snakemake) as out:
    found = Findings.load(snakemake.input, snakemake.params.trainings)
    table, figure = overview.of_task(found)
    table.write(out.table)
    save(figure, out.figure)
    write_errors(found, out.errors)
