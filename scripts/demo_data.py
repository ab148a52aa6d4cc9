"""Write the demo's inputs."""

from domainvec.running.demo import write_demo
from domainvec.running.job import job

with job(snakemake) as out:
    write_demo(vars(out))
