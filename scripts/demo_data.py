"""Write the demo's inputs."""

from domainvec.study.demo import write_demo
from domainvec.study.job import job

with job(snakemake, fetches=True) as out:
    write_demo(vars(out))
