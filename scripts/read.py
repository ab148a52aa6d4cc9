"""Tokenise and count a role's text."""

from domainvec.data.text.reading import read_corpus
from domainvec.running.job import job
from domainvec.study import Source

with job(snakemake) as out:
    read_corpus([Source(**source) for source in snakemake.params.sources], out.corpus, snakemake.threads)
