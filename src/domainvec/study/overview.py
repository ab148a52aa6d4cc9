"""Every method at its best, in one table and one picture: for the task, and for search."""

import numpy as np
from matplotlib.figure import Figure

from domainvec.paper.figures import intervals_figure
from domainvec.paper.findings import GUESS, Findings
from domainvec.paper.intervals import Interval
from domainvec.paper.layout import Table
from domainvec.search import retrieval
from domainvec.search.retrieval import HYBRID, SearchCard
from domainvec.study.rivals import METHODS

MODELS = {"distilled": "a table that learned the teacher's vectors", "encoder": "the whole base model"}


def _numbers(interval: Interval | None) -> tuple[float | None, ...]:
    return (interval.difference, interval.low, interval.high) if interval else (None, None, None)


def of_task(found: Findings) -> tuple[Table, Figure]:
    """The exported model comes first, guessing last, and the others go by their score."""
    exported = found.exported.method
    titles = {name: METHODS[name].title for name in found.compared.methods} | {GUESS.method: "Guessing"}
    titles[exported] += " (exported)"
    levels = {name: found.level(name) for name in titles}
    rows, records, drawn = [], [], []
    for name in sorted(levels, key=lambda name: (name != exported, name == GUESS.method, -levels[name].difference)):
        level = levels[name]
        lead = None if name == exported else found.gap(exported, name)
        rows.append([titles[name], f"{level.difference:.3f}", f"{level.low:.3f} to {level.high:.3f}", lead or ""])
        records.append([name, *_numbers(level), *_numbers(lead)])
        drawn.append((titles[name], level))
    caption = "F1 on all test sentences together, with every choice made on dev."
    header = ("Method", "F1", "95% interval", f"The {exported}'s lead")
    note = f"The last row is for always {found.guessing}. The lead is paired run by run, and has its own interval."
    columns = ("method", "test_tuned_f1", "low", "high", f"{exported}_lead", "lead_low", "lead_high")
    return Table(caption, header, [rows], [note], columns, records), intervals_figure(drawn, "Test F1", "Guessing")


def of_search(card: SearchCard) -> tuple[Table, Figure]:
    """The hybrid comes first, and the others go by their score."""
    hybrid = retrieval.named(card, HYBRID)
    rows, records, drawn = [], [], []
    for method in sorted(card["methods"], key=lambda method: (method is not hybrid, -np.mean(method["ndcg10"]))):
        title, dim = retrieval.title(method), method["dim"]
        level = retrieval.level(method)
        recall = np.mean(method["recall100"])
        lead = None if method is hybrid else retrieval.gap(hybrid, method)
        rows.append([title, dim or "", f"{level.difference:.3f}", f"{recall:.3f}", lead or ""])
        records.append([method["name"], dim, *_numbers(level), recall, *_numbers(lead)])
        drawn.append((f"{title}, dim {dim}" if dim else title, level))
    names = [method["name"] for method in card["methods"]]
    notes = [
        "HYBRID is the folder index. It joins BM25, which matches words, with CROPS, the study's text vectors after "
        "further training on the documents. The others search by their vectors alone.",
        *(f"{name.upper()} is {meaning}." for name, meaning in MODELS.items() if name in names),
        "The lead is in nDCG@10, paired query by query, with its 95% interval. No query was trained or tuned on.",
    ]
    caption = f"Search, on {len(card['queries']):,} judged {'query' if len(card['queries']) == 1 else 'queries'}."
    header = ("Method", "dim", "nDCG@10", "Recall@100", "The hybrid's lead")
    columns = ("method", "dim", "ndcg10", "low", "high", "recall100", "hybrid_lead", "lead_low", "lead_high")
    return Table(caption, header, [rows], notes, columns, records), intervals_figure(drawn, "nDCG@10", "BM25")


def vector_methods(card: SearchCard) -> list[str]:
    """Name the methods of word vectors that the queries judged."""
    names = dict.fromkeys(method["name"].partition("-")[0] for method in card["methods"])
    return [name for name in names if name in METHODS and METHODS[name].axes]
