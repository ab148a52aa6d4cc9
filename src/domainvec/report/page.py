"""`report.html`, one file that opens offline, and the summary that ends a run."""

import itertools
import json
from dataclasses import replace
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd

from domainvec.evaluation.answer import Answer
from domainvec.evaluation.claims import study_claims
from domainvec.evaluation.findings import Findings
from domainvec.evaluation.neighbors import Survey
from domainvec.evaluation.retrieval import SearchCard
from domainvec.evaluation.scores import Scores
from domainvec.evaluation.warnings import left_out
from domainvec.methods import METHODS
from domainvec.report import classes, curves, details, figures, mistakes, overview, search, tables
from domainvec.report.layout import terminal
from domainvec.report.provenance import Provenance

PRINTED_CLASSES = 8  # a larger confusion matrix is drawn
DEMO = "This is a demo: its texts are tiny and its task is not the paper's, so its scores say nothing about the paper."


def _caveats(facts: Provenance) -> list[str]:
    caveats = ([DEMO] if facts["demo"] else []) + list(left_out(facts["left_out"], facts["config"]))
    if facts["config"]["compare_with_paper"] and len(facts["corpora"]) == 2:
        general, domain = (facts["corpora"][role]["kept"]["words"] / 1e6 for role in ("general", "domain"))
        caveats.append(
            f"This replication has {general:,.1f} million general and {domain:,.1f} million domain words, "
            "where the paper has 2,500 and 160 million."
        )
    return caveats


def _like_the_paper(scores: Scores) -> bool:
    """Whether the study compares the paper's methods or dims. Otherwise Table 1 only repeats the overview."""
    return len(scores.dims) > 1 or sum(not METHODS[name].rival for name in scores.methods) > 1


def _scored(found: Findings, facts: Provenance) -> dict[str, Any]:
    """The parts of the page that need a task."""
    scores, task, with_paper = found.scores, found.task, facts["config"]["compare_with_paper"]
    tested = study_claims(found, with_paper)
    limit = 1.1 * max((max(-c.interval.low, c.interval.high, abs(c.paper or 0)) for c in tested), default=1)
    words = {role: card["kept"]["words"] for role, card in facts["corpora"].items()}
    table2 = tables.table2(scores, words, facts["left_out"])
    parts = {
        "mistakes": mistakes.examples(found),
        "cutoffs": mistakes.cutoffs(found),
        "methods": [METHODS[name] for name in found.compared.methods],
        "overview": overview.table(found),
        "picture": figures.data_url(overview.picture(found)),
        "per_class": classes.per_class(*found.tested, task.classes),
        "classes": task.classes,
        "tables": [tables.table1(scores), *([table2] if table2.blocks else [])] if _like_the_paper(scores) else [],
        "paper": details.beside_paper(scores) if with_paper else [],
        "sweeps": {
            method.title: {f"dim {dim}": figures.data_url(figures.sweep(scores, name, dim)) for dim in scores.dims}
            for name, method in METHODS.items()
            if name in scores.methods and scores.series(name)[0].tuned
        },
        "intervals": {
            f"dim {dim}, {measure}": figures.data_url(figures.claims_figure(list(group), limit))
            for (dim, measure), group in itertools.groupby(tested, lambda claim: (claim.dim, claim.measure))
            if tested[0].interval.decides
        },
        "claims": replace(tables.claims_table(tested, found.trainings), caption="Paired differences in test F1."),
        "coverage": details.coverage(scores, found.cells),
    }
    if not task.multilabel:
        counts = classes.confusion(*found.tested, len(task.classes))
        if len(counts) <= PRINTED_CLASSES:
            parts["confusion"] = counts.tolist()
        else:
            parts["confusion_picture"] = figures.data_url(figures.confusion_figure(counts))
            parts["confused"] = classes.most_confused(counts, task.classes)
    return parts


def _searched(card: SearchCard) -> dict[str, Any]:
    names = dict.fromkeys(method["name"].partition("-")[0] for method in card["methods"])
    methods = [METHODS[name] for name in names if name in METHODS and METHODS[name].axes]
    return {"table": search.table(card), "picture": figures.data_url(search.picture(card)), "methods": methods}


def page(
    answer: Answer,
    found: Findings | None,
    survey: Survey,
    facts: Provenance,
    growth: str | None = None,
    searched: SearchCard | None = None,
) -> str:
    """`growth` is the file of the curves, where they were asked for."""
    pictures = curves.pictures(pd.read_csv(growth)) if growth else {}
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
    return environment.from_string(Path(__file__).with_suffix(".html").read_text(encoding="utf-8")).render(
        facts=facts,
        answer=answer,
        caveats=[*answer["warnings"], *_caveats(facts)],
        scored=found and _scored(found, facts),
        search=searched and _searched(searched),
        curves={name: figures.data_url(figure) for name, figure in pictures.items()},
        shifted=survey["shifted"] and details.shifted(survey),
        table3=tables.table3(survey["cell"], survey["words"]),
        corpus=details.corpus_card(facts),
        times=details.times(facts["stages"]),
        inputs=details.inputs(facts),
        config=json.dumps(facts["config"], indent=1, ensure_ascii=False),
    )


def summary(answer: Answer, found: Findings | None, facts: Provenance, searched: SearchCard | None = None) -> str:
    """In the order of the page, but without the user's sentences, since a terminal's output often ends in a log."""
    parts = ["\n".join([answer["headline"], *answer["sentences"]]), *answer["warnings"], *_caveats(facts)]
    if found:
        parts += ["\n".join(answer["details"]), f"{terminal(overview.table(found))}\n{found.task.card['measure']}"]
    if searched:
        parts.append(terminal(search.table(searched)))
    if found and _like_the_paper(found.scores):
        table = tables.table1(found.scores)
        starred = any(entry.bold for row in table.rows for entry in row)
        parts.append(terminal(table) + ("\n* the best of the paper's methods at its dim." if starred else ""))
    return "\n\n".join(filter(None, parts)) + "\n"
