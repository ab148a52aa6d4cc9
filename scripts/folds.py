"""Read the labelled sentences, and give each its fold."""

from domainvec.job import job
from domainvec.study import Source
from domainvec.task.folds import prepare_task

with job(snakemake) as out:
    params = snakemake.params
    task = prepare_task([Source(**source) for source in params.sources], params.split, params.positive, params.seed)
    task.save(out.table, out.card)
