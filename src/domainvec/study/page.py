"""`report.html`, one file that opens offline, and the summary that ends a run."""

import itertools
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd

from domainvec.paper import figures, tables
from domainvec.paper.claims import study_claims
from domainvec.paper.findings import Findings
from domainvec.paper.layout import Table, entries, terminal
from domainvec.paper.neighbors import Survey
from domainvec.paper.scores import Scores
from domainvec.read.text.overlap import PHRASE
from domainvec.search.retrieval import SearchCard
from domainvec.serve.classifier import Classifier
from domainvec.study import classes, curves, mistakes, overview
from domainvec.study.answer import AnswerCard
from domainvec.study.provenance import Provenance, Stage
from domainvec.study.rivals import METHODS

DEMO = "This is a demo: its texts are tiny and its task is not the paper's, so its scores say nothing about the paper."
STEPS = {
    "exact_duplicates": "exact duplicates",
    "near_duplicates": "near duplicates",
    "dissimilar": "unlike the task",
    "task_copies": "copies of the task's text",
    "over_the_cap": "over the word cap",
}


def corpus_card(facts: Provenance) -> Table:
    blocks, notes = [], []
    for role, card in facts["corpora"].items():
        steps = {
            "read": card["read"],
            **{f"dropped: {STEPS[s]}": n for s, n in card["dropped"].items()},
            "kept": card["kept"],
        }
        blocks.append([entries(role, step, f"{n['documents']:,}", f"{n['words']:,}") for step, n in steps.items()])
        if card["files_skipped"]:
            notes.append(f"Stray files skipped among the {role} text: {card['files_skipped']:,}.")
        if overlap := (facts["overlap"] or {}).get(role):
            notes.append(f"Task sentences of {PHRASE} words or more in the kept {role} text: {overlap['sentences']:,}.")
    for role, space in facts["pretrained"].items():
        blocks.append([entries(role, f"pretrained vectors, {space['dim']} dims", "", f"{space['words']:,}")])
    return Table(
        "What each corpus kept. Words leave punctuation out.", ("Corpus", "Step", "Documents", "Words"), blocks, notes
    )


def times(stages: Mapping[str, Stage]) -> Table:
    rows = [
        entries(name, stage["jobs"], timedelta(seconds=round(stage["seconds"])), f"{stage['peak_mb']:,} MB")
        for name, stage in stages.items()
    ]
    return Table("Time per stage, summed over its jobs.", ("Stage", "Jobs", "Time", "Peak memory"), [rows])


def _inputs(facts: Provenance) -> Table:
    sources = {role: card["sources"] for role, card in facts["corpora"].items()}
    sources |= {role: card["sources"] for role, card in facts["pretrained"].items()}
    sources |= {"task": facts["task"]["sources"]} if facts["task"] else {}
    sources |= facts.get("judged", {})
    rows = [
        entries(role, source["name"], f"{source['bytes']:,}", source["sha256"])
        for role, files in sources.items()
        for source in files
    ]
    if model := facts.get("base_model"):
        name = "@".join(filter(None, (model["name"], model["revision"])))
        rows.append(entries("base model", name, "", model["sha256"]))
    return Table("Inputs.", ("Role", "Source", "Bytes", "SHA-256"), [rows])


def _like_the_paper(scores: Scores) -> bool:
    """Whether the study compares the paper's methods or dims. Otherwise Table 1 only repeats the overview."""
    return len(scores.dims) > 1 or sum(not METHODS[name].rival for name in scores.methods) > 1


def _on_the_model(found: Findings, model: Classifier | None) -> dict[str, Any]:
    """The parts of the page that need a score."""
    task = found.task
    parts = {
        "mistakes": mistakes.examples(found, model),
        "cutoffs": mistakes.cutoffs(found),
        "overview": overview.table(found),
        "picture": overview.picture(found),
        "per_class": classes.per_class(*found.tested, task.classes),
        "classes": task.classes,
        "coverage": tables.coverage(found),
    }
    if not task.multilabel:
        counts = classes.confusion(*found.tested, len(task.classes))
        parts["matrix"] = classes.matrix(counts, task.classes)
        parts["confused"] = classes.most_confused(counts, task.classes)
    return parts


