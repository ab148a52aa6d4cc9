"""Where a study's files go, and which of them each job reads."""

from collections.abc import Iterable
from pathlib import Path

from domainvec.errors import InputError
from domainvec.paper.cell import Cell
from domainvec.paper.method import DIM, TEXT, TRAINING
from domainvec.settings import ROLES
from domainvec.study.plan import Plan
from domainvec.study.replacing import STAMP
from domainvec.study.rivals import METHODS

TABLE_FORMS = (".csv", ".md", ".tex")


class Paths:
    def __init__(self, plan: Plan, results: Path, base_model: Path | None = None) -> None:
        self.plan = plan
        self.results = results
        self.work = results / "work"
        self.corpora = {role: self.work / "corpus" / role for role in ROLES if plan.study.texts(role)}
        self.pretrained = {role: self.work / "pretrained" / role for role in ROLES if plan.study.pretrained(role)}
        self.material = self.corpora | self.pretrained
        self.token_table = self.work / "token_table"
        self.base_model, self.distilled = base_model, self.work / "distilled"
        self.curves = self.results / "curves.csv"

    def table(self, name: str) -> list[Path]:
        return [self.results / "tables" / f"{name}{form}" for form in TABLE_FORMS]

    def figure(self, name: str) -> list[Path]:
        return [self.results / "figures" / f"{name}{form}" for form in (".png", ".pdf")]

    def stamp(self, model: str) -> Path:
        """The output that stands for `best`, `encoder` or `index`."""
        return self.work / f"{model}{STAMP}"

    def targets(self, *names: str) -> list[Path]:
        """The files behind the named targets. Without enough labels, nothing is scored."""
        plan = self.plan
        if "index" in names and not plan.study.domain:
            raise InputError("The target index needs domain text to search.")
        if "curves" in names and not plan.scored:
            raise InputError("The target curves needs a task with enough labels.")
        files = {
            "tables": [file for name in plan.exhibits if name != "figure1" for file in self.table(name)],
            "figures": self.figure("figure1") if "figure1" in plan.exhibits else [],
            "vectors": [self.stamp("best"), self.stamp("encoder")],
            "index": [self.stamp("index")],
            "curves": [self.curves],
            "report": [self.results / name for name in ("provenance.json", "answer.json", "report.html")],
        }
        if plan.study.queries:
            files["tables"] += [self.results / "search.csv", *self.table("search")]
            files["figures"] += self.figure("search")
        if plan.scored:
            files["report"] += [self.results / "scores.csv", self.results / "errors.csv"]
            # The overview has the blend in it, which the paper's tables need not wait for.
            files["report" if plan.compares else "tables"] += self.table("methods")
            files["report" if plan.compares else "figures"] += self.figure("methods")
        return [file for name in names for file in files[name]]

    def space(self, cell: Cell) -> Path:
        return self.pretrained.get(cell.method) or self.work / "spaces" / str(cell)

    def spaces(self, cell: Cell) -> dict[str, Path]:
        """The folders of the spaces that a cell is built from, by their method."""
        return {name: self.space(space) for name, space in self.plan.spaces(cell).items()}

    def training(self, cell: Cell) -> dict[str, Path]:
        """What the space of a cell is trained from: its corpora by role, and any `start` or `table`."""
        files = {role: self.corpora[role] for role in cell.passes}
        if start := self.plan.start(cell.method):
            files["start"] = self.space(self.plan.space(start, cell))
        if cell.spec.base_model:
            files["table"] = self.token_table
        return files

    def ingredients(self, cell: Cell) -> dict[str, Path]:
        """A cell's spaces, its linear map as `fit`, and the base model or the distilled tables as `model`."""
        files = self.spaces(cell)
        if cell.spec.map:
            point = "".join(f"-{a.letter}{a.show(value)}" for a, value in cell.values if a in (DIM, TEXT, TRAINING))
            files["fit"] = self.work / f"alignment/{cell.spec.map.name}{point}.npz"
        if cell.spec.base_model == "whole" and self.base_model:
            files["model"] = self.base_model
        if cell.spec.teacher:
            files["model"] = self.distilled
        return files

    def recipes(self, *cells: Cell) -> dict[str, Path]:
        """Name the ingredients of several cells as a job's inputs. `recipe.files_of` takes them apart again."""
        return {f"{cell}:{name}": path for cell in cells for name, path in self.ingredients(cell).items()}

    def export(self, cell: Cell) -> dict[str, Path]:
        """What it takes to write a cell's vectors."""
        if not cell.has_vectors:
            raise InputError(f"{cell.spec.title} has no word vectors to write. Name a cell such as domain-d100.")
        return self.recipes(cell) | {"domain": self.material["domain"]}

    def for_members(self) -> dict[str, Path]:
        """What the blend needs beside its word vectors, the task and the teacher."""
        files = {"domain": self.material["domain"]} | ({"distilled": self.distilled} if self.plan.teacher else {})
        is_member = self.plan.study.export_encoder and not self.plan.tunes
        return files | ({"encoder": self.base_model} if self.base_model and is_member else {})

    def all_trainings(self, *cells: Cell) -> dict[str, Path]:
        return self.recipes(*(training for cell in cells for training in self.plan.trainings(cell)))

    def shown(self) -> dict[str, Path]:
        """The spaces of Table 3, which always has DOMAIN."""
        return {"domain": self.space(self.plan.space("domain", self.plan.shown))} | self.ingredients(self.plan.shown)

    def cells(self, cells: Iterable[Cell], suffix: str = "json") -> list[Path]:
        return [self.results / f"cells/{cell}.{suffix}" for cell in dict.fromkeys(cells)]

    def mapped(self, name: str, point: str) -> Cell:
        """A cell that needs the map in `alignment/NAME-POINT.npz`, and so says what it is fitted to."""
        method = next(method for method, spec in METHODS.items() if spec.map and spec.map.name == name)
        anywhere = {axis: axis.limits[0] for axis in METHODS[method].axes}
        return Cell.of(method, anywhere | Cell.parse(f"domain-{point}").point)
