"""Read the queries and their judgements."""

from pathlib import Path

from domainvec.data.labels.judgements import JUDGED, judged
from domainvec.model.passages import Passages
from domainvec.running.job import job
from domainvec.study import Source

with job(snakemake) as out:
    params = snakemake.params
    queries, judgements = ([Source(**source) for source in given] for given in (params.queries, params.judgements))
    JUDGED.write(out.judged, judged(queries, judgements, Passages.load(Path(snakemake.input.passages))))
