"""Write Table 3."""

from domainvec.evaluation.neighbors import SURVEY
from domainvec.report.tables import table3
from domainvec.running.job import job

with job(snakemake) as out:
    survey = SURVEY.read(snakemake.input.survey)
    table3(survey["cell"], survey["words"]).write(out.table)
