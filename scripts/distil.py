"""Distil the encoder, and its form for classifying."""

from pathlib import Path

from domainvec.classifiers import process
from domainvec.data.labels.task import Task
from domainvec.running.job import job
from domainvec.vectors.distilled import distil, with_unlabelled
from domainvec.vectors.lesson import Lesson
from domainvec.vectors.teacher import Teacher

with job(snakemake) as out:
    files, seed = snakemake.input, snakemake.params.seed
    lesson = Lesson.load(files.lesson)
    if files.get("table"):
        teacher, labelled = Teacher(Path(files.model), process.device()), Task.load(files.table, files.card).texts
        lesson = with_unlabelled(lesson, teacher, Path(files.unlabelled), labelled, seed)
    distil(lesson, seed, out.tables)
