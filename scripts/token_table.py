"""Import the base model's token table."""

from pathlib import Path

from domainvec.running.job import job
from domainvec.vectors.token_table import import_table

with job(snakemake) as out:
    import_table(Path(snakemake.input.model), out.table)
