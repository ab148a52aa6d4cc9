"""Download one source."""

from domainvec.read.files.download import download
from domainvec.study.job import job

with job(snakemake, fetches=True) as out:
    given = snakemake.params
    download(given.url, given.sha256, out.file, snakemake.output.file, given.study, given.contact, given.format)
