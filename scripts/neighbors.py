"""Find neighbours in the three spaces."""

from pathlib import Path

from domainvec.job import job
from domainvec.stored import write_json
from domainvec.vectors.neighbors import survey

with job(snakemake) as out:
    results = Path(snakemake.output.survey).parent
    write_json(
        out.survey, survey(snakemake.params.cell, dict(snakemake.input.items()), snakemake.params.settings, results)
    )
