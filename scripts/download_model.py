"""Download the base model."""

from domainvec.encode.hub import download
from domainvec.study.job import job

with job(snakemake) as out:
    download(**snakemake.params.model, folder=out.folder)
