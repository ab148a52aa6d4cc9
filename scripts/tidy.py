"""Show the results that the study makes, and no others."""

from domainvec.study.job import job
from domainvec.study.job_records import JobRecords
from domainvec.study.results import Results

with job(snakemake) as out:
    results = Results.around(out.names)
    records = JobRecords(results.folder).behind(snakemake.input)
    current = results.names(output for record in records for output in record["outputs"])
    results.tidy(current, snakemake.params.asked_for)
    out.names.write_text("\n".join(current), encoding="utf-8")
