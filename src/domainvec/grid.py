"""The table of methods, the cells of the grid, and the plan of a study."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from domainvec.errors import InputError
from domainvec.study import ROLES, Study

MAX_CELLS = 2000
TABLE3_LAMBDA = 0.5
UNEVALUATED_LAMBDA = 0.4  # with the smallest dim, the paper's best model


@dataclass(frozen=True)
class Method:
    """One way to get vectors, or to do without them."""

    spaces: tuple[str, ...]  # the trained or imported spaces it is built from
    axis: Literal["lambda", "n"] | None = None
    fit: str | None = None  # the key in vectors.alignment.FITS of the linear map it needs
    alias: tuple[float, str] | None = None  # at this point of its axis, it is that method
    texts: tuple[str, ...] = ()  # the corpora that word2vec reads, if it is a space itself
    rival: bool = False


BOTH = ("domain", "general")
METHODS = {
    "domain": Method(("domain",), texts=("domain",)),
    "general": Method(("general",), texts=("general",)),
    "concat": Method(BOTH),
    "fusion": Method(("fusion",), axis="n", alias=(0, "general"), texts=ROLES),
    "interpol": Method(BOTH, axis="lambda", fit="forward", alias=(0, "domain")),
    "reverse": Method(BOTH, axis="lambda", fit="reverse", alias=(1, "general"), rival=True),
    "svd": Method(BOTH, fit="svd", rival=True),
    "cca": Method(BOTH, fit="cca", rival=True),
    "tfidf": Method((), rival=True),
}

_NAME = re.compile(r"([a-z]+)(?:-d([1-9]\d*))?(?:-l(\d(?:\.\d{1,6})?))?(?:-n(\d+))?")


def title(method: str) -> str:
    return method.upper().replace("TFIDF", "TF-IDF")


def format_lambda(weight: float) -> str:
    return re.sub(r"(?<=\d)0+$", "", f"{weight:.6f}")


@dataclass(frozen=True)
class Cell:
    """A point of the grid, such as `interpol-d100-l0.4`."""

    method: str
    dim: int | None = None
    weight: float | None = None  # the paper's λ
    repeats: int | None = None  # the paper's N

    def __str__(self) -> str:
        weight = None if self.weight is None else format_lambda(self.weight)
        parts = (("", self.method), ("d", self.dim), ("l", weight), ("n", self.repeats))
        return "-".join(f"{prefix}{value}" for prefix, value in parts if value is not None)

    @classmethod
    def parse(cls, name: str) -> "Cell":
        if (match := _NAME.fullmatch(name)) and (method := METHODS.get(match[1])):
            dim, weight, repeats = match.groups()[1:]
            parts = (bool(method.spaces), method.axis == "lambda", method.axis == "n")
            if parts == (bool(dim), bool(weight), bool(repeats)) and float(weight or 0) <= 1:
                return cls(
                    match[1],
                    int(dim) if dim else None,
                    float(weight) if weight else None,
                    int(repeats) if repeats else None,
                )
        raise InputError(f'"{name}" is not a cell, such as domain-d100, interpol-d100-l0.4 or fusion-d100-n5.')

    @property
    def setting(self) -> float | None:
        """Where the cell lies on its method's axis."""
        return self.repeats if self.weight is None else self.weight

    @property
    def is_alias(self) -> bool:
        alias = METHODS[self.method].alias
        return alias is not None and self.setting == alias[0]

    @property
    def passes(self) -> dict[str, int]:
        """How often one epoch of word2vec reads each corpus."""
        return {role: (self.repeats or 1) if role == "domain" else 1 for role in METHODS[self.method].texts}

    @property
    def has_vectors(self) -> bool:
        return bool(METHODS[self.method].spaces)


@dataclass(frozen=True)
class Plan:
    """What a study runs."""

    dims: tuple[int, ...]
    widths: Mapping[str, int]  # of the pretrained spaces, by role
    cells: tuple[Cell, ...]  # one classifier job each
    aliases: Mapping[Cell, Cell]  # reported with the scores of another cell
    left_out: Mapping[str, str]  # method: reason
    shown: Cell  # the INTERPOL space of Table 3
    unevaluated: Cell  # what a study without a task exports

    def resolve(self, cell: Cell) -> Cell:
        """The cell that has the same vectors and is no alias."""
        if reason := self.left_out.get(cell.method) if not cell.is_alias else None:
            raise InputError(reason)
        if "domain" in self.widths and cell.dim not in (None, *self.widths.values()):
            raise InputError(f"There is no {cell}, since domain_vectors has {self.dims[0]} dimensions.")
        return _resolve(cell, self.widths)

    def spaces(self, cell: Cell) -> dict[str, Cell]:
        """The trained or imported spaces that a cell is built from, by name."""
        cell = self.resolve(cell)
        return {
            name: cell if name == cell.method else _resolve(Cell(name, cell.dim), self.widths)
            for name in METHODS[cell.method].spaces
        }


def _resolve(cell: Cell, widths: Mapping[str, int]) -> Cell:
    if cell.is_alias and (alias := METHODS[cell.method].alias):
        cell = Cell(alias[1], cell.dim)
    return Cell(cell.method, widths[cell.method]) if cell.method in widths else cell


def _grid(name: str, study: Study, dims: tuple[int, ...]) -> list[Cell]:
    if not METHODS[name].spaces:
        return [Cell(name)]
    if METHODS[name].axis == "lambda":
        return [Cell(name, dim, weight=weight) for dim in dims for weight in study.lambdas]
    if METHODS[name].axis == "n":
        return [Cell(name, dim, repeats=repeats) for dim in dims for repeats in study.repeats]
    return [Cell(name, dim) for dim in dims]


def plan(study: Study, widths: Mapping[str, int] | None = None) -> Plan:
    """Expand a study over dim × λ × N. `widths` gives the dimensions of its pretrained vectors, by role."""
    widths = dict(widths or {})
    dims = (widths["domain"],) if "domain" in widths else tuple(study.dims)
    rivals = [name for name, method in METHODS.items() if method.rival]
    if unknown := set(study.rivals) - set(rivals):
        raise InputError(f'In the study, rivals should be among {", ".join(rivals)}, but has "{min(unknown)}".')

    left_out = {
        name: f"{name.upper()} is left out: it needs both texts, and this study has pretrained vectors."
        for name, method in METHODS.items()
        if len(method.texts) > 1 and widths
    }
    wanted = [name for name in METHODS if name not in rivals or name in study.rivals] if study.task else []
    grid = [cell for name in wanted if name not in left_out for cell in _grid(name, study, dims)]
    if len(grid) > MAX_CELLS:
        raise InputError(
            f"The grid has {len(grid):,} cells, over the limit of {MAX_CELLS:,}: list fewer dims, lambdas or repeats."
        )
    return Plan(
        dims=dims,
        widths=widths,
        cells=tuple(dict.fromkeys(_resolve(cell, widths) for cell in grid)),
        aliases={cell: _resolve(cell, widths) for cell in grid if cell.is_alias},
        left_out=left_out,
        shown=Cell("interpol", dims[-1] if study.task else dims[0], TABLE3_LAMBDA),
        unevaluated=Cell("interpol", dims[0], UNEVALUATED_LAMBDA),
    )
