"""Score the blend."""

from domainvec.study.blend_job import BlendJob
from domainvec.study.job import job

with job(snakemake) as out:
    BlendJob(snakemake.input, snakemake.params).score(snakemake.params.scored_runs).save(out.scores, out.probabilities)
