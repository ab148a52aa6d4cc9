"""Write the folder `encoder`."""

from domainvec.evaluation.final_encoder import study_encoder
from domainvec.running.job import job

with job(snakemake) as out:
    study_encoder(snakemake.input, snakemake.params).save(out.folder, snakemake.params.as_in_python)
