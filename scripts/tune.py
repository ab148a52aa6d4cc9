"""Tune the teacher on the labels."""

from pathlib import Path

from domainvec.classifiers import process
from domainvec.classifiers.tuning import Tuning, tune
from domainvec.data.labels.task import Task
from domainvec.running.job import checkpoints, job
from domainvec.vectors.teacher import Teacher

with job(snakemake) as out, checkpoints(snakemake) as kept:
    files, params = snakemake.input, snakemake.params
    task = Task.load(files.table, files.card)
    task = task.without(params.held_out) if params.held_out else task
    Tuning.save(tune(Teacher(Path(files.teacher), process.device()), task, params.seed, kept), out.tuning)
