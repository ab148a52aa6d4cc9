"""Import pretrained vectors."""

from domainvec.read.pretrained import import_vectors
from domainvec.settings import Source
from domainvec.study.job import job

with job(snakemake) as out:
    import_vectors(Source(**snakemake.params.sources[0]), out.space)
