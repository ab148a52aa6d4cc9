"""Record what the results came from."""

from domainvec.report.provenance import PROVENANCE, provenance
from domainvec.running.job import job
from domainvec.running.records import JobRecords
from domainvec.running.results import Results

with job(snakemake) as out:
    results = Results.around(out.facts).folder
    records = JobRecords(results).behind(snakemake.input)
    facts = provenance(dict(snakemake.input.items()), dict(snakemake.params.items()), results, records)
    PROVENANCE.write(out.facts, facts)
