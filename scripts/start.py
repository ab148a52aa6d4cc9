"""Clear work that Snakemake knows nothing of."""

from domainvec.running.job import job
from domainvec.running.records import JobRecords
from domainvec.running.results import Results

with job(snakemake) as out:
    results = Results.around(out.stamp)
    results.upgrade()
    JobRecords(results.folder).clear()
    out.stamp.parent.mkdir()
    out.stamp.touch()
