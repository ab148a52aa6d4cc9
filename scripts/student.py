"""Score the student and the cascade."""

from domainvec.classify.student_scores import score_students
from domainvec.read.labels.task import Task
from domainvec.study.job import job

with job(snakemake) as out:
    files = snakemake.input
    task = Task.load(files.table, files.card)
    for cell, paths in {"student": out.student, "cascade": out.cascade}.items():
        score_students(cell, files.predictions, task, snakemake.params.runs).save(*paths)
