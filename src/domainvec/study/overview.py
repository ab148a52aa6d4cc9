"""Every method at its best, in one table and one picture: for the task, and for search."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from domainvec.paper.figures import intervals_figure
from domainvec.paper.findings import GUESS, Findings
from domainvec.paper.intervals import Interval
from domainvec.paper.layout import Table, entries
from domainvec.search import retrieval
from domainvec.search.retrieval import BM25, CROPS, HYBRID, QueryScores, SearchCard
from domainvec.study.answer import guessing
from domainvec.study.rivals import METHODS

MODELS = {"distilled": "a table that learned the teacher's vectors", "encoder": "the whole base model"}


def _levels(found: Findings) -> dict[str, Interval]:
    """The exported model first, guessing last, and the others by their score."""
    levels = {name: found.level(name) for name in (*found.compared.methods, GUESS.method)}
    first = found.exported.method
    order = sorted(levels, key=lambda name: (name != first, name == GUESS.method, -levels[name].difference))
    return {name: levels[name] for name in order}


def _title(found: Findings, name: str) -> str:
    if name == GUESS.method:
        return "Guessing"
    return METHODS[name].title + (" (exported)" if name == found.exported.method else "")


def table(found: Findings) -> Table:
    rows = []
    records: list[tuple[Any, ...]] = []
    exported = found.exported.method
    for name, level in _levels(found).items():
        gap = None if name == exported else found.gap(exported, name)
        span = f"{level.low:.3f} to {level.high:.3f}"
        rows.append(entries(_title(found, name), f"{level.difference:.3f}", span, gap or ""))
        leads = (gap.difference, gap.low, gap.high) if gap else (None, None, None)
        records.append((name, level.difference, level.low, level.high, *leads))
    return Table(
        "F1 on all test sentences together, with every choice made on dev.",
        ("Method", "F1", "95% interval", f"The {exported}'s lead"),
        [rows],
        [f"The last row is for always {guessing(found)}. The lead is paired run by run, and has its own interval."],
        ("method", "test_tuned_f1", "low", "high", f"{exported}_lead", "lead_low", "lead_high"),
        records,
    )


def picture(found: Findings) -> Figure:
    levels = [(_title(found, name), level) for name, level in _levels(found).items()]
    return intervals_figure(levels, "Test F1", baseline=_title(found, GUESS.method))


def _ordered(card: SearchCard) -> list[QueryScores]:
    """The hybrid first, and the others by their score."""
    return sorted(card["methods"], key=lambda method: (method["name"] != HYBRID, -np.mean(method["ndcg10"])))


def search_table(card: SearchCard) -> Table:
    hybrid = retrieval.named(card, HYBRID)
    rows = []
    names = [method["name"] for method in card["methods"]]
    records: list[tuple[Any, ...]] = []
    for method in _ordered(card):
        score = retrieval.level(method)
        recall = float(np.mean(method["recall100"]))
        lead = None if method is hybrid else retrieval.gap(hybrid, method)
        rows.append(
            entries(
                retrieval.title(method), method["dim"] or "", f"{score.difference:.3f}", f"{recall:.3f}", lead or ""
            )
        )
        leads = (lead.difference, lead.low, lead.high) if lead else (None, None, None)
        records.append((method["name"], method["dim"], score.difference, score.low, score.high, recall, *leads))
    notes = [
        f"{HYBRID.upper()} is the folder index. It joins {BM25.upper()}, which matches words, with {CROPS.upper()}, "
        "the study's text vectors after further training on the documents. The others search by their vectors alone.",
        *(f"{name.upper()} is {meaning}." for name, meaning in MODELS.items() if name in names),
        "The lead is in nDCG@10, paired query by query, with its 95% interval. No query was trained or tuned on.",
    ]
    return Table(
        f"Search, on {len(card['queries']):,} judged {'query' if len(card['queries']) == 1 else 'queries'}.",
        ("Method", "dim", "nDCG@10", "Recall@100", "The hybrid's lead"),
        [rows],
        notes,
        ("method", "dim", "ndcg10", "low", "high", "recall100", "hybrid_lead", "lead_low", "lead_high"),
        records,
    )


def search_picture(card: SearchCard) -> Figure:
    levels = [
        (retrieval.title(one) + (f", dim {one['dim']}" if one["dim"] else ""), retrieval.level(one))
        for one in _ordered(card)
    ]
    return intervals_figure(levels, "nDCG@10", baseline=BM25.upper())
