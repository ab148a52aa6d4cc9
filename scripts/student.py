"""Score the student and the cascade."""

from domainvec.data.labels.task import Task
from domainvec.evaluation.student_scores import score_students
from domainvec.running.job import job

with job(snakemake) as out:
    files = snakemake.input
    task = Task.load(files.table, files.card)
    for cell, paths in {"student": out.student, "cascade": out.cascade}.items():
        score_students(cell, files.predictions, task, snakemake.params.runs).save(*paths)
