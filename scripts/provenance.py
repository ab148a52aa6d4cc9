"""Record what the results came from."""

from domainvec.study.job import job
from domainvec.study.job_records import JobRecords
from domainvec.study.provenance import PROVENANCE, provenance
from domainvec.study.results import Results

with job(snakemake) as out:
    results = Results.around(out.facts).folder
    records = JobRecords(results).behind(snakemake.input)
    facts = provenance(dict(snakemake.input.items()), dict(snakemake.params.items()), results, records)
    PROVENANCE.write(out.facts, facts)
