"""Distil the encoder, and its form for classifying."""

from pathlib import Path

from domainvec.classifiers import process
from domainvec.data.labels.task import Task
from domainvec.running.job import job
from domainvec.vectors.distilled import distil, with_unlabelled, without_quotes
from domainvec.vectors.lesson import Lesson
from domainvec.vectors.teacher import Teacher

with job(snakemake) as out:
    files, seed = snakemake.input, snakemake.params.seed
    lesson = Lesson.load(files.lesson)
    if files.get("table"):
        teacher, labelled = Teacher(Path(files.model), process.device()), Task.load(files.table, files.card).texts
        lesson = with_unlabelled(lesson, teacher, Path(files.unlabelled), labelled, seed)
        if snakemake.params.exclude_task:
            lesson = without_quotes(lesson, labelled)
    distil(lesson, seed, out.tables)
