"""Score the student and the cascade."""

from pathlib import Path

from domainvec.classify.scoring import score_students
from domainvec.read.labels.task import Task
from domainvec.study.job import job

with job(snakemake) as out:
    files, params = snakemake.input, snakemake.params
    task = Task.load(files.table, files.card)
    for name, paths in {"student": out.student, "cascade": out.cascade}.items():
        students = {Path(taught, name): folds for taught, folds in zip(files.taught, params.held_out, strict=True)}
        score_students(name, students, task, params.runs).save(*paths)
