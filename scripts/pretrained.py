"""Import pretrained vectors."""

from domainvec.running.job import job
from domainvec.study import Source
from domainvec.vectors.pretrained import import_vectors

with job(snakemake) as out:
    import_vectors(Source(**snakemake.params.sources[0]), out.space)
