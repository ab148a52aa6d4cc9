"""The tables and figures of few labels, search and other languages, from the saved scores alone."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter, StrMethodFormatter

from benchmarks.domains import summary as domains
from benchmarks.domains.studies import PAPER
from benchmarks.few_labels.settings import LABELS, LABELS_WITH_E5, TITLES
from benchmarks.judged import COLLECTIONS
from domainvec.paper.figures import canvas, save
from domainvec.paper.layout import Table, bold_if

OURS, THEIRS = "#0072B2", "#D55E00"
NAMES = {"hwu64": "HWU64", "clinc150": "CLINC150", "scifact": "SciFact", "cranfield": "Cranfield", "med": "MED"}
TUNED = ("student", "cascade", "blend", "setfit", "student_e5", "cascade_e5", "setfit_e5")
AT_EVERY_SIZE = ("student", "cascade", "blend", "tfidf", "wordllama", "encoder", "setfit")
KNOWN = {"clinc150": "CLINC150", "hwu64": "15 of HWU64's classes"}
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


def _scores(row: pd.Series) -> list[str]:
    return ["–" if np.isnan(score) else bold_if(score == row.max(), f"{score:.3f}") for score in row]


def _records(means: pd.DataFrame) -> dict[str, Any]:
    long = means.stack().dropna().rename("score").reset_index()
    return {"columns": [*long], "records": long.to_numpy().tolist()}


def _few_labels(folder: Path, settings: list[tuple[str, int]], methods: Iterable[str]) -> pd.DataFrame:
    means = _means(folder / "few_labels.csv", ["dataset", "labels"])
    return means.loc[settings, [method for method in methods if method in means]]


def _score_rows(means: pd.DataFrame) -> list[list[str]]:
    return [[NAMES.get(name, name), f"{labels:,}", *_scores(row)] for (name, labels), row in means.iterrows()]


def _at_200(folder: Path) -> pd.DataFrame:
    """By method, the mean score of the three tasks, and the medians of what was timed."""
    rows = pd.read_csv(folder / "few_labels.csv").query("labels == 200")
    tasks = rows.groupby(["method", "dataset"])
    costs = tasks[["per_second", "training_seconds"]].median().groupby("method").median()
    return costs.assign(score=tasks["score"].mean().unstack().mean(axis=1, skipna=False))


def _two_digits(value: float) -> str:
    return "–" if np.isnan(value) else f"{float(f'{value:.2g}'):,.0f}"


def students(folder: Path) -> Table:
    means, overall = _few_labels(folder, [*LABELS_WITH_E5.items()], TUNED), _at_200(folder)
    overall = overall.loc[means.columns]
    costs = {"training, s": "training_seconds", "texts a second": "per_second"}
    return Table(
        "Test accuracy on the intents, and test macro F1 on the others. The best of each row is bold.",
        ["Task", "Labels", *map(TITLES.get, means)],
        [
            _score_rows(means),
            [["mean", 200, *_scores(overall["score"])]],
            [[title, 200, *map(_two_digits, overall[column])] for title, column in costs.items()],
        ],
        **_records(means),
    )


def few_labels(folder: Path) -> Table:
    means = _few_labels(folder, [(name, labels) for name, own in LABELS.items() for labels in own], AT_EVERY_SIZE)
    return Table(
        "Test accuracy on the intents, and test macro F1 on the others. The best of each row is bold.",
        ["Task", "Labels", *map(TITLES.get, means)],
        [_score_rows(means), [["mean", "", *_scores(means.mean(skipna=False))]]],
        **_records(means),
    )


def no_class(folder: Path) -> Table:
    found = pd.read_csv(folder / "no_class.csv")
    rows = [
        (
            KNOWN[row.dataset],
            row.method,
            f"{row.auroc:.3f}",
            f"{row.sure_of_unknown:.1%}",
            f"{row.sure_of_known:.0%}",
            f"{row.calibration_error:.3f}",
        )
        for row in found.itertuples()
    ]
    return Table(
        "Telling 1,000 texts of no class from the test texts, by the probability of the predicted label.",
        ["Known", "Model", "AUROC", "No class, 0.8 or more", "Known, 0.8 or more", "Calibration error"],
        [rows],
        columns=[*found],
        records=found.to_numpy().tolist(),
    )


def search(folder: Path) -> Table:
    means = _means(folder / "search.csv", ["dataset"]).loc[[*COLLECTIONS]]
    columns = {NAMES[name]: row for name, row in means.iterrows()} | {"mean": means.mean()}
    shown = [dict(zip(column.index, _scores(column), strict=True)) for column in columns.values()]
    blocks = (
        [[title, *(own[name] for own in shown)] for name, title in kind.items() if name in means] for kind in SEARCHERS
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
                [LANGUAGES[name], f"{labels:,}", *_scores(row), f"{sizes[name, labels]:.0f}"]
                for (name, labels), row in means.iterrows()
            ]
        ],
        columns=("dataset", "labels", *means, "megabytes"),
        records=means.assign(megabytes=sizes).reset_index().to_numpy().tolist(),
    )


def quality_and_speed(folder: Path) -> Figure:
    picture, axes = canvas(4.2)
    points = _at_200(folder).dropna(subset=["score", "per_second"])
    for method, point in points.iterrows():
        colour, marker = (OURS, "o") if method.startswith(("student", "cascade", "blend")) else (THEIRS, "D")
        axes.plot(point["per_second"], point["score"], marker, color=colour)
        above = -14 if method == points["score"].idxmin() else 7
        place = {"xytext": (0, above), "textcoords": "offset points", "ha": "center"}
        axes.annotate(TITLES[method], (point["per_second"], point["score"]), **place, color=colour)
    axes.set(xscale="log", xlabel="Texts labelled a second, on one core", ylabel="Test macro F1 from 200 labels")
    axes.margins(x=0.12, y=0.1)
    axes.xaxis.set(major_formatter=StrMethodFormatter("{x:,.0f}"), minor_formatter=NullFormatter())
    axes.grid(color="#eceef1")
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


TABLES: dict[str, Callable[[Path], Table]] = {
    table.__name__: table for table in (students, few_labels, no_class, search, languages)
}


def write(folder: Path) -> None:
    for name, table in TABLES.items():
        table(folder).write([folder / f"tables/{name}.{form}" for form in ("csv", "md", "tex")])
    for figure in (quality_and_speed, suggested):
        save(figure(folder), [folder / f"figures/{figure.__name__}.{form}" for form in ("png", "pdf")])
