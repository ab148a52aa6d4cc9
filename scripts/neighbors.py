"""Find neighbours in the three spaces."""

from domainvec.evaluation.neighbors import SURVEY, survey
from domainvec.running.job import job
from domainvec.running.results import Results

with job(snakemake) as out:
    results = Results.around(out.survey).folder
    SURVEY.write(
        out.survey, survey(snakemake.params.cell, dict(snakemake.input.items()), snakemake.params.settings, results)
    )
