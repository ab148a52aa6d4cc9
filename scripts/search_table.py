"""Show how well each method searches."""

from domainvec.evaluation.retrieval import SEARCH
from domainvec.report import overview
from domainvec.report.figures import save
from domainvec.running.job import job

with job(snakemake) as out:
    card = SEARCH.read(snakemake.input.card)
    overview.search_table(card).write(out.table)
    save(overview.search_picture(card), out.figure)