def _on_the_methods(found: Findings, facts: Provenance) -> dict[str, Any]:
    """The parts that need the scores of word vectors too."""
    scores = found.scores
    with_paper = facts["config"]["compare_with_paper"]
    tested = study_claims(found, with_paper)
    limit = 1.1 * max((max(-c.interval.low, c.interval.high, abs(c.paper or 0)) for c in tested), default=1)
    words = {role: card["kept"]["words"] for role, card in facts["corpora"].items()}
    numbered = [tables.table1(scores)]
    if scores.series("fusion"):
        numbered.append(tables.table2(scores, words))
    return {
        "methods": [METHODS[name] for name in found.compared.methods],
        "tables": numbered if _like_the_paper(scores) else [],
        "paper": tables.beside_paper(scores) if with_paper else [],
        "sweeps": {
            METHODS[name].title: {f"dim {dim}": figures.sweep(scores, name, dim) for dim in scores.dims}
            for name in scores.methods
            if scores.series(name)[0].tuned
        },
        "intervals": {
            f"dim {dim}, {measure}": figures.claims_figure(list(group), limit)
            for (dim, measure), group in itertools.groupby(tested, lambda claim: (claim.dim, claim.measure))
            if tested[0].interval.decides
        },
        "claims": replace(tables.claims_table(tested, found.trainings), caption="Paired differences in test F1."),
    }


def _on_search(card: SearchCard) -> dict[str, Any]:
    names = dict.fromkeys(method["name"].partition("-")[0] for method in card["methods"])
    methods = [METHODS[name] for name in names if name in METHODS and METHODS[name].axes]
    return {"table": overview.search_table(card), "picture": overview.search_picture(card), "methods": methods}


@dataclass(frozen=True)
class Report:
    answer: AnswerCard
    facts: Provenance
    survey: Survey
    found: Findings | None = None
    searched: SearchCard | None = None
    growth: str | None = None  # the file of the curves, where they were asked for
    left_out: Sequence[str] = ()  # why methods that the study asked for did not run
    model: Classifier | None = None  # the exported one

    def _caveats(self) -> list[str]:
        corpora = self.facts["corpora"]
        caveats = [*self.answer["warnings"], *([DEMO] if self.facts["demo"] else []), *self.left_out]
        if self.facts["config"]["compare_with_paper"] and len(corpora) == 2:
            general, domain = (corpora[role]["kept"]["words"] / 1e6 for role in ("general", "domain"))
            caveats.append(
                f"This replication has {general:,.1f} million general and {domain:,.1f} million domain words, "
                "where the paper has 2,500 and 160 million."
            )
        return caveats

    def page(self) -> str:
        found, facts, survey = self.found, self.facts, self.survey
        compared = _on_the_methods(found, facts) if found and found.scores.with_vectors else None
        neighbours = tables.table3(survey["cell"], survey["words"])
        if not (compared and compared["tables"]):
            neighbours = replace(neighbours, caption=neighbours.caption.removeprefix("Table 3: "))
        environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
        environment.filters["url"] = figures.data_url
        return environment.from_string(Path(__file__).with_suffix(".html").read_text(encoding="utf-8")).render(
            facts=facts,
            answer=self.answer,
            caveats=self._caveats(),
            scored=found and _on_the_model(found, self.model),
            compared=compared,
            search=self.searched and _on_search(self.searched),
            curves=curves.pictures(pd.read_csv(self.growth)) if self.growth else {},
            shifted=survey["shifted"] and tables.shifted(survey),
            neighbours=neighbours,
            corpus=corpus_card(facts),
            times=times(facts["stages"]),
            inputs=_inputs(facts),
            config=json.dumps(facts["config"], indent=1, ensure_ascii=False),
        )

    def summary(self) -> str:
        """In the order of the page, but without the user's sentences, since a terminal's output often ends in a log."""
        answer, found = self.answer, self.found
        parts = ["\n".join([answer["headline"], *answer["sentences"]]), *self._caveats()]
        if found:
            parts += ["\n".join(answer["details"]), f"{terminal(overview.table(found))}\n{found.task.card['measure']}"]
        if self.searched:
            parts.append(terminal(overview.search_table(self.searched)))
        if found and _like_the_paper(found.scores):
            table = tables.table1(found.scores)
            starred = any(entry.bold for row in table.rows for entry in row)
            parts.append(terminal(table) + ("\n* the best of the paper's methods at its dim." if starred else ""))
        return "\n\n".join(filter(None, parts)) + "\n"
