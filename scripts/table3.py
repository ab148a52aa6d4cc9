"""Write Table 3."""

from domainvec.job import job
from domainvec.report.tables import table3
from domainvec.stored import read_json

with job(snakemake) as out:
    table3(read_json(snakemake.input.survey)).write(out.table)
