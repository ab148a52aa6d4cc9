"""Train the blend on all the labels, and export it."""

from domainvec.study.blend_job import BlendJob
from domainvec.study.job import job

with job(snakemake) as out:
    BlendJob(snakemake.input, snakemake.params).train().save(out.model)
