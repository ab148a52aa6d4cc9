"""Read the queries and their judgements."""

from pathlib import Path

from domainvec.search.judgements import JUDGED, judged
from domainvec.search.passages import Passages
from domainvec.settings import Source
from domainvec.study.job import job

with job(snakemake) as out:
    params = snakemake.params
    queries, judgements = ([Source(**source) for source in given] for given in (params.queries, params.judgements))
    JUDGED.write(out.judged, judged(queries, judgements, Passages.load(Path(snakemake.input.passages))))
