"""The benchmark's tables and figure, from the saved scores alone: python -m benchmarks.domains.summary FOLDER"""

import math
import sys
from collections.abc import Callable
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from benchmarks.domains.estimates import Estimate
from benchmarks.domains.studies import OUTSIDE, PAPER, PUBLISHED, finished
from benchmarks.pieces import join_pieces
from domainvec.paper.figures import save
from domainvec.paper.intervals import Interval
from domainvec.paper.layout import Table, bold_if
from domainvec.study.provenance import PROVENANCE
from domainvec.study.rivals import METHODS

MEAN = "mean"
OURS = ("blend", "adapted", "base", "distilled")
RIVALS = ("tfidf", *OUTSIDE, "encoder")
FAMILIES = {"ours": (OURS, "#0072B2", "o"), "the paper's": (PAPER, "#555555", "s"), "rivals": (RIVALS, "#D55E00", "D")}
TRANSFORMERS = {"encoder": "frozen MiniLM", "finetuned": "fine-tuned MiniLM"}
TITLES = {name: method.title for name, method in METHODS.items()} | OUTSIDE | TRANSFORMERS
TITLES["cascade"] = "CASCADE"


class Benchmark:
    """The domains that are finished in a folder."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.domains = folder, finished(folder)
        self.estimates = {domain: Estimate.load(folder / domain) for domain in self.domains}
        self.estimates[MEAN] = Estimate.mean_of(list(self.estimates.values()))

    def read(self, name: str) -> pd.DataFrame:
        return pd.concat(pd.read_csv(self.folder / domain / name).assign(domain=domain) for domain in self.domains)


def _half(found: Interval) -> str:
    return f"± {found.high - found.difference:.3f}"


def scores(benchmark: Benchmark) -> Table:
    estimates = benchmark.estimates

    def entry(estimate: Estimate, method: str) -> str:
        level = estimate.level(method)
        return bold_if(estimate.means.idxmax() == method, f"{level.difference:.3f} {_half(level)}")

    families = [methods for methods, *_ in FAMILIES.values()]
    levels = {(m, d): estimate.level(m) for methods in families for m in methods for d, estimate in estimates.items()}
    return Table(
        "Tuned test F1 with its 95% interval. The best of each column is bold.",
        ["Method", *estimates],
        [[[TITLES[m], *(entry(each, m) for each in estimates.values())] for m in methods] for methods in families],
        columns=("method", "domain", "test_tuned_f1", "low", "high"),
        records=[(*key, level.difference, level.low, level.high) for key, level in levels.items()],
    )


def gaps(benchmark: Benchmark) -> Table:
    estimates = benchmark.estimates
    strongest = estimates[MEAN].means[list(PAPER)].idxmax()
    blocks = [
        [("adapted", other) for other in dict.fromkeys((strongest, "domain", "base", "tfidf"))],
        [("distilled", "encoder")],
        [("blend", other) for other in ("adapted", *RIVALS)],
    ]
    found = {pair: {d: each.gap(*pair) for d, each in estimates.items()} for block in blocks for pair in block}

    def row(pair: tuple[str, str]) -> list[str]:
        own = (
            bold_if(gap.verdict != "undecided", f"{gap.difference:+z.3f} {_half(gap)}") for gap in found[pair].values()
        )
        return [" over ".join(map(TITLES.__getitem__, pair)), *own]

    return Table(
        "Paired differences in tuned test F1. Those whose 95% interval leaves out zero are bold.",
        ["Lead", *estimates],
        [[*map(row, block)] for block in blocks],
        [f"{TITLES[strongest]} has the best mean of the paper's methods."],
        ("first", "second", "domain", "difference", "low", "high"),
        [(*pair, d, gap.difference, gap.low, gap.high) for pair, own in found.items() for d, gap in own.items()],
    )


def costs(benchmark: Benchmark) -> Table:
    medians = benchmark.read("costs.csv").drop(columns="domain").groupby("method").median()

    def rounded(value: float) -> str:
        return f"{float(f'{value:.2g}'):,.0f}" if value > 0 else "–"

    return Table(
        "The cost on one core, as the median of the domains.",
        ["Method", "Training the vectors, s", "Training and tuning ten classifiers, s", "Sentences predicted a second"],
        [[[TITLES[m], *map(rounded, medians.loc[m])] for m in methods] for methods, *_ in FAMILIES.values()],
        columns=("method", *medians.columns),
        records=medians.astype(object).where(medians.notna(), None).to_records().tolist(),
    )


def official(benchmark: Benchmark) -> Table:
    found = pd.read_csv(benchmark.folder / "official.csv")[["dataset", "method", "measure", "score", "low", "high"]]
    methods = [name for name in ("student", "cascade", "blend", "finetuned") if name in set(found["method"])]
    rows = []
    for domain in benchmark.domains:
        theirs, own = PUBLISHED[domain], found[found["dataset"] == domain]
        shown = {row.method: f"{row.score:.3f} ({row.low:.3f} to {row.high:.3f})" for row in own.itertuples()}
        measured = (shown.get(method, "–") for method in methods)
        rows.append([theirs.task, theirs.measure, *measured, theirs.scores, theirs.source])
    return Table(
        "Scores on each task's official test set, with their 95% intervals, beside published ones.",
        ["Task", "Measure", *map(TITLES.__getitem__, methods), "Published", "Source"],
        [rows],
        columns=[*found],
        records=found.to_numpy().tolist(),
    )


def data(benchmark: Benchmark) -> Table:
    records = []
    for domain in benchmark.domains:
        facts = PROVENANCE.read(benchmark.folder / domain / "provenance.json")
        classes, words = facts["task"]["classes"], facts["corpora"]["domain"]["kept"]["words"]
        records.append((domain, PUBLISHED[domain].task, sum(classes.values()), len(classes), words))
    return Table(
        "The tasks, and the domain text that each study kept.",
        ["Domain", "Task", "Sentences", "Classes", "Words of domain text"],
        [[[*record[:2], *(f"{count:,}" for count in record[2:])] for record in records]],
        columns=("domain", "task", "sentences", "classes", "domain_words"),
        records=records,
    )


def figure(benchmark: Benchmark) -> Figure:
    """A panel for the mean and for each domain, all on one scale. Two columns can be read on a phone."""
    count = len(benchmark.estimates)
    lines = math.ceil(count / 2)
    picture = Figure(figsize=(5.6, 0.7 + 2.6 * lines), layout="constrained")
    panels = list(picture.subplots(lines, 2, sharey=True).flat)
    rows = [(method, colour, marker) for methods, colour, marker in FAMILIES.values() for method in methods]
    levels = {d: [benchmark.estimates[d].level(method) for method, *_ in rows] for d in (MEAN, *benchmark.domains)}
    ends = {d: (min(level.low for level in own), max(level.high for level in own)) for d, own in levels.items()}
    half = 0.53 * max(high - low for low, high in ends.values())
    for axes, (domain, own) in zip(panels, levels.items(), strict=False):
        axes.axvline(own[0].difference, color=rows[0][1], linewidth=0.7, linestyle=":")
        for row, (level, (_, colour, marker)) in enumerate(zip(own, rows, strict=True)):
            axes.plot([level.low, level.high], [row, row], color=colour)
            axes.plot(level.difference, row, marker, color=colour, markersize=4.5)
        middle = sum(ends[domain]) / 2
        axes.set(xlim=(middle - half, middle + half), ylim=(len(rows) - 0.4, -0.6))
        axes.set_title(domain, weight="bold" if domain == MEAN else "normal")
        axes.set_yticks(range(len(rows)), [TITLES[method] for method, *_ in rows])
        axes.grid(axis="y", color="#eceef1")
        axes.spines[["top", "right"]].set_visible(False)
    marks = [Line2D([], [], color=colour, marker=marker, label=name) for name, (_, colour, marker) in FAMILIES.items()]
    for spare in panels[count:]:
        spare.axis("off")
    picture.legend(handles=marks, loc="outside upper center", ncols=len(marks), frameon=False)
    picture.supxlabel("Test F1, with its 95% interval")
    return picture


TABLES: dict[str, Callable[[Benchmark], Table]] = {
    table.__name__: table for table in (scores, gaps, costs, official, data)
}


def write(benchmark: Benchmark) -> None:
    for part in ("tables", "figures"):
        (benchmark.folder / part).mkdir(exist_ok=True)
    for name, table in TABLES.items():
        table(benchmark).write([benchmark.folder / f"tables/{name}.{form}" for form in ("csv", "md", "tex")])
    save(figure(benchmark), [benchmark.folder / f"figures/benchmark.{form}" for form in ("png", "pdf")])


if __name__ == "__main__":
    results = Path(sys.argv[1])
    join_pieces(sorted(results.glob("pieces/official/*.csv")), results / "official.csv")
    write(Benchmark(results))
