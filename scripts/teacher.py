"""Let the teacher read a sample of the domain text."""

from pathlib import Path

from domainvec import process
from domainvec.encode.teacher import Teacher
from domainvec.encode.teacher_output import TeacherOutput
from domainvec.read.files.documents import documents
from domainvec.read.text.sentences import sample
from domainvec.settings import Source
from domainvec.study.job import job

with job(snakemake) as out:
    teacher, params = Teacher(Path(snakemake.input.model), process.device()), snakemake.params
    texts = (document.plain() for source in params.sources for document in documents(Source(**source)))
    TeacherOutput.of(teacher, sample(texts, params.seed)).save(out.taught)
