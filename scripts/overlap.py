"""Count the task's sentences in each corpus."""

from domainvec.read.labels.task import Task
from domainvec.read.text.cleaning import OVERLAP, count_overlap
from domainvec.read.text.corpus import Corpus
from domainvec.study.job import job

with job(snakemake) as out:
    files = dict(snakemake.input.items())
    task = Task.load(files.pop("table"), files.pop("card"))
    OVERLAP.write(out.counts, {role: count_overlap(Corpus(folder), task.texts) for role, folder in files.items()})
