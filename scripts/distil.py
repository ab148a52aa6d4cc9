"""Distil the encoder, and the table for classifying."""

from domainvec.data.labels.task import Task
from domainvec.running.job import job
from domainvec.vectors.distilled_tables import distil
from domainvec.vectors.teacher_output import TeacherOutput

with job(snakemake) as out:
    files = snakemake.input
    excluded = Task.load(files.table, files.card).texts if files.get("table") else []
    distil(TeacherOutput.load(files.taught), snakemake.params.seed, out.tables, excluded)
