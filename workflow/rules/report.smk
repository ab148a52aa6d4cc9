# Saved scores and counts to the answer and the page. Only the page loads a model, to explain it.

import os

from domainvec.paper.method import LABELS, TEXT
from domainvec.paper.cell import TFIDF
from domainvec.study import trace

if workflow.is_main_process:
    os.environ[trace.COMMAND] = trace.command(sys.orig_argv)

FINDINGS = {}
if plan.scored:
    FINDINGS = {
        **TASK,
        "scores": RESULTS / "scores.csv",
        "cells": paths.cells([*CELLS, TFIDF, *plan.models]),
        "probabilities": RESULTS / f"cells/{plan.exported}.npz",
    }
SCORES = [*FINDINGS.get("cells", []), *([rules.search.output.card] if study.queries else [])]
CURVES = {axis.column: plan.curve(axis) for axis in (LABELS, TEXT) if axis is LABELS or study.domain}


rule scores:
    """Collect the grid's scores and those of the exported models."""
    input:
        if_changed("scores"),
        cells=paths.cells([*CELLS, *plan.models]),
    output:
        scores=RESULTS / "scores.csv",
    log:
        LOGS / "scores.log",
    localrule: True
    conda:
        ENV
    params:
        aliases=ALIASES,
        code=digest("scores.py"),
    script:
        "../../scripts/scores.py"


rule overview:
    """Every method at its best, and the sentences that the exported model gets wrong."""
    input:
        if_changed("overview"),
        **FINDINGS,
    output:
        table=paths.table("methods"),
        figure=multiext(str(RESULTS / "figures/methods"), ".png", ".pdf"),
        errors=RESULTS / "errors.csv",
    log:
        LOGS / "overview.log",
    localrule: True
    conda:
        ENV
    params:
        trainings=study.trainings,
        code=digest("overview.py", *plan.methods),
    script:
        "../../scripts/overview.py"


rule growth:
    """Test F1 against the number of labels, and against the amount of domain text."""
    input:
        if_changed("growth"),
        **TASK,
        cells=paths.cells(cell for cells in CURVES.values() for cell in cells),
        corpus=[paths.corpora["domain"]] if study.domain else [],
    output:
        **{name: multiext(str(RESULTS / f"figures/curve-{name}"), ".png", ".pdf") for name in CURVES},
        points=paths.curves,
    log:
        LOGS / "growth.log",
    localrule: True
    conda:
        ENV
    params:
        curves={name: [*map(str, cells)] for name, cells in CURVES.items()},
        code=digest("growth.py", *plan.methods),
    script:
        "../../scripts/growth.py"


rule provenance:
    """Record the commit, processor, command, settings, versions, input digests, corpus cards and time per stage."""
    input:
        if_changed("provenance"),
        **({"task": TASK["card"], "overlap": rules.overlap.output.counts} if study.task else {}),
        **({"judged": rules.judgements.output.judged} if study.queries else {}),
        **({"model": paths.token_table} if MODEL else {}),
        **({"teacher": TEACHER_FOLDER} if TEACHER else {}),
        **({"vocabulary": WORK / f"vocabulary/d{plan.shown.dim}.json"} if study.has("general") else {}),
        corpora=list(paths.corpora.values()),
        pretrained=list(paths.pretrained.values()),
        # The versions and the times are those of all the jobs behind these.
        finished=[*paths.targets("vectors"), *SCORES, rules.neighbors.output.survey],
    output:
        facts=RESULTS / "provenance.json",
    log:
        LOGS / "provenance.log",
    localrule: True
    conda:
        ENV
    params:
        study=study.model_dump(mode="json") | {"dims": list(plan.dims)},
        left_out=plan.left_out,
        demo=demo.FILES["task"] in inputs.files("task"),
        code=digest("provenance.py"),
    script:
        "../../scripts/provenance.py"


rule report:
    """One page with the answer and its grounds."""
    input:
        if_changed("report"),
        unpack(growth_if_wanted),
        **FINDINGS,
        **({"model": paths.stamp("best")} if plan.scored else {}),
        **({"search": rules.search.output.card} if study.queries else {}),
        survey=rules.neighbors.output.survey,
        facts=rules.provenance.output.facts,
    output:
        page=report(str(RESULTS / "report.html"), caption="../report/page.rst", category="The study"),
        answer=RESULTS / "answer.json",
        summary=lock.summary,
    log:
        LOGS / "report.log",
    localrule: True
    conda:
        ENV
    params:
        trainings=study.trainings,
        left_out=plan.warnings,
        unevaluated=None if plan.scored else str(plan.unevaluated),
        code=digest("report.py", *plan.methods),
    script:
        "../../scripts/report.py"
