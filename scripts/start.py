"""Clear work that Snakemake knows nothing of."""

from domainvec.study.job import job
from domainvec.study.job_records import JobRecords
from domainvec.study.results import Results

with job(snakemake) as out:
    results = Results.around(out.stamp)
    results.upgrade()
    JobRecords(results.folder).clear()
    out.stamp.parent.mkdir()
    out.stamp.touch()
