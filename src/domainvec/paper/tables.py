"""The tables that compare word vectors: the paper's Tables 1–3, the claims, and what goes beside them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from domainvec.paper import reported as paper
from domainvec.paper.axes import DIM
from domainvec.paper.cell import BLEND, Cell
from domainvec.paper.claims import Claim
from domainvec.paper.findings import Findings
from domainvec.paper.layout import Entry, Table, entries
from domainvec.paper.neighbors import Neighbors, Survey
from domainvec.paper.registry import METHODS
from domainvec.paper.scores import Picks, Scores

TABLE1_COLUMNS = ("dev_f1", "test_f1", "test_tuned_f1")


def _sd(values: NDArray[np.float64]) -> float | None:
    return float(values.std(ddof=1)) if len(values) > 1 else None


def _spread(values: NDArray[np.float64]) -> str:
    return f"{values.mean():.4f}" + ("" if len(values) == 1 else f" ± {_sd(values):.3f}")


@dataclass(frozen=True)
class Line:
    """A row of Table 1."""

    dim: int | None  # of its block
    cell: Cell  # the lower median of the runs' choices
    values: dict[str, NDArray[np.float64]]

    @property
    def model(self) -> str:
        return self.cell.label if self.cell.dim == self.dim else f"{self.cell.label} ({self.cell.dim} dims)"


def _median(picks: Picks) -> Cell:
    return sorted(picks, key=lambda cell: cell.order)[(len(picks) - 1) // 2]


def lines(scores: Scores, dim: int | None, rivals: bool) -> list[Line]:
    """The paper's methods or their rivals at one dim. The dim None holds those without vectors."""
    found = []
    for name, method in METHODS.items():
        is_listed = method.rival == rivals and not method.blends and (DIM in method.axes) == bool(dim)
        if is_listed and (cells := scores.candidates(name, dim)):
            plain, tuned = scores.choose(cells, "f1"), scores.choose(cells, "tuned_f1")
            values = {column: scores.of(tuned if "tuned" in column else plain, column) for column in TABLE1_COLUMNS}
            found.append(Line(dim, _median(plain), values))
    return found


def table1(scores: Scores) -> Table:
    dims = scores.dims[::-1]
    blocks = [lines(scores, dim, rivals=False) for dim in dims]
    rivals = [line for dim in (*dims, None) for line in lines(scores, dim, rivals=True)]
    papers = [line for block in blocks for line in block]

    def row(line: Line, block: Sequence[Line]) -> list[Entry]:
        def leads(among: Sequence[Line], column: str) -> bool:
            best = max((other.values[column].mean() for other in among), default=None)
            return len(block) > 1 and line.values[column].mean() == best

        return [
            *entries(line.dim or "–", line.model if block else f"Rival: {line.model}"),
            *(Entry(_spread(line.values[c]), leads(block, c), leads(papers, c)) for c in TABLE1_COLUMNS),
        ]

    notes = []
    if len(blocks[0]) > 1:
        notes += ["The best of the paper's methods is bold for each dim, and underlined overall."]
    axes = [axis for axis in scores.axes if axis is not DIM]
    tuned = [axis.symbol for axis in axes if any(axis in cell.point for cell in scores.values)]
    if scores.runs > 1:
        notes += [f"Mean ± SD over {scores.runs} runs."]
    if scores.runs > 1 and tuned:
        notes[-1] += (
            f" Each run chooses its own {' and '.join(tuned)} on its dev fold, among those that make no other method, "
            "and the lower median choice is shown. So a dev figure here can lie above the best mean of Table 2 or "
            "Figure 1."
        )
    notes += [f"The tuned column uses the {', '.join(['epoch', *tuned])} and threshold with the best tuned F1 on dev."]
    return Table(
        "Table 1: F1 by embedding dimension.",
        ("dim", "Model", "Dev", "Test", "Test, tuned"),
        [[row(line, block) for line in block] for block in blocks] + ([[row(r, []) for r in rivals]] if rivals else []),
        notes,
        (
            *("dim", "method"),
            *(axis.column for axis in axes),
            *("cell", "rival"),
            *(c + sd for c in TABLE1_COLUMNS for sd in ("", "_sd")),
        ),
        [
            (
                *(line.dim, line.cell.method, *map(line.cell.point.get, axes), str(line.cell)),
                line.cell.spec.rival,
                *(value for c in TABLE1_COLUMNS for value in (line.values[c].mean(), _sd(line.values[c]))),
            )
            for line in (*papers, *rivals)
        ],
    )


def table2(scores: Scores, words: Mapping[str, int]) -> Table:
    """`words` counts the words of each corpus."""
    caption = "Table 2: Dev F1 of FUSION by N, the number of repeats of the domain text."
    series = {dim: scores.series("fusion", dim) for dim in scores.dims[::-1]}
    repeats = [cell.passes["domain"] for cell in series[scores.dims[0]]]
    shares = [100 * n * words["domain"] / words["general"] for n in repeats]
    note = "The best of each dim is bold. N = 0 is GENERAL."
    means = {f"dim={dim}": [scores.values[cell]["dev_f1"].mean() for cell in cells] for dim, cells in series.items()}
    header = ["N", *map(str, repeats)]
    return Table(
        caption,
        header,
        [
            [entries("% domain", *(f"{share:.2f}" if share else 0 for share in shares))],
            [[Entry(name), *(Entry(f"{mean:.4f}", mean == max(row)) for mean in row)] for name, row in means.items()],
        ],
        [f"Mean over {scores.runs} runs. {note}" if scores.runs > 1 else note],
        header,
        [["% domain", *shares], *([name, *row] for name, row in means.items())],
    )


