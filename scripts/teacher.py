"""Let the teacher read a sample of the domain text."""

from pathlib import Path

from domainvec.classifiers import process
from domainvec.data.files.documents import documents
from domainvec.data.text.sentences import sample
from domainvec.running.job import job
from domainvec.study import Source
from domainvec.vectors.teacher import Teacher
from domainvec.vectors.teacher_output import TeacherOutput

with job(snakemake) as out:
    teacher, params = Teacher(Path(snakemake.input.model), process.device()), snakemake.params
    texts = (document.plain() for source in params.sources for document in documents(Source(**source)))
    TeacherOutput.of(teacher, sample(texts, params.seed)).save(out.taught)
