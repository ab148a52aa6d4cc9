"""The paper's Tables 1–3, and the table of its claims."""

from collections.abc import Mapping, Sequence
from itertools import zip_longest
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from domainvec.paper.cell import METHODS, Cell
from domainvec.paper.claims import Claim
from domainvec.paper.layout import Bold, Table, Underlined, bold_if
from domainvec.paper.method import DIM
from domainvec.paper.neighbors import Neighbors
from domainvec.paper.scores import Scores

TABLE1_COLUMNS = ("dev_f1", "test_f1", "test_tuned_f1")
MISSING = "(not in vocabulary)"


class Line(NamedTuple):
    """A row of Table 1."""

    dim: int | None  # the dim of its block
    cell: Cell  # the lower median of the runs' choices
    values: dict[str, NDArray[np.float64]]  # for each column, a score per run

    @property
    def model(self) -> str:
        return self.cell.label if self.cell.dim == self.dim else f"{self.cell.label} ({self.cell.dim} dims)"

    def mean(self, column: str) -> float:
        return float(self.values[column].mean())

    def sd(self, column: str) -> float | None:
        return float(self.values[column].std(ddof=1)) if len(self.values[column]) > 1 else None


def lines(scores: Scores, dim: int | None) -> list[Line]:
    """Give a line for each method at one dim. The dim None holds the methods that have no vectors."""
    found = []
    for name, method in METHODS.items():
        is_listed = not method.blends and (DIM in method.axes) == bool(dim)
        if is_listed and (cells := scores.candidates(name, dim)):
            plain, tuned = scores.choose(cells, "f1"), scores.choose(cells, "tuned_f1")
            values = {column: scores.of(tuned if "tuned" in column else plain, column) for column in TABLE1_COLUMNS}
            median = sorted(plain, key=lambda cell: cell.order)[(len(plain) - 1) // 2]
            found.append(Line(dim, median, values))
    return found


def _score(line: Line, column: str, papers: Sequence[Line]) -> str:
    """Spell a score of Table 1, and mark it if it leads the lines of the paper's methods."""
    mean, sd = line.mean(column), line.sd(column)
    text = f"{mean:.4f}" if sd is None else f"{mean:.4f} ± {sd:.3f}"
    at_its_dim = [other.mean(column) for other in papers if other.dim == line.dim]
    if line.cell.spec.rival or len(at_its_dim) == 1 or mean < max(at_its_dim):
        return text
    return Underlined(text) if mean == max(other.mean(column) for other in papers) else Bold(text)


def table1(scores: Scores) -> Table:
    found = [line for dim in (*scores.dims[::-1], None) for line in lines(scores, dim)]
    papers = [line for line in found if not line.cell.spec.rival]
    axes = [axis for axis in scores.axes if axis is not DIM]
    blocks: dict[object, list[list[object]]] = {}
    records = []
    for line in sorted(found, key=lambda line: line.cell.spec.rival):
        cell, rival = line.cell, line.cell.spec.rival
        shown = [_score(line, column, papers) for column in TABLE1_COLUMNS]
        block = blocks.setdefault("rivals" if rival else line.dim, [])
        block.append([line.dim or "–", f"Rival: {line.model}" if rival else line.model, *shown])
        numbers = [number for column in TABLE1_COLUMNS for number in (line.mean(column), line.sd(column))]
        records.append([line.dim, cell.method, *map(cell.point.get, axes), str(cell), rival, *numbers])
    columns = ["dim", "method", *(axis.column for axis in axes), "cell", "rival"]
    columns += [name for column in TABLE1_COLUMNS for name in (column, f"{column}_sd")]

    notes = []
    if len(blocks[scores.dims[-1]]) > 1:
        notes += ["The best of the paper's methods is bold for each dim, and underlined overall."]
    tuned = [axis.symbol for axis in axes if any(axis in cell.point for cell in scores.values)]
    if scores.runs > 1:
        notes += [f"Mean ± SD over {scores.runs} runs."]
    if scores.runs > 1 and tuned:
        notes[-1] += (
            f" Each run chooses its own {' and '.join(tuned)} on its dev fold, so a dev figure here can lie above the "
            "best mean of Table 2 or Figure 1. The lower median of the choices is shown. No run may choose a value "
            "that turns a mix into plain DOMAIN or GENERAL, as 0 does for INTERPOL and FUSION."
        )
    notes += [f"The tuned column uses the {', '.join(['epoch', *tuned])} and threshold with the best tuned F1 on dev."]
    header = ("dim", "Model", "Dev", "Test", "Test, tuned")
    return Table("Table 1: F1 by embedding dimension.", header, [*blocks.values()], notes, columns, records)


def table2(scores: Scores, words: Mapping[str, int]) -> Table:
    """`words` counts the words of each corpus."""
    caption = "Table 2: Dev F1 of FUSION by N, the number of repeats of the domain text."
    series = {dim: scores.series("fusion", dim) for dim in scores.dims[::-1]}
    repeats = [cell.passes["domain"] for cell in series[scores.dims[0]]]
    shares = [100 * n * words["domain"] / words["general"] for n in repeats]
    means = {f"dim={dim}": [scores.values[cell]["dev_f1"].mean() for cell in cells] for dim, cells in series.items()}
    header = ["N", *map(str, repeats)]
    blocks = [
        [["% domain", *(f"{share:.2f}" if share else "0" for share in shares)]],
        [[name, *(bold_if(mean == max(row), f"{mean:.4f}") for mean in row)] for name, row in means.items()],
    ]
    note = "The best of each dim is bold."
    if 0 in repeats:
        note += " N = 0 is GENERAL."
    notes = [f"Mean over {scores.runs} runs. {note}" if scores.runs > 1 else note]
    records = [["% domain", *shares], *([name, *row] for name, row in means.items())]
    return Table(caption, header, blocks, notes, header, records)


def table3(shown: str, words: Mapping[str, Mapping[str, Neighbors]], number: str = "Table 3: ") -> Table:
    """List each word's neighbours by space. The last space is that of the cell `shown`."""
    cell = Cell.parse(shown)
    settings = "".join(f"; {cell.spec.title} at {a.symbol} = {a.show(value)}" for a, value in cell.tuned.items())
    caption = f"{number}Nearest neighbours, with cosines (dim = {cell.dim}{settings})."
    names = next(iter(words.values()), ())
    header = ["Word", *(heading for name in names for heading in (METHODS[name].title, "cos"))]
    blocks = []
    records: list[tuple[object, ...]] = []
    for word, spaces in words.items():
        columns = [[word]]
        for name, near in spaces.items():
            columns += [[neighbor for neighbor, _ in near] or [MISSING], [f"{cosine:.3f}" for _, cosine in near]]
            ranked = [(word, name, rank, *neighbor) for rank, neighbor in enumerate(near, 1)]
            records += ranked or [(word, name, None, MISSING, None)]
        blocks.append([*zip_longest(*columns, fillvalue="")])
    return Table(caption, header, blocks, (), ("word", "space", "rank", "neighbor", "cosine"), records)


def claims_table(claims: Sequence[Claim], trainings: int = 1) -> Table:
    noise = "cover" if trainings > 1 else "leave out"
    notes = [f"The intervals are not corrected for their number, and {noise} the variation between word2vec trainings."]
    if not all(claim.interval.decides for claim in claims):
        notes.insert(0, "This study measured nothing, so it decides no claim.")
    with_paper = any(claim.paper is not None for claim in claims)
    blocks: dict[tuple[int, str], list[list[object]]] = {}
    for name, dim, measure, gap, theirs, _ in claims:
        row = [
            name,
            dim,
            measure,
            f"{gap.difference:+z.3f}",
            gap.span,
            bold_if(gap.verdict != "undecided", gap.verdict),
        ]
        if with_paper:
            row.append("" if theirs is None else f"{theirs:+.3f}")
        blocks.setdefault((dim, measure), []).append(row)
    return Table(
        "The paper's claims and the rivals', as paired differences in test F1.",
        ["Claim", "dim", "Measure", "Difference", "95% interval", "Verdict", *(["Paper"] if with_paper else [])],
        list(blocks.values()),
        notes,
        ("claim", "dim", "measure", "difference", "low", "high", "verdict", "paper"),
        [(name, dim, m, gap.difference, gap.low, gap.high, gap.verdict, p) for name, dim, m, gap, p, _ in claims],
    )
