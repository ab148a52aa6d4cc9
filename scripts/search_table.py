"""Show how well each method searches."""

from domainvec.paper.figures import save
from domainvec.search.retrieval import SEARCH
from domainvec.study import overview
from domainvec.study.job import job

with job(snakemake) as out:
    table, figure = overview.of_search(SEARCH.read(snakemake.input.card))
    table.write(out.table)
    save(figure, out.figure)
