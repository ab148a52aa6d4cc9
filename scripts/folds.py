"""Read the labelled sentences, and give each its fold."""

from domainvec.read.labels.prepare import prepare_task
from domainvec.settings import Source
from domainvec.study.job import job

with job(snakemake) as out:
    params = snakemake.params
    task = prepare_task([Source(**source) for source in params.sources], params.split, params.positive, params.seed)
    task.save(out.table, out.card)
    task.save_unlabelled(out.unlabelled)
