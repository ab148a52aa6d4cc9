"""Train the blend on all the labels, and export it."""

from domainvec.running.blend_job import BlendJob
from domainvec.running.job import job

with job(snakemake) as out:
    BlendJob(snakemake.input, snakemake.params).train().save(out.card.parent)
