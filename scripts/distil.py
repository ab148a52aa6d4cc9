"""Distil the encoder, and the table for classifying."""

from domainvec.encode.distilled_tables import distil
from domainvec.encode.teacher_output import TeacherOutput
from domainvec.read.labels.task import Task
from domainvec.study.job import job

with job(snakemake) as out:
    files = snakemake.input
    excluded = Task.load(files.table, files.card).texts if files.get("table") else []
    distil(TeacherOutput.load(files.taught), snakemake.params.seed, out.tables, excluded)
