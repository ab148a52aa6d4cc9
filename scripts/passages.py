"""Cut the domain's documents into passages."""

from domainvec.search.cutting import read_passages
from domainvec.settings import Source
from domainvec.study.job import job

with job(snakemake) as out:
    sources = [Source(**source) for source in snakemake.params.sources]
    read_passages(sources, snakemake.params.data_dir).checked().save(out.folder)
