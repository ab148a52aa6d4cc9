"""Write Table 3."""

from domainvec.paper.neighbors import SURVEY
from domainvec.paper.tables import table3
from domainvec.study.job import job

with job(snakemake) as out:
    survey = SURVEY.read(snakemake.input.survey)
    table3(survey["cell"], survey["words"]).write(out.table)
