"""Find neighbours in the three spaces."""

from pathlib import Path

from domainvec.evaluation.neighbors import SURVEY, survey
from domainvec.running.job import job

with job(snakemake) as out:
    results = Path(snakemake.output.survey).parent
    SURVEY.write(
        out.survey, survey(snakemake.params.cell, dict(snakemake.input.items()), snakemake.params.settings, results)
    )
