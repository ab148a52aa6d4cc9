"""Score the blend."""

from domainvec.running.blend_job import BlendJob
from domainvec.running.job import job

with job(snakemake) as out:
    BlendJob(snakemake.input, snakemake.params).score(snakemake.params.scored_runs).save(out.scores, out.probabilities)
