"""Record what the results came from."""

from domainvec.job import job
from domainvec.report.provenance import provenance
from domainvec.stored import write_json

with job(snakemake) as out:
    write_json(out.facts, provenance(dict(snakemake.input.items()), dict(snakemake.params.items())))
