"""Publish a result again."""

from domainvec.study.job import job
from domainvec.study.results import Results

with job(snakemake) as out:
    Results.around(out.stamp).publish(snakemake.wildcards.name)
    out.stamp.touch()
