"""Every method at its best, in one table and one picture."""

from typing import Any

from matplotlib.figure import Figure

from domainvec.evaluation.answer import guessing
from domainvec.evaluation.findings import GUESS, Findings
from domainvec.evaluation.intervals import Interval
from domainvec.methods import METHODS
from domainvec.methods.plan import BLEND
from domainvec.report.figures import intervals_figure
from domainvec.report.layout import Table, entries


def _levels(found: Findings) -> dict[str, Interval]:
    """The blend first, guessing last, and the others by their score."""
    levels = {name: found.level(name) for name in (*found.compared.methods, GUESS.method)}
    order = sorted(levels, key=lambda name: (name != BLEND.method, name == GUESS.method, -levels[name].difference))
    return {name: levels[name] for name in order}


def _title(name: str) -> str:
    return {GUESS.method: "Guessing", BLEND.method: "BLEND (exported)"}.get(name) or METHODS[name].title


def table(found: Findings) -> Table:
    rows = []
    records: list[tuple[Any, ...]] = []
    for name, level in _levels(found).items():
        gap = None if name == BLEND.method else found.gap(BLEND.method, name)
        rows.append(entries(_title(name), f"{level.difference:.3f}", f"{level.low:.3f} to {level.high:.3f}", gap or ""))
        leads = (gap.difference, gap.low, gap.high) if gap else (None, None, None)
        records.append((name, level.difference, level.low, level.high, *leads))
    return Table(
        "F1 on all test sentences together, with every choice made on dev.",
        ("Method", "F1", "95% interval", "The blend's lead"),
        [rows],
        [f"Guessing is always {guessing(found)}. The lead is paired run by run, and has its own interval."],
        ("method", "test_tuned_f1", "low", "high", "blend_lead", "lead_low", "lead_high"),
        records,
    )


def picture(found: Findings) -> Figure:
    levels = [(_title(name), level) for name, level in _levels(found).items()]
    return intervals_figure(levels, "Test F1", baseline=_title(GUESS.method))
