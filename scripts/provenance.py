"""Record what the results came from."""

from pathlib import Path

from domainvec.report.provenance import PROVENANCE, provenance
from domainvec.running.job import job
from domainvec.running.reruns.records import Records

with job(snakemake) as out:
    results = Path(snakemake.output.facts).parent
    receipts = Records(results).receipts_behind(snakemake.input)
    facts = provenance(dict(snakemake.input.items()), dict(snakemake.params.items()), results, receipts)
    PROVENANCE.write(out.facts, facts)
