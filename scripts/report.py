"""Write the answer, the page, and the summary for the terminal."""

from domainvec.evaluation.answer import ANSWER, answer, too_few_labels, unscored, with_search
from domainvec.evaluation.findings import Findings
from domainvec.evaluation.neighbors import SURVEY
from domainvec.evaluation.retrieval import SEARCH
from domainvec.methods.cell import Cell
from domainvec.report.page import page, summary
from domainvec.report.provenance import PROVENANCE
from domainvec.running.job import job

with job(snakemake) as out:
    files, params = snakemake.input, snakemake.params
    facts, survey = PROVENANCE.read(files.facts), SURVEY.read(files.survey)
    found = None if params.unevaluated else Findings.load(files, params.trainings)
    if found:
        said = answer(found)
    elif facts["task"]:
        said = too_few_labels(facts["task"], facts["config"]["name"])
    else:
        said = unscored(Cell.parse(params.unevaluated))
    if search := SEARCH.read(files.search) if files.get("search") else None:
        said = with_search(said, search, facts["config"]["name"], alone=not facts["task"])
    ANSWER.write(out.answer, said)
    out.page.write_text(page(said, found, survey, facts, files.get("growth"), search), encoding="utf-8")
    out.summary.write_text(summary(said, found, facts, search), encoding="utf-8")
