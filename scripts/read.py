"""Tokenise and count a role's text."""

from domainvec.corpus.reading import read_corpus
from domainvec.job import job
from domainvec.study import Source

with job(snakemake) as out:
    read_corpus([Source(**source) for source in snakemake.params.sources], out.corpus, snakemake.threads)
