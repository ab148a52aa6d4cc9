"""Test the paper's claims, and the rivals'."""

from domainvec.evaluation.claims import study_claims
from domainvec.evaluation.findings import Findings
from domainvec.report.tables import claims_table
from domainvec.running.job import job

with job(snakemake) as out:
    found = Findings.load(snakemake.input, snakemake.params.trainings)
    claims_table(study_claims(found, snakemake.params.with_paper), found.trainings).write(out.table)
