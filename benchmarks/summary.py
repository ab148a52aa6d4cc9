"""The tables and figures of few labels, search and other languages, from the saved scores alone."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter, StrMethodFormatter

from benchmarks.domains import summary as domains
from benchmarks.domains.studies import PAPER
from benchmarks.few_labels.settings import LABELS, TITLES
from benchmarks.judged import COLLECTIONS
from domainvec.report.figures import canvas, save
from domainvec.report.layout import Entry, Table, entries

OURS, THEIRS = "#0072B2", "#D55E00"
NAMES = {"hwu64": "HWU64", "clinc150": "CLINC150", "scifact": "SciFact", "cranfield": "Cranfield", "med": "MED"}
LANGUAGES = {"chinese": "Chinese reviews", "thai": "Thai messages", "german": "German tweets"}
SEARCHERS = (
    {
        "hybrid": "the index",
        "hybrid_no_teacher": "the index without a teacher",
        "crops": "CROPS",
        "distilled": "DISTILLED",
    },
    {method: domains.TITLES[method] for method in PAPER},
    {"bm25": "BM25", "minilm": "MiniLM"},
)


def _means(path: Path, keys: list[str]) -> pd.DataFrame:
    """Of the draws, with a column for each method."""
    return pd.read_csv(path).pivot_table("score", keys, "method")


def _scores(row: pd.Series) -> list[Entry]:
    return [Entry("–" if np.isnan(score) else f"{score:.3f}", score == row.max()) for score in row]


def _records(means: pd.DataFrame) -> dict[str, Any]:
    long = means.stack().dropna().rename("score").reset_index()
    return {"columns": [*long], "records": long.to_numpy().tolist()}


def _few_labels(folder: Path) -> pd.DataFrame:
    means = _means(folder / "few_labels.csv", ["dataset", "labels"])
    settings = [(name, labels) for name, own in LABELS.items() for labels in own]
    return means.loc[settings, [method for method in TITLES if method in means]]


def few_labels(folder: Path) -> Table:
    means = _few_labels(folder)
    rows = [[*entries(NAMES.get(name, name), f"{labels:,}"), *_scores(row)] for (name, labels), row in means.iterrows()]
    return Table(
        "Test accuracy on the intents, and test macro F1 on the others. The best of each row is bold.",
        ["Task", "Labels", *map(TITLES.get, means)],
        [rows, [[*entries("mean", ""), *_scores(means.mean(skipna=False))]]],
        **_records(means),
    )


def search(folder: Path) -> Table:
    means = _means(folder / "search.csv", ["dataset"]).loc[[*COLLECTIONS]]
    columns = {NAMES[name]: row for name, row in means.iterrows()} | {"mean": means.mean()}
    shown = [dict(zip(column.index, _scores(column), strict=True)) for column in columns.values()]
    blocks = (
        [[Entry(title), *(own[name] for own in shown)] for name, title in kind.items() if name in means]
        for kind in SEARCHERS
    )
    caption = "nDCG@10. The best of each column is bold."
    return Table(caption, ["Method", *columns], [*filter(None, blocks)], **_records(means))


def languages(folder: Path) -> Table:
    rows = pd.read_csv(folder / "languages.csv")
    means = _means(folder / "languages.csv", ["dataset", "labels"]).loc[[*LANGUAGES]]
    sizes = rows.groupby(["dataset", "labels"])["megabytes"].max()
    return Table(
        "Test macro F1 of the saved model. The better of each row is bold.",
        ["Task", "Labels", "BLEND", "character TF-IDF", "The export, MB"],
        [
            [
                [*entries(LANGUAGES[name], f"{labels:,}"), *_scores(row), Entry(f"{sizes[name, labels]:.0f}")]
                for (name, labels), row in means.iterrows()
            ]
        ],
        columns=("dataset", "labels", *means, "megabytes"),
        records=means.assign(megabytes=sizes).reset_index().to_numpy().tolist(),
    )


def _points(axes: Axes, title: str, speeds: pd.Series, scores: pd.Series, titles: dict[str, str]) -> None:
    for method, score in scores.dropna().items():
        colour, marker = (OURS, "o") if method == "blend" else (THEIRS, "D")
        axes.plot(speeds[method], score, marker, color=colour)
        name = "domainvec" if method == "blend" else titles[method]
        near = abs(np.log(speeds[scores.index] / speeds[method])) < 0.7
        crowded = (near & (scores - score).between(0, 0.02, "right")).any()  # by a point just above it
        place = {"xytext": (0, -14 if crowded else 7), "textcoords": "offset points", "ha": "center"}
        axes.annotate(name, (speeds[method], score), **place, color=colour)
    axes.set(xscale="log", title=title, ylabel="Mean test score")
    axes.tick_params(labelbottom=True)
    axes.margins(x=0.22, y=0.17)
    axes.xaxis.set(major_formatter=StrMethodFormatter("{x:,.0f}"), minor_formatter=NullFormatter())
    axes.grid(color="#eceef1")
    axes.spines[["top", "right"]].set_visible(False)


def quality_and_speed(folder: Path) -> Figure:
    """One panel above the other, so that it can be read on a phone."""
    picture = Figure(figsize=(5.6, 7.6), layout="constrained")
    few, many, official = picture.subplots(3, sharex=True, height_ratios=(2, 2, 1))
    speeds = pd.read_csv(folder / "few_labels.csv").groupby(["method", "dataset"])["per_second"].median()
    speeds = speeds.groupby("method").median()
    speeds["setfit"] = speeds["encoder"]  # they run the same layers
    _points(few, "Few labels, five tasks", speeds, _few_labels(folder).mean(skipna=False), TITLES)
    six = domains.Benchmark(folder)
    speeds = six.read("costs.csv").groupby("method")["sentences_per_second"].median()
    scores = six.estimates[domains.MEAN].means[["blend", *domains.RIVALS]]
    _points(many, "Thousands of labels, six domains", speeds, scores, domains.TITLES)
    speeds["finetuned"] = speeds["encoder"]
    scores = _means(folder / "official.csv", ["dataset"]).mean(skipna=False)
    _points(official, "The same six, on their official splits", speeds, scores, domains.TITLES)
    official.set(xlabel="Texts labelled a second, on one core", ymargin=0.8)
    return picture


def suggested(folder: Path) -> Figure:
    picture, axes = canvas(3.2)
    rows = pd.read_csv(folder / "suggested.csv")
    for method, colour, marker in (("suggested", OURS, "o"), ("random", THEIRS, "D")):
        scores = rows[rows["method"] == method].groupby("labels")["score"]
        axes.plot(scores.mean(), marker=marker, color=colour, label=method)
        axes.fill_between(scores.mean().index, scores.min(), scores.max(), color=colour, alpha=0.15, linewidth=0)
    axes.set(xlabel="Labels", ylabel="Test accuracy on HWU64")
    axes.legend(frameon=False, loc="lower right")
    return picture


TABLES: dict[str, Callable[[Path], Table]] = {table.__name__: table for table in (few_labels, search, languages)}


def write(folder: Path) -> None:
    for name, table in TABLES.items():
        table(folder).write([folder / f"tables/{name}.{form}" for form in ("csv", "md", "tex")])
    for figure in (quality_and_speed, suggested):
        save(figure(folder), [folder / f"figures/{figure.__name__}.{form}" for form in ("png", "pdf")])