def beside_paper(scores: Scores) -> list[Table]:
    blocks: list[list[list[Entry]]] = []
    for dim in (dim for dim in paper.TABLE1 if dim in scores.dims):
        blocks.append([])
        for line in lines(scores, dim, rivals=False):
            theirs = paper.TABLE1[dim][line.cell.method]
            ours = (line.values[column].mean() for column in ("dev_f1", "test_f1"))
            figures = (f"{value:.4f}" for pair in zip(ours, theirs[:2], strict=True) for value in pair)
            blocks[-1].append(entries(dim, line.model, theirs.choice or "", *figures))
    header = ("dim", "Model", "Paper's λ or N", "Dev", "Paper's dev", "Test", "Paper's test")
    note = "The paper has one split, 2.5 billion words of Wikipedia and 160 million of unpublished security text."
    second = [entries(f"dim={dim}", *(f"{value:.4f}" for value in row)) for dim, row in paper.TABLE2.items()]
    third = [entries(METHODS[name].title, words.replace(" ", ", ")) for name, words in paper.TABLE3.items()]
    return [
        Table("Table 1 beside the paper's.", header, blocks, [note]),
        Table("The paper's Table 2.", ["N", *map(str, paper.REPEATS)], [second]),
        Table("The paper's Table 3.", ("Space", "Neighbours of “bug”"), [third]),
    ]


def coverage(found: Findings) -> Table:
    """Of each method that was judged, or else of the blend's word vectors."""
    cells = {"The model's word vectors": BLEND}
    if found.scores.with_vectors:
        dim = found.scores.dims[-1]
        cells = {line.model: line.cell for rivals in (False, True) for line in lines(found.scores, dim, rivals)}
    rows = [
        entries(name, f"{known['tokens']:.1%}", f"{known['words']:.1%}")
        for name, cell in cells.items()
        if (known := found.cells[cell]["coverage"])
    ]
    return Table("How much of the task's text has a vector.", ("Model", "Tokens", "Distinct tokens"), [rows])


def table3(shown: str, words: Mapping[str, Mapping[str, Neighbors]]) -> Table:
    """Each word's neighbours by space. The last space is that of the cell `shown`."""
    cell = Cell.parse(shown)
    names = list(next(iter(words.values()), ()))
    settings = "".join(f"; {cell.spec.title} at {a.symbol} = {a.show(value)}" for a, value in cell.tuned.items())
    blocks = []
    records: list[tuple[Any, ...]] = []
    for word, spaces in words.items():
        block = []
        for rank in range(max(1, *map(len, spaces.values()))):
            row = entries("" if rank else word)
            for name in names:
                if rank < len(spaces[name]):
                    neighbor, cosine = spaces[name][rank]
                    row += entries(neighbor, f"{cosine:.3f}")
                else:
                    row += entries("" if rank else "(not in vocabulary)", "")
            block.append(row)
        blocks.append(block)
        for name in names:
            ranked = [(word, name, rank, *neighbor) for rank, neighbor in enumerate(spaces[name], 1)]
            records += ranked or [(word, name, None, "(not in vocabulary)", None)]
    return Table(
        f"Table 3: Nearest neighbours, with cosines (dim = {cell.dim}{settings}).",
        ["Word", *(heading for name in names for heading in (METHODS[name].title, "cos"))],
        blocks,
        columns=("word", "space", "rank", "neighbor", "cosine"),
        records=records,
    )


def shifted(survey: Survey) -> Table:
    names = [name for name in survey["shifted"][0] if name in METHODS]
    rows = [
        entries(word["word"], f"{word['cosine']:.2f}", *(", ".join(word[name]) for name in names))
        for word in survey["shifted"]
    ]
    after, before = (METHODS[name].title for name in names)
    caption = f"Frequent words with the lowest cosine between their {after} vector and their aligned {before} vector."
    return Table(caption, ("Word", "cos", f"Neighbours in {after}", f"Neighbours in {before}"), [rows])


def claims_table(claims: Sequence[Claim], trainings: int = 1) -> Table:
    noise = "cover" if trainings > 1 else "leave out"
    notes = [f"The intervals are not corrected for their number, and {noise} the variation between word2vec trainings."]
    if not all(claim.interval.decides for claim in claims):
        notes.insert(0, "This study measured nothing, so it decides no claim.")
    with_paper = any(claim.paper is not None for claim in claims)
    blocks: dict[tuple[int, str], list[list[Entry]]] = {}
    for name, dim, measure, gap, theirs, _ in claims:
        row = entries(name, dim, measure, f"{gap.difference:+z.3f}", gap.span)
        row += [Entry(gap.verdict, bold=gap.verdict != "undecided")]
        row += entries("" if theirs is None else f"{theirs:+.3f}") if with_paper else []
        blocks.setdefault((dim, measure), []).append(row)
    return Table(
        "The paper's claims and the rivals', as paired differences in test F1.",
        ["Claim", "dim", "Measure", "Difference", "95% interval", "Verdict", *(["Paper"] if with_paper else [])],
        list(blocks.values()),
        notes,
        ("claim", "dim", "measure", "difference", "low", "high", "verdict", "paper"),
        [(name, dim, m, gap.difference, gap.low, gap.high, gap.verdict, p) for name, dim, m, gap, p, _ in claims],
    )
