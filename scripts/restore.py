"""Publish a result again."""

from domainvec.running.job import job
from domainvec.running.results import Results

with job(snakemake) as out:
    Results.around(out.stamp).publish(snakemake.wildcards.name)
    out.stamp.touch()
