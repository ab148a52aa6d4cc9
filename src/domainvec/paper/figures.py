"""Figure 1 and the report's other plots. They need only saved scores."""

import base64
import io
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy.optimize import isotonic_regression

from domainvec.paper.cell import METHODS, Cell
from domainvec.paper.claims import Claim
from domainvec.paper.intervals import Interval
from domainvec.paper.scores import Scores

# Each method has a colour from these two palettes and a dash, so that lines differ for every reader and in print.
OKABE_AND_ITO = ("#D55E00", "#555555", "#009E73", "#CC79A7", "#0072B2", "#E69F00", "#56B4E9")
TOL = ("#999933", "#44AA99", "#332288", "#000000", "#117733", "#AA4499", "#882255", "#CC6677", "#6699CC")
COLOURS = OKABE_AND_ITO + TOL
DASHES = ("--", ":", "-.", (0, (7, 2, 1, 2, 1, 2)), "-", (0, (9, 3)), (0, (2, 1)))
LABEL_HEIGHT = 0.06  # as a share of the axes' height
VERDICTS = {"supported": ("#0072B2", "o"), "undecided": ("#777777", "s"), "contradicted": ("#D55E00", "v")}


def canvas(height: float = 3.8) -> tuple[Figure, Axes]:
    figure = Figure(figsize=(5.6, height), layout="constrained")
    axes = figure.subplots()
    axes.spines[["top", "right"]].set_visible(False)
    return figure, axes


def style(method: str) -> tuple[str, Any]:
    row = list(METHODS).index(method)
    return COLOURS[row % len(COLOURS)], DASHES[row % len(DASHES)]


def _label_lines(axes: Axes, ends: Sequence[tuple[float, str, str]]) -> None:
    """Name each line beside its right end, in its colour. Each end is a height, a name and a colour."""
    low, high = axes.get_ylim()
    ends = sorted(ends)
    gaps = LABEL_HEIGHT * np.arange(len(ends))
    # Find the heights nearest to the lines' own at which no two labels overlap.
    heights = isotonic_regression([(end - low) / (high - low) for end, _, _ in ends] - gaps).x + gaps
    for (end, name, colour), height in zip(ends, heights, strict=True):
        leader = {"arrowstyle": "-", "color": colour, "linewidth": 0.6, "relpos": (0, 0.5), "shrinkB": 0}
        axes.annotate(
            name,
            (1, end),
            (1.05, height),
            xycoords=axes.get_yaxis_transform(),
            textcoords="axes fraction",
            arrowprops=leader,
            color=colour,
            fontsize=9,
            verticalalignment="center",
        )


def sweep(scores: Scores, method: str, dim: int, rivals: bool = True) -> Figure:
    """Draw a method's dev F1 along the first axis of its own. Each other method is a line, at its best mean."""

    def dev(cell: Cell) -> float:
        return float(scores.values[cell]["dev_f1"].mean())

    figure, axes = canvas()
    series = scores.series(method, dim)
    axis = next(iter(series[0].tuned))
    steps = sorted({cell.point[axis] for cell in series})
    cells = [max((cell for cell in series if cell.point[axis] == step), key=dev) for step in steps]
    positions = range(len(steps)) if axis.whole else steps
    values = np.array([scores.values[cell]["dev_f1"] for cell in cells])
    mean = values.mean(axis=1)
    colour, _ = style(method)
    axes.plot(positions, mean, "o-", color=colour, zorder=3)
    ends = [(mean[-1], METHODS[method].title, colour)]
    if scores.runs > 1:
        error = values.std(axis=1, ddof=1) / np.sqrt(scores.runs)
        axes.fill_between(positions, mean - error, mean + error, color=colour, alpha=0.15, lw=0)
    for other in scores.methods:
        if other != method and not METHODS[other].blends and (rivals or not METHODS[other].rival):
            best = max(scores.candidates(other, dim), key=dev)
            colour, dashes = style(other)
            layer = 2.5 if dashes == ":" else 2  # dots would vanish under a line of the same height
            axes.axhline(dev(best), color=colour, linestyle=dashes, linewidth=1.4, zorder=layer)
            ends.append((dev(best), best.label, colour))

    if axis.whole:
        axes.set_xticks(positions, [*map(axis.show, steps)])
    elif np.isfinite(span := axis.limits[1] - axis.limits[0]):
        axes.set_xlim(axis.limits[0] - 0.03 * span, axis.limits[1] + 0.03 * span)
    ylabel = f"Dev F1 (mean of {scores.runs} runs ± standard error)" if scores.runs > 1 else "Dev F1"
    axes.set(xlabel=f"{axis.symbol}, {axis.meaning}", ylabel=ylabel, title=f"dim = {dim}")
    _label_lines(axes, ends)
    return figure


