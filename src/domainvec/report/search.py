"""How well each method searches, in one table and one picture."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from domainvec.evaluation.retrieval import BM25, CROPS, HYBRID, Scored, SearchCard, gap, level, named, title
from domainvec.report.figures import intervals_figure
from domainvec.report.layout import Table, entries

MODELS = {"distilled": "a table that learned the teacher's vectors", "encoder": "the whole base model"}


def _ordered(card: SearchCard) -> list[Scored]:
    """The hybrid first, and the others by their score."""
    return sorted(card["methods"], key=lambda method: (method["name"] != HYBRID, -np.mean(method["ndcg10"])))


def table(card: SearchCard) -> Table:
    hybrid = named(card, HYBRID)
    rows = []
    names = [method["name"] for method in card["methods"]]
    records: list[tuple[Any, ...]] = []
    for method in _ordered(card):
        score = level(method)
        recall = float(np.mean(method["recall100"]))
        lead = None if method is hybrid else gap(hybrid, method)
        rows.append(entries(title(method), method["dim"] or "", f"{score.difference:.3f}", f"{recall:.3f}", lead or ""))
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


def picture(card: SearchCard) -> Figure:
    levels = [(title(one) + (f", dim {one['dim']}" if one["dim"] else ""), level(one)) for one in _ordered(card)]
    return intervals_figure(levels, "nDCG@10", baseline=BM25.upper())
