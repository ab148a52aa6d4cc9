"""Find neighbours in the three spaces."""

from domainvec.paper.neighbors import SURVEY, survey
from domainvec.study.job import job
from domainvec.study.results import Results

with job(snakemake) as out:
    results = Results.around(out.survey).folder
    SURVEY.write(
        out.survey, survey(snakemake.params.cell, dict(snakemake.input.items()), snakemake.params.settings, results)
    )
