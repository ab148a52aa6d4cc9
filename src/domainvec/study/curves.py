"""Test F1 against the number of labels and the amount of domain text, which shows what is worth collecting."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from domainvec.paper.cell import Cell
from domainvec.paper.figures import canvas, style
from domainvec.paper.judging import CellCard
from domainvec.paper.method import LABELS, TEXT
from domainvec.read.labels.task import Task
from domainvec.study.rivals import METHODS

AMOUNTS = {LABELS: "Labelled training sentences", TEXT: "Words of domain text"}


def collect(
    curves: Mapping[str, Sequence[str]], cells: Mapping[Cell, CellCard], task: Task, words: int
) -> pd.DataFrame:
    """`curves` names the cells along each axis. A method that reads no domain text has one point on that curve."""
    whole = {LABELS: len(task.split(0).train), TEXT: words}
    rows = []
    for axis in AMOUNTS:
        for cell in map(Cell.parse, curves.get(axis.column, ())):
            amount = round(whole[axis] * cell.point.get(axis, 100) / 100)
            rows += [(axis.column, cell.method, amount, r["run"], r["test_tuned_f1"]) for r in cells[cell]["runs"]]
    return pd.DataFrame(rows, columns=["curve", "method", "amount", "run", "test_tuned_f1"])


def _short(amount: int) -> str:
    return EngFormatter(sep="")(float(f"{amount:.2g}")) if amount > 9999 else f"{amount:,}"


def pictures(frame: pd.DataFrame) -> dict[str, Figure]:
    """Draw each curve that has points. The keys are the curves' names."""
    figures = {}
    for axis, label in AMOUNTS.items():
        if (points := frame[frame["curve"] == axis.column]).empty:
            continue
        figures[axis.column], axes = canvas()
        for name, rows in points.groupby("method", sort=False):
            scores = rows.groupby("amount")["test_tuned_f1"]
            mean, error = scores.mean(), np.nan_to_num(scores.sem())
            colour, dashes = style(name)
            if len(mean) == 1:
                axes.axhline(mean.iloc[0], color=colour, linestyle=dashes, label=METHODS[name].title)
            else:
                axes.plot(mean, marker="o", color=colour, linestyle=dashes, label=METHODS[name].title)
                axes.fill_between(mean.index, mean - error, mean + error, color=colour, alpha=0.15, lw=0)
        axes.set(xscale="log", xlabel=label, ylabel="Test F1, ± standard error")
        amounts = sorted(set(points["amount"]))
        axes.set_xticks(amounts, [*map(_short, amounts)])
        axes.minorticks_off()
        figures[axis.column].legend(loc="outside lower center", ncols=4, frameon=False, fontsize=9, handlelength=3)
    return figures
