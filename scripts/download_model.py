"""Download the base model."""

from domainvec.data.files.hub import download
from domainvec.running.job import job

with job(snakemake) as out:
    download(**snakemake.params.model, folder=out.folder)
