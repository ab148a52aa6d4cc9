"""Cut the domain's documents into passages."""

from domainvec.data.files.entries import entries
from domainvec.data.text.passages import passages_of
from domainvec.running.job import job
from domainvec.study import Source

with job(snakemake) as out:
    sources = [Source(**source) for source in snakemake.params.sources]
    passages_of(entries(sources, snakemake.params.data_dir)).save(out.folder)
