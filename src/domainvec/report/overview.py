"""Every method at its best, in one table and one picture."""

from typing import Any

from matplotlib.figure import Figure

from domainvec.evaluation.answer import guessing
from domainvec.evaluation.findings import GUESS, Findings
from domainvec.evaluation.intervals import Interval
from domainvec.methods import METHODS
from domainvec.methods.plan import BLEND
from domainvec.report.figures import canvas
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
        lead = f"{gap.difference:+z.3f} ({gap.low:+z.3f} to {gap.high:+z.3f})" if gap else ""
        rows.append(entries(_title(name), f"{level.difference:.3f}", f"{level.low:.3f} to {level.high:.3f}", lead))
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
    levels = _levels(found)
    figure, axes = canvas(0.9 + 0.3 * len(levels))
    for row, (name, level) in enumerate(levels.items()):
        colour = {BLEND.method: "#0072B2", GUESS.method: "#999999"}.get(name, "#333333")
        axes.plot([level.low, level.high], [row, row], color=colour)
        axes.plot(level.difference, row, "o", color=colour)
    axes.set_yticks(range(len(levels)), [*map(_title, levels)])
    axes.set(ylim=(len(levels) - 0.4, -0.6), xlabel="Test F1, with its 95% interval")
    axes.grid(axis="x", color="#e4e7eb")
    return figure
