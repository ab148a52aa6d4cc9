"""Clear work that Snakemake knows nothing of."""

from domainvec.running.job import job
from domainvec.running.records import Records
from domainvec.running.results import Results

with job(snakemake) as out:
    results = Results.around(out.stamp)
    results.adopt_older_receipts()
    Records(results.folder).clear()
    out.stamp.parent.mkdir()
    out.stamp.touch()
