"""Show every method at its best, and list the exported model's mistakes."""

from domainvec.paper.figures import save
from domainvec.paper.findings import Findings
from domainvec.study import overview
from domainvec.study.job import job
from domainvec.study.mistakes import write_errors

with job(snakemake) as out:
    found = Findings.load(snakemake.input, snakemake.params.trainings)
    overview.table(found).write(out.table)
    save(overview.picture(found), out.figure)
    write_errors(found, out.errors)
