"""How well each method searches, in one table and one picture."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from domainvec.evaluation.retrieval import BM25, CROPS, HYBRID, Scored, SearchCard, gap, level, named, title
from domainvec.report.figures import canvas
from domainvec.report.layout import Table, entries

MODELS = {"distilled": "a table that learned the teacher's vectors", "encoder": "the whole base model"}


def _ordered(card: SearchCard) -> list[Scored]:
    """The hybrid first, and the others by their score."""
    return sorted(card["methods"], key=lambda method: (method["name"] != HYBRID, -np.mean(method["ndcg10"])))


def table(card: SearchCard) -> Table:
    hybrid, rows = named(card, HYBRID), []
    names = [method["name"] for method in card["methods"]]
    records: list[tuple[Any, ...]] = []
    for method in _ordered(card):
        score, recall, lead = level(method), float(np.mean(method["recall100"])), gap(hybrid, method)
        shown = "" if method is hybrid else f"{lead.difference:+z.3f} ({lead.low:+z.3f} to {lead.high:+z.3f})"
        rows.append(entries(title(method), method["dim"] or "", f"{score.difference:.3f}", f"{recall:.3f}", shown))
        leads = (None, None, None) if method is hybrid else (lead.difference, lead.low, lead.high)
        records.append((method["name"], method["dim"], score.difference, score.low, score.high, recall, *leads))
    notes = [
        f"{HYBRID.upper()} is the folder index. It joins {BM25.upper()}, which matches words, with {CROPS.upper()}, "
        "the study's text vectors after further training on the documents. The others search by their vectors alone.",
        "The lead is in nDCG@10, paired query by query, with its 95% interval. No query was trained or tuned on.",
    ]
    notes[1:1] = [f"{name.upper()} is {meaning}." for name, meaning in MODELS.items() if name in names]
    return Table(
        f"Search, on {len(card['queries']):,} judged {'query' if len(card['queries']) == 1 else 'queries'}.",
        ("Method", "dim", "nDCG@10", "Recall@100", "The hybrid's lead"),
        [rows],
        notes,
        ("method", "dim", "ndcg10", "low", "high", "recall100", "hybrid_lead", "lead_low", "lead_high"),
        records,
    )


def picture(card: SearchCard) -> Figure:
    methods = _ordered(card)
    figure, axes = canvas(0.9 + 0.3 * len(methods))
    for row, method in enumerate(methods):
        colour, score = {HYBRID: "#0072B2", BM25: "#999999"}.get(method["name"], "#333333"), level(method)
        axes.plot([score.low, score.high], [row, row], color=colour)
        axes.plot(score.difference, row, "o", color=colour)
    labels = [title(method) + (f", dim {method['dim']}" if method["dim"] else "") for method in methods]
    axes.set_yticks(range(len(methods)), labels)
    axes.set(ylim=(len(methods) - 0.4, -0.6), xlabel="nDCG@10, with its 95% interval")
    axes.grid(axis="x", color="#e4e7eb")
    return figure
