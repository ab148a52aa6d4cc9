"""Let the blend and the tuned teacher label a pool."""

from domainvec.study.job import checkpoints, job
from domainvec.study.student_job import StudentJob

with job(snakemake) as out, checkpoints(snakemake) as kept:
    StudentJob(snakemake.input, snakemake.params).label(kept).save(out.labelled)
