"""Score each method on the judged queries."""

from domainvec.search.index import Index
from domainvec.search.judgements import JUDGED
from domainvec.search.retrieval import SEARCH, write_scores
from domainvec.search.searching import judge_cells, judge_index
from domainvec.study.job import job
from domainvec.study.replacing import model_of

with job(snakemake) as out:
    files, params = snakemake.input, snakemake.params
    index, judged = Index.load(model_of(files.model)), JUDGED.read(files.judged)
    methods = [*judge_index(index, judged), *judge_cells(params.cells, files, params, index.passages, judged)]
    card = {"queries": list(judged["queries"]), "methods": methods, "warnings": judged["warnings"]}
    SEARCH.write(out.card, card)
    write_scores(card, out.scores)
