"""What the docs show of the speeds, as Markdown, and the figure of score against speed."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.ticker import NullFormatter, StrMethodFormatter

from benchmarks import plan
from domainvec.paper.figures import canvas, save
from domainvec.paper.layout import Table, markdown
from tools.quality import CHEAP, OURS, SENTENCES, SETFIT
from tools.rows import Rows, not_yet, two_digits

FIGURE = plan.REFERENCE / "benchmark/figures/quality_and_speed.png"
READERS = {
    "student": "the student's predict",
    "cascade": "the cascade's predict",
    "blend": "the blend's predict",
    "fasttext": "fastText, with its tokenising",
    "tfidf": "TF-IDF in scikit-learn",
    "wordllama": "WordLlama",
    "minilm_8_bits": "MiniLM in 8 bits",
    "minilm": "MiniLM as it comes",
    "teacher": "e5 as it comes",
    "transform": "our transform",
    "model2vec": "model2vec, on the same table",
}


def _excerpt(method: str, table_of: Callable[[pd.DataFrame], Table], rows: Rows) -> str:
    """`table_of` lays out the lines of the method's one row, by their model."""
    if not len(lines := rows.lines(method)):
        return not_yet(method)
    origin = f"Measured at commit {lines['commit'].iloc[0][:10]}, on {lines['cpu'].iloc[0]}."
    return f"{markdown(table_of(lines.set_index('model')))}\n{origin}"


def speeds(found: pd.DataFrame) -> Table:
    lines = []
    for model, name in READERS.items():
        speed, size = found.loc[model, ["per_second", "megabytes"]]
        ratio = two_digits(speed / found.loc["minilm", "per_second"])
        lines.append([name, two_digits(speed), f"{ratio}×", "" if np.isnan(size) else two_digits(size)])
    return Table("On one thread.", ["Model", "Texts a second", "Against MiniLM as it comes", "MB on disk"], [lines])


def search_speed(found: pd.DataFrame) -> Table:
    seconds, count = found["seconds"], found["count"].astype(int)
    changes = {"add": "adding", "replace": "replacing", "remove": "removing"}
    lines = [
        [f"a new fit of {count['fit']:,} passages, from fitted vectors", f"{two_digits(seconds['fit'])} s"],
        *([f"{verb} {count[model]} documents", f"{two_digits(seconds[model])} s"] for model, verb in changes.items()),
        ["one query", f"{two_digits(1000 * seconds['search'] / count['search'])} ms"],
    ]
    return Table("On one thread.", ["Work", "CPU time"], [lines])


def skipgram(found: pd.DataFrame) -> Table:
    lines = [
        [one.Index, two_digits(one.per_second), f"{one.wordsim:.3f}", f"{one.simlex:.3f}"] for one in found.itertuples()
    ]
    caption = f"One training each on {found['count'].iloc[0]:,.0f} words, on one thread."
    return Table(caption, ["Engine", "Words a second", "WordSim-353", "SimLex-999"], [lines])


def _points(rows: Rows) -> dict[str, tuple[float, float]]:
    """The speed and the score of each model that has both. SetFit is as fast as its body, which is the teacher."""
    rates = rows.lines("speeds").reindex(columns=["model", "per_second"]).set_index("model")["per_second"]
    points = {
        name: (rates.get("teacher" if name in SETFIT else source[1], np.nan), rows.mean(source, SENTENCES, "more"))
        for name, source in (OURS | CHEAP | SETFIT).items()
    }
    return {name: point for name, point in points.items() if not np.isnan(point).any()}


def save_figure(rows: Rows) -> None:
    if not (points := _points(rows)):
        return
    picture, axes = canvas(4.2)
    for name, point in points.items():
        colour, marker = ("#0072B2", "o") if name in OURS else ("#D55E00", "D")
        axes.plot(*point, marker, color=colour)
        is_lowest = point[1] == min(score for _, score in points.values())
        axes.annotate(
            name, point, xytext=(0, -15 if is_lowest else 7), textcoords="offset points", ha="center", color=colour
        )
    axes.set(xscale="log", xlabel="Texts labelled a second, on one core", ylabel="Test macro F1")
    axes.margins(x=0.15, y=0.12)
    axes.xaxis.set(major_formatter=StrMethodFormatter("{x:,.0f}"), minor_formatter=NullFormatter())
    axes.grid(color="#eceef1")
    FIGURE.parent.mkdir(exist_ok=True)
    save(picture, [FIGURE])


def figure(rows: Rows) -> str:
    if not _points(rows):
        return "The figure of score against speed appears once both have published rows."
    return (
        f'<img src="../{FIGURE}" width="480" alt="Test score against texts labelled a second">\n\n'
        "Each point has that mean score, and [its speed on films](performance.md#predicting).\n"
    ) + ("SetFit's is that of its base model." if SETFIT.keys() & _points(rows) else "")


EXCERPTS = {table.__name__: partial(_excerpt, table.__name__, table) for table in (speeds, search_speed, skipgram)}
EXCERPTS["figure"] = figure
