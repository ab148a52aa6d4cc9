"""Download one source."""

from domainvec.data.files.download import download
from domainvec.running.job import job

with job(snakemake) as out:
    given = snakemake.params
    download(given.url, given.sha256, out.file, snakemake.output.file, given.study, given.contact, given.format)
