"""`report.html`, one file that opens offline, and the summary that ends a run."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

import jinja2
import pandas as pd

from domainvec.paper import figures, reported, tables
from domainvec.paper.cell import BLEND
from domainvec.paper.claims import study_claims
from domainvec.paper.findings import Findings
from domainvec.paper.layout import Bold, Table, Underlined, terminal
from domainvec.paper.neighbors import Survey
from domainvec.read.text.cleaning import PHRASE
from domainvec.search.retrieval import SearchCard
from domainvec.serve.classifier import Classifier
from domainvec.study import curves, mistakes, overview, per_class
from domainvec.study.answer import AnswerCard
from domainvec.study.provenance import Provenance, Stage
from domainvec.study.rivals import METHODS

DEMO = (
    "This is a demo on tiny texts, so its scores say nothing about the paper. "
    "Its task is to tell sentences about a “group” of attackers from those about “software”."
)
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
        dropped = {f"dropped: {STEPS[step]}": counts for step, counts in card["dropped"].items()}
        steps = {"read": card["read"], **dropped, "kept": card["kept"]}
        blocks.append([[role, step, f"{n['documents']:,}", f"{n['words']:,}"] for step, n in steps.items()])
        if card["files_skipped"]:
            notes.append(f"Stray files skipped among the {role} text: {card['files_skipped']:,}.")
        if overlap := (facts["overlap"] or {}).get(role):
            notes.append(f"Task sentences of {PHRASE} words or more in the kept {role} text: {overlap['sentences']:,}.")
    for role, space in facts["pretrained"].items():
        blocks.append([[role, f"pretrained vectors, {space['dim']} dims", "", f"{space['words']:,}"]])
    header = ("Corpus", "Step", "Documents", "Words")
    return Table("What each corpus kept. Words leave punctuation out.", header, blocks, notes)


def times(stages: Mapping[str, Stage]) -> Table:
    rows = [
        [name, stage["jobs"], timedelta(seconds=round(stage["seconds"])), f"{stage['peak_mb']:,} MB"]
        for name, stage in stages.items()
    ]
    return Table("Time per stage, summed over its jobs.", ("Stage", "Jobs", "Time", "Peak memory"), [rows])


@dataclass(frozen=True)
class Report:
    answer: AnswerCard
    facts: Provenance
    survey: Survey
    found: Findings | None = None
    searched: SearchCard | None = None
    growth: str | None = None  # the file of the curves, where they were asked for
    left_out: Sequence[str] = ()  # why methods that the study asked for did not run
    model: Classifier | None = None  # the exported model

    @property
    def caveats(self) -> list[str]:
        corpora = self.facts["corpora"]
        caveats = [*self.answer["warnings"], *([DEMO] if self.facts["demo"] else []), *self.left_out]
        if self.facts["config"]["compare_with_paper"] and len(corpora) == 2:
            general, domain = (corpora[role]["kept"]["words"] / 1e6 for role in ("general", "domain"))
            caveats.append(
                f"This replication has {general:,.1f} million general and {domain:,.1f} million domain words, "
                "where the paper has 2,500 and 160 million."
            )
        return caveats

    @property
    def like_the_paper(self) -> bool:
        """Whether the study compares the paper's methods or dims. Otherwise Table 1 only repeats the overview."""
        if not self.found:
            return False
        scores = self.found.scores
        return len(scores.dims) > 1 or sum(not METHODS[name].rival for name in scores.methods) > 1

    def page(self) -> str:
        environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
        environment.filters.update(url=figures.data_url, number=format)
        environment.tests.update(bold=lambda x: isinstance(x, Bold), underlined=lambda x: isinstance(x, Underlined))
        environment.globals.update(figures=figures, reported=reported, tables=tables, study_claims=study_claims)
        environment.globals.update(
            per_class=per_class, mistakes=mistakes, overview=overview, METHODS=METHODS, BLEND=BLEND
        )
        template = environment.from_string(Path(__file__).with_suffix(".html").read_text(encoding="utf-8"))
        return template.render(
            **vars(self),
            caveats=self.caveats,
            like_the_paper=self.like_the_paper,
            curves=curves.pictures(pd.read_csv(self.growth)) if self.growth else {},
            corpus=corpus_card(self.facts),
            times=times(self.facts["stages"]),
            config=json.dumps(self.facts["config"], indent=1, ensure_ascii=False),
        )

    def summary(self) -> str:
        """Follow the page, but leave out the user's sentences, since a terminal's output often ends in a log."""
        answer, found = self.answer, self.found
        parts = ["\n".join([answer["headline"], *answer["sentences"]]), *self.caveats]
        parts.sort(key=lambda part: part != DEMO)  # so that the demo opens by saying what it is
        if found:
            table, _ = overview.of_task(found)
            parts += ["\n".join(answer["details"]), f"{terminal(table)}\n{found.task.card['measure']}"]
        if self.searched:
            table, _ = overview.of_search(self.searched)
            parts.append(terminal(table))
        if found and self.like_the_paper:
            table = tables.table1(found.scores)
            starred = any(isinstance(entry, Bold) for row in table.rows for entry in row)
            parts.append(terminal(table) + ("\n* the best of the paper's methods at its dim." if starred else ""))
        return "\n\n".join(filter(None, parts)) + "\n"
