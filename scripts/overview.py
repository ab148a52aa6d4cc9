"""Show every method at its best, and list the exported model's mistakes."""

from domainvec.evaluation.findings import Findings
from domainvec.report import overview
from domainvec.report.figures import save
from domainvec.report.mistakes import write_errors
from domainvec.running.job import job

with job(snakemake) as out:
    found = Findings.load(snakemake.input, snakemake.params.trainings)
    overview.table(found).write(out.table)
    save(overview.picture(found), out.figure)
    write_errors(found, out.errors)
