"""Check that the two vocabularies can be aligned."""

from domainvec.job import job
from domainvec.stored import write_json
from domainvec.vectors.vocabulary import check_shared, vocabulary

with job(snakemake) as out:
    words = {role: vocabulary(folder, snakemake.params.min_count) for role, folder in snakemake.input.items()}
    write_json(out.counts, check_shared(words["general"], words["domain"], snakemake.params.width))
