"""Check that the two vocabularies can be aligned."""

from domainvec.read.vocabulary import VOCABULARY, check_shared, vocabulary
from domainvec.study.job import job

with job(snakemake) as out:
    words = {role: vocabulary(folder, snakemake.params.min_count) for role, folder in snakemake.input.items()}
    VOCABULARY.write(out.counts, check_shared(words["general"], words["domain"], snakemake.params.width))
