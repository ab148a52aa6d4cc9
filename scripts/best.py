"""Write the folder `best`: the blend, or else the student beside its word vectors."""

from pathlib import Path

from domainvec.classify.blend import train_blend
from domainvec.classify.student import StudentExport
from domainvec.read.space import write_word2vec
from domainvec.serve.classifier import VECTORS
from domainvec.study.job import job
from domainvec.study.training import TrainingInputs

with job(snakemake) as out:
    given = TrainingInputs(snakemake.input, snakemake.params)
    if taught := snakemake.input.get("taught"):
        write_word2vec(given.blend.space(given.vectors()), out.model / VECTORS)
        StudentExport.load(Path(taught, snakemake.params.exported)).save(out.model)
    else:
        train_blend(given.vectors(), given.task, given.settings).save(out.model)
