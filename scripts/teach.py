"""Teach a student, and let it label the folds that it has not seen."""

from domainvec.study.job import checkpoints, job
from domainvec.study.student_job import StudentJob

with job(snakemake) as out, checkpoints(snakemake) as kept:
    StudentJob(snakemake.input, snakemake.params).predict(kept, out.predictions)
