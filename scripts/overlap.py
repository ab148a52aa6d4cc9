"""Count the task's sentences in each corpus."""

from domainvec.corpus.overlap import count_overlap
from domainvec.corpus.store import Corpus
from domainvec.job import job
from domainvec.stored import write_json
from domainvec.task.store import Task

with job(snakemake) as out:
    files = dict(snakemake.input.items())
    task = Task.load(files.pop("table"), files.pop("card"))
    write_json(out.counts, {role: count_overlap(Corpus(folder), task.texts) for role, folder in files.items()})
