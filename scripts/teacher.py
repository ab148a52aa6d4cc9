"""Let the teacher read a sample of the domain text, and distil it."""

from pathlib import Path

from domainvec import process
from domainvec.encode.distillation import distil
from domainvec.encode.teacher import Teacher, TeacherOutput
from domainvec.read.files.documents import documents
from domainvec.read.labels.task import Task
from domainvec.read.text.sentences import sample
from domainvec.settings import Source
from domainvec.study.job import job

with job(snakemake) as out:
    files, params = snakemake.input, snakemake.params
    texts = (document.plain() for source in params.sources for document in documents(Source(**source)))
    taught = TeacherOutput.of(Teacher(Path(files.model), process.device()), sample(texts, params.seed))
    excluded = Task.load(files.table, files.card).texts if files.get("table") else []
    distil(taught, params.seed, out.tables, excluded)
