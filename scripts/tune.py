"""Tune the teacher on the labels."""

from pathlib import Path

from domainvec import process
from domainvec.classify.tuning import Tuning, tune
from domainvec.encode.teacher import Teacher
from domainvec.read.labels.task import Task
from domainvec.study.job import checkpoints, job

with job(snakemake) as out, checkpoints(snakemake) as kept:
    files, params = snakemake.input, snakemake.params
    task = Task.load(files.table, files.card)
    task = task.without(params.held_out) if params.held_out else task
    Tuning.save(tune(Teacher(Path(files.teacher), process.device()), task, params.seed, kept), out.tuning)
