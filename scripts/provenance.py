"""Record what the results came from."""

from pathlib import Path

from domainvec.report.provenance import PROVENANCE, provenance
from domainvec.running.job import job

with job(snakemake) as out:
    PROVENANCE.write(
        out.facts,
        provenance(dict(snakemake.input.items()), dict(snakemake.params.items()), Path(snakemake.output.facts).parent),
    )
