"""Show how well each method searches."""

from domainvec.paper.figures import save
from domainvec.search.retrieval import SEARCH
from domainvec.study import overview
from domainvec.study.job import job

with job(snakemake) as out:
    card = SEARCH.read(snakemake.input.card)
    overview.search_table(card).write(out.table)
    save(overview.search_picture(card), out.figure)
