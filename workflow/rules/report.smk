# Saved scores and counts to tables, figures and the page. Only the page loads a model, to explain it.

from domainvec.paper.reported import IN_FIGURE1
from domainvec.study.plan import TFIDF

FINDINGS = {}
if SCORED:
    FINDINGS = {
        **TASK,
        "scores": rules.scores.output.scores,
        "cells": paths.cells([*plan.cells, TFIDF, *plan.models]),
        "probabilities": RESULTS / f"cells/{plan.exported}.npz",
    }
FIGURE1 = multiext(str(RESULTS / "figures/figure1"), ".png", ".pdf")
CURVES = {axis.column: plan.curve(axis) for axis in (LABELS, TEXT) if axis is LABELS or study.domain}


if SCORED and plan.compares:

    rule comparison:
        """Tables 1 and 2, Figure 1, and the verdict on each claim of the paper and of the rivals."""
        input:
            **FINDINGS,
            corpora=list(paths.corpora.values()),
        output:
            **({"figure1": FIGURE1} if IN_FIGURE1 in plan.methods else {}),
            table1=paths.table("table1"),
            table2=paths.table("table2"),
            claims=paths.table("claims"),
        log:
            LOGS / "comparison.log",
        localrule: True
        conda:
            ENV
        threads: 1
        resources:
            mem_mb=1000,
        params:
            left_out=plan.left_out,
            trainings=study.trainings,
            with_paper=study.compare_with_paper,
            code=digest("comparison.py", *plan.methods),
        script:
            "../../scripts/comparison.py"


rule table3:
    """Table 3."""
    input:
        survey=rules.neighbors.output.survey,
    output:
        table=paths.table("table3"),
    log:
        LOGS / "table3.log",
    localrule: True
    conda:
        ENV
    threads: 1
    resources:
        mem_mb=1000,
    params:
        code=digest("table3.py"),
    script:
        "../../scripts/table3.py"


rule overview:
    """Every method at its best, and the sentences that the exported model gets wrong."""
    input:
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
    threads: 1
    resources:
        mem_mb=1000,
    params:
        trainings=study.trainings,
        code=digest("overview.py", *plan.methods),
    script:
        "../../scripts/overview.py"


rule growth:
    """Test F1 against the number of labels, and against the amount of domain text."""
    input:
        **TASK,
        cells=paths.cells(cell for cells in CURVES.values() for cell in cells),
        corpus=[paths.corpora["domain"]] if study.domain else [],
    output:
        **{name: multiext(str(RESULTS / f"figures/curve-{name}"), ".png", ".pdf") for name in CURVES},
        points=GROWTH,
    log:
        LOGS / "growth.log",
    localrule: True
    conda:
        ENV
    threads: 1
    resources:
        mem_mb=1000,
    params:
        curves={name: [*map(str, cells)] for name, cells in CURVES.items()},
        code=digest("growth.py", *plan.methods),
    script:
        "../../scripts/growth.py"


rule provenance:
    """Record the settings, versions, input digests, corpus cards and time per stage."""
    input:
        **({"task": TASK["card"], "overlap": rules.overlap.output.counts} if study.task else {}),
        **({"judged": rules.judgements.output.judged} if study.queries else {}),
        **({"model": paths.token_table} if MODEL else {}),
        **({"teacher": TEACHER.folder} if TEACHER else {}),
        **({"vocabulary": WORK / f"vocabulary/d{plan.shown.dim}.json"} if study.has("general") else {}),
        corpora=list(paths.corpora.values()),
        pretrained=list(paths.pretrained.values()),
        # It gives the versions and the times behind these.
        finished=[*targets("vectors", "tables", "figures"), rules.neighbors.output.survey],
    output:
        facts=RESULTS / "provenance.json",
    log:
        LOGS / "provenance.log",
    localrule: True
    conda:
        ENV
    threads: 1
    resources:
        mem_mb=1000,
    params:
        study=study.model_dump(mode="json") | {"dims": list(plan.dims)},
        left_out=plan.left_out,
        demo=demo.FILES["task"] in inputs.files("task"),
        benchmarks=paths.benchmarks(list(inputs.crawls)),
        code=digest("provenance.py"),
    script:
        "../../scripts/provenance.py"


rule report:
    """One page with the answer and its grounds."""
    input:
        unpack(growth_if_wanted),
        **FINDINGS,
        **({"model": rules.best.output.card, "best": paths.best()} if SCORED else {}),
        **({"search": rules.search.output.card} if study.queries else {}),
        survey=rules.neighbors.output.survey,
        facts=rules.provenance.output.facts,
    output:
        page=RESULTS / "report.html",
        answer=RESULTS / "answer.json",
        summary=SUMMARY,
    log:
        LOGS / "report.log",
    localrule: True
    conda:
        ENV
    threads: 1
    resources:
        mem_mb=1000,
    params:
        trainings=study.trainings,
        left_out=plan.warnings,
        unevaluated=None if SCORED else str(plan.unevaluated),
        code=digest("report.py", *plan.methods),
    script:
        "../../scripts/report.py"
