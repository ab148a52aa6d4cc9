"""Download one source."""

from domainvec.job import job
from domainvec.sources.download import download

with job(snakemake) as out:
    download(snakemake.params.url, snakemake.params.sha256, out.file, snakemake.output.file)
