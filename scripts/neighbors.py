"""Find neighbours in the three spaces."""

from pathlib import Path

from domainvec.paper.neighbors import SURVEY, survey
from domainvec.study.job import job

with job(snakemake) as out:
    files, params = dict(snakemake.input.items()), snakemake.params
    results = Path(snakemake.output.survey).parent
    SURVEY.write(out.survey, survey(params.cell, files, params.settings, results))
