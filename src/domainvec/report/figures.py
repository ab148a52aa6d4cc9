"""Figure 1 and the report's other plots. They need only saved scores."""

import base64
import io
from collections.abc import Sequence
from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from domainvec.analysis.claims import Claim
from domainvec.analysis.scores import Scores
from domainvec.grid import Cell, title

# Okabe and Ito's colours, and a dash each, so that lines differ for every reader and in print.
STYLES = {
    "interpol": ("#0072B2", "-"),
    "domain": ("#D55E00", "--"),
    "general": ("#555555", ":"),
    "concat": ("#009E73", "-."),
    "fusion": ("#CC79A7", (0, (7, 2, 1, 2, 1, 2))),
}
VERDICTS = {"supported": ("#0072B2", "o"), "undecided": ("#777777", "s"), "contradicted": ("#D55E00", "v")}


def _axes(height: float = 3.8) -> tuple[Figure, Axes]:
    figure = Figure(figsize=(5.6, height), layout="constrained")
    axes = figure.subplots()
    axes.spines[["top", "right"]].set_visible(False)
    return figure, axes


def _sweep(scores: Scores, method: str, dim: int, positions: Sequence[float], label: str) -> tuple[Figure, Axes]:
    """One method's dev F1 along its axis. Each other model is a line, at its best mean."""
    figure, axes = _axes()
    values = np.array([scores.values[cell]["dev_f1"] for cell in scores.series(method, dim)])
    mean, colour = values.mean(axis=1), STYLES[method][0]
    axes.plot(positions, mean, "o-", color=colour, label=title(method), zorder=3)
    if scores.runs > 1:
        error = values.std(axis=1, ddof=1) / np.sqrt(scores.runs)
        axes.fill_between(
            positions, mean - error, mean + error, color=colour, alpha=0.15, lw=0, label="± standard error"
        )

    def dev(cell: Cell) -> float:
        return float(scores.values[cell]["dev_f1"].mean())

    for other, (colour, dashes) in STYLES.items():
        if other != method and (cells := scores.candidates(other, dim)):
            best = max(cells, key=dev)
            at = "" if best.setting is None else f" ({'N' if best.weight is None else 'λ'} = {best.setting})"
            axes.axhline(dev(best), color=colour, linestyle=dashes, linewidth=1.4, label=title(other) + at)
    axes.set(xlabel=label, ylabel="Dev F1" + f" (mean of {scores.runs} runs)" * (scores.runs > 1), title=f"dim = {dim}")
    figure.legend(loc="outside lower center", ncols=3, frameon=False, fontsize=9, handlelength=3)
    return figure, axes


def figure1(scores: Scores, dim: int) -> Figure:
    weights = [cell.weight or 0 for cell in scores.series("interpol", dim)]
    figure, axes = _sweep(scores, "interpol", dim, weights, "λ, the weight of the general vectors")
    axes.set_xlim(-0.03, 1.03)
    return figure


def repeats_figure(scores: Scores, dim: int) -> Figure:
    repeats = [str(cell.repeats) for cell in scores.series("fusion", dim)]
    figure, axes = _sweep(scores, "fusion", dim, range(len(repeats)), "N, the repeats of the domain text")
    axes.set_xticks(range(len(repeats)), repeats)
    return figure


def claims_figure(claims: Sequence[Claim], limit: float) -> Figure:
    """The claims of one dim and measure."""
    figure, axes = _axes(1.3 + 0.24 * len(claims))
    for row, claim in enumerate(claims):
        colour, marker = VERDICTS[claim.interval.verdict]
        axes.plot([claim.interval.low, claim.interval.high], [row, row], color=colour)
        axes.plot(claim.interval.difference, row, marker, color=colour, markersize=5, label=claim.interval.verdict)
        if claim.paper is not None:
            axes.plot(claim.paper, row, "x", color="black", label="the paper")
    axes.axvline(0, color="black", linewidth=0.7)
    axes.set_yticks(range(len(claims)), [claim.name.replace(">", " > ") for claim in claims], fontsize=9)
    axes.set(xlim=(-limit, limit), ylim=(len(claims) - 0.4, -0.6), xlabel="Difference in test F1")
    axes.set_title(f"dim = {claims[0].dim}, {claims[0].measure}")
    handles = dict(zip(*reversed(axes.get_legend_handles_labels()), strict=True))
    figure.legend(handles.values(), handles, loc="outside lower center", ncols=4, frameon=False, fontsize=9)
    return figure


def save(figure: Figure, paths: Sequence[Path]) -> None:
    with matplotlib.rc_context({"pdf.fonttype": 42}):  # publishers refuse Type 3 fonts
        for path in paths:
            figure.savefig(path, dpi=200, metadata={"CreationDate": None} if path.suffix == ".pdf" else None)


def data_url(figure: Figure) -> str:
    stream = io.BytesIO()
    with matplotlib.rc_context({"svg.hashsalt": "domainvec"}):
        figure.savefig(stream, format="svg", metadata={"Date": None})
    return "data:image/svg+xml;base64," + base64.b64encode(stream.getvalue()).decode()
