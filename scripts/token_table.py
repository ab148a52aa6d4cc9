"""Import the base model's token table."""

from pathlib import Path

from domainvec.encode.token_table import import_table
from domainvec.study.job import job

with job(snakemake) as out:
    import_table(Path(snakemake.input.model), out.table)
