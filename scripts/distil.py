"""Distil the encoder, and its form for classifying."""

from pathlib import Path

from domainvec.classifiers import process
from domainvec.data.labels.task import Task
from domainvec.running.job import job
from domainvec.vectors.distilled import distil, with_unlabelled, without_quotes
from domainvec.vectors.teacher import Teacher
from domainvec.vectors.teacher_output import TeacherOutput

with job(snakemake) as out:
    files, seed = snakemake.input, snakemake.params.seed
    taught = TeacherOutput.load(files.taught)
    if files.get("table"):
        teacher, labelled = Teacher(Path(files.model), process.device()), Task.load(files.table, files.card).texts
        taught = with_unlabelled(taught, teacher, Path(files.unlabelled), labelled, seed)
        if snakemake.params.exclude_task:
            taught = without_quotes(taught, labelled)
    distil(taught, seed, out.tables)
