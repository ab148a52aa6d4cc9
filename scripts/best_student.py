"""Teach the student that knows all the labels, and export it."""

from domainvec.study.job import checkpoints, job
from domainvec.study.student_job import StudentJob

with job(snakemake) as out, checkpoints(snakemake) as kept:
    StudentJob(snakemake.input, snakemake.params).export(kept, out.model, snakemake.params.with_teacher)
