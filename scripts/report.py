"""Write the answer, the page, and the summary for the terminal."""

from domainvec.paper.cell import Cell
from domainvec.paper.findings import Findings
from domainvec.paper.neighbors import SURVEY
from domainvec.search.retrieval import SEARCH
from domainvec.serve.loading import load_classifier
from domainvec.study.answer import ANSWER, answer, too_few_labels, with_search, without_task
from domainvec.study.job import job
from domainvec.study.page import Report
from domainvec.study.provenance import PROVENANCE
from domainvec.study.replacing import model_of

with job(snakemake) as out:
    files, params = snakemake.input, snakemake.params
    facts = PROVENANCE.read(files.facts)
    name = facts["config"]["name"]
    model = None if params.unevaluated else load_classifier(model_of(files.model))
    found = model and Findings.load(files, params.trainings, model.card.get("shares", ()))
    searched = SEARCH.read(files.search) if files.get("search") else None
    if found:
        said = answer(found)
    elif facts["task"]:
        said = too_few_labels(facts["task"], name)
    else:
        said = without_task(Cell.parse(params.unevaluated), name)
    if searched:
        said = with_search(said, searched, name, alone=not facts["task"])
    survey = SURVEY.read(files.survey)
    report = Report(said, facts, survey, found, searched, files.get("growth"), params.left_out, model)
    ANSWER.write(out.answer, said)
    out.page.write_text(report.page(), encoding="utf-8")
    out.summary.write_text(report.summary(), encoding="utf-8")
