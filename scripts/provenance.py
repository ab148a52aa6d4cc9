"""Record what the results came from."""

from pathlib import Path

from domainvec.study.job import job
from domainvec.study.job_records import JobRecords
from domainvec.study.provenance import PROVENANCE, provenance

with job(snakemake) as out:
    results = Path(snakemake.output.facts).parent
    records = JobRecords(results).behind(snakemake.input)
    facts = provenance(dict(snakemake.input.items()), dict(snakemake.params.items()), results, records)
    PROVENANCE.write(out.facts, facts)
