"""Cut the domain's documents into passages."""

from domainvec.data.text.passages import read_passages
from domainvec.running.job import job
from domainvec.study import Source

with job(snakemake) as out:
    sources = [Source(**source) for source in snakemake.params.sources]
    read_passages(sources, snakemake.params.data_dir).checked().save(out.folder)
