"""Write the demo's inputs."""

from domainvec.demo import write_demo
from domainvec.job import job

with job(snakemake) as out:
    write_demo(out.general, out.domain, out.task)
