"""Show how well each method searches."""

from domainvec.evaluation.retrieval import SEARCH
from domainvec.report import search
from domainvec.report.figures import save
from domainvec.running.job import job

with job(snakemake) as out:
    card = SEARCH.read(snakemake.input.card)
    search.table(card).write(out.table)
    save(search.picture(card), out.figure)