def figure1(scores: Scores) -> Figure:
    """Draw INTERPOL against λ at the largest dim, beside the paper's four other methods."""
    figure = sweep(scores, "interpol", scores.dims[-1], rivals=False)
    figure.axes[0].set_xlabel("λ, the weight of the general vectors after their map")  # so λ = 1 is not GENERAL
    return figure


def _draw_intervals(axes: Axes, rows: Sequence[tuple[str, Interval, str, str]]) -> None:
    """Draw the intervals one below the other. Each row has a name, an interval, a colour and a marker."""
    for height, (_, interval, colour, marker) in enumerate(rows):
        axes.plot([interval.low, interval.high], [height, height], color=colour)
        axes.plot(interval.difference, height, marker, color=colour, label=interval.verdict)
    axes.set_yticks(range(len(rows)), [name for name, *_ in rows])
    axes.set_ylim(len(rows) - 0.4, -0.6)


def claims_figures(claims: Sequence[Claim]) -> dict[str, Figure]:
    """Draw the claims of each dim and measure, all on one scale. The keys describe the figures."""
    limit = 1.1 * max(max(-claim.interval.low, claim.interval.high, abs(claim.paper or 0)) for claim in claims)
    figures = {}
    for dim, measure in dict.fromkeys((claim.dim, claim.measure) for claim in claims):
        shown = [claim for claim in claims if (claim.dim, claim.measure) == (dim, measure)]
        figure, axes = canvas(1.3 + 0.24 * len(shown))
        _draw_intervals(axes, [(c.name.replace(">", " > "), c.interval, *VERDICTS[c.interval.verdict]) for c in shown])
        for height, claim in enumerate(shown):
            if claim.paper is not None:
                axes.plot(claim.paper, height, "x", color="black", label="the paper")
        axes.axvline(0, color="black", linewidth=0.7)
        axes.tick_params(axis="y", labelsize=9)
        axes.set(xlim=(-limit, limit), xlabel="Difference in test F1", title=f"dim = {dim}, {measure}")
        handles = {line.get_label(): line for line in axes.lines if line.get_marker() != "None"}  # one for each kind
        figure.legend(handles=handles.values(), loc="outside lower center", ncols=4, frameon=False, fontsize=9)
        figures[f"dim {dim}, {measure}"] = figure
    return figures


def intervals_figure(levels: Sequence[tuple[str, Interval]], measure: str, baseline: str) -> Figure:
    """Draw each method's score beside its title. The first method is ours, and stands out."""
    figure, axes = canvas(0.9 + 0.3 * len(levels))
    colours = {baseline: "#999999", levels[0][0]: "#0072B2"}
    _draw_intervals(axes, [(title, level, colours.get(title, "#333333"), "o") for title, level in levels])
    axes.set_xlabel(f"{measure}, with its 95% interval")
    axes.grid(axis="x", color="#e4e7eb")
    return figure


def save(figure: Figure, paths: Sequence[Path]) -> None:
    with matplotlib.rc_context({"pdf.fonttype": 42}):  # Publishers refuse Type 3 fonts.
        for path in paths:
            figure.savefig(path, dpi=200, metadata={"CreationDate": None} if path.suffix == ".pdf" else None)


def data_url(figure: Figure) -> str:
    stream = io.BytesIO()
    with matplotlib.rc_context({"svg.hashsalt": "domainvec"}):
        figure.savefig(stream, format="svg", metadata={"Date": None})
    return "data:image/svg+xml;base64," + base64.b64encode(stream.getvalue()).decode()
