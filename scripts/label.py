"""Let the blend and the tuned teacher label a pool."""

from domainvec.running.job import checkpoints, job
from domainvec.running.student_job import StudentJob

with job(snakemake) as out, checkpoints(snakemake) as kept:
    StudentJob(snakemake.input, snakemake.params).label(kept).save(out.labelled)
