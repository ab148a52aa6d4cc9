"""Tokenise and count a role's text."""

from domainvec.read.text.reading import read_corpus
from domainvec.settings import Source
from domainvec.study.job import job

with job(snakemake) as out:
    read_corpus([Source(**source) for source in snakemake.params.sources], out.corpus, snakemake.threads)
