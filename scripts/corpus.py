"""Clean, sample and shuffle a corpus."""

from domainvec.read.labels.task import Task
from domainvec.read.text.cleaning import Steps, clean
from domainvec.read.text.corpus import Corpus
from domainvec.study.job import job

with job(snakemake) as out:
    training, everything = [], []
    if snakemake.input.get("table"):
        task = Task.load(snakemake.input.table, snakemake.input.card)
        training, everything = [task.texts[at] for at in task.split(0).train], task.texts
    clean(Corpus(snakemake.input.read), Steps(**snakemake.params.steps), out.corpus, training, everything)
