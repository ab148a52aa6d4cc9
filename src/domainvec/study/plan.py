"""What a study runs: its cells, the spaces behind them, and the methods that it leaves out."""

import itertools
import math
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

from domainvec.encode.adapted import DIM_WITHOUT_GENERAL
from domainvec.errors import InputError, listed
from domainvec.paper.cell import BLEND, CASCADE, ENCODER, STUDENT, TFIDF, Cell
from domainvec.paper.method import DIM, LABELS, LAMBDA, TEXT, TRAINING, Axis
from domainvec.settings import FOLDS, Study
from domainvec.study.rivals import METHODS

MAX_CELLS = 2000
TABLE3_LAMBDA = 0.5
UNEVALUATED_LAMBDA = 0.4  # the paper's best model has this λ, and the smallest dim
OWN_KEYS = {"fusion": "repeats", "interpol": "lambdas"}
EXHIBITS = ("table1", "table2", "table3", "claims", "figure1")
SWEPT = {"table2": "fusion", "figure1": "interpol"}  # the method whose axis each shows
EXPORTED = "all"  # the student that learns from every fold
HELD_OUT = 0.4  # a scored student holds out at most this share of the folds
MANY_LABELS, RUNS_WITH_MANY = 2500, 3  # so many runs then hold out enough texts for a score, and need one student
CURVE_PERCENTS = (10, 25, 50, 100)


def follows_table(study: Study) -> bool:
    """Whether the study's dims depend on the width of its base model's table."""
    return bool(study.base_model) and _has_one_dim(study)


def usual_runs(study: Study, teacher: bool, labels: int, fold_count: int) -> int:
    is_costly = teacher and study.tune and labels >= MANY_LABELS
    return RUNS_WITH_MANY if is_costly and fold_count == FOLDS and not study.compares else FOLDS


def _has_one_dim(study: Study) -> bool:
    return "dims" not in study.model_fields_set and not study.has("general")


def _middle(values: Sequence[float]) -> float:
    return values[len(values) // 2] if values else 0


class Plan:
    def __init__(
        self,
        study: Study,
        widths: Mapping[str, int] | None = None,
        table_width: int | None = None,
        teacher: bool = False,
        enough_labels: bool = True,
    ) -> None:
        """`widths` gives the dimensions of the study's pretrained vectors, by role."""
        self.study = study
        self.widths = dict(widths or {})
        self.teacher = teacher
        self.scored = bool(study.task) and enough_labels
        self.dims = tuple(study.dims)
        if "domain" in self.widths:
            self.dims = (self.widths["domain"],)
        elif _has_one_dim(study):
            self.dims = (min(DIM_WITHOUT_GENERAL, table_width or DIM_WITHOUT_GENERAL),)
        self.compares = study.compares
        self.tunes = bool(teacher and study.task and study.tune)
        self.exported = BLEND if not self.tunes else CASCADE if study.export_encoder else STUDENT
        self.models = (BLEND, STUDENT, CASCADE) if self.tunes else (BLEND,)  # these are scored

        rivals = self._rivals()
        wanted = [name for name, method in METHODS.items() if not method.rival or name in rivals]
        self.methods = [name for name in wanted if not self._lack(name)]
        self.left_out = self._why_not([name for name in wanted if name not in self.methods])
        asked_for = [name for name in self.left_out if name in rivals or self._sets_keys_of(name)]
        self.warnings = list(dict.fromkeys(self._why_not(asked_for).values()))

        self._judged = (self.methods if self.compares else [TFIDF.method]) if self.scored else []
        self.rival_grid = [str(cell) for name in self._judged if METHODS[name].rival for cell in self._grid(name)]
        size = sum(len(self._grid(name)) for name in self._judged)
        if size > MAX_CELLS:
            raise InputError(
                f"The grid has {size:,} cells, over the limit of {MAX_CELLS:,}: list fewer dims, lambdas or repeats."
            )

    def judged(self, grid: Iterable[str]) -> tuple[list[Cell], dict[str, str]]:
        """The cells of a grid that get a classifier job, and for each alias the cell whose scores it shares."""
        cells = [cell for cell in map(Cell.parse, grid) if cell.method in self._judged]
        cells.sort(key=lambda cell: cell.order)
        aliases = {str(cell): str(self.resolve(cell)) for cell in cells if cell.is_alias}
        return list(dict.fromkeys(map(self.resolve, cells))), aliases

    def _why_empty(self, exhibit: str) -> str | None:
        """Why the study has nothing to put into one of the paper's tables, or into its figure."""
        if not self.compares:
            return "The study compares no methods. Give it general text, or list rivals."
        if exhibit == "table3":
            return None
        if not self.scored:
            return "The study scores nothing. Give it a task with enough labels."
        method = SWEPT.get(exhibit)
        if method == "fusion" and not self.study.repeats:
            return "FUSION is left out: the study lists no repeats."
        if exhibit == "claims" and len(self.dims) == 1:
            rivalries = (other for name in self.methods for other in METHODS[name].beats)
            return None if set(rivalries) & set(self.methods) else "No claim has both of its sides in the study."
        return self.left_out.get(method) if method else None

    @property
    def exhibits(self) -> list[str]:
        """The paper's tables and figure that the study can fill. An empty one is not written."""
        return [name for name in EXHIBITS if not self._why_empty(name)]

    def require(self, exhibit: str) -> None:
        if reason := self._why_empty(exhibit):
            raise InputError(f"There is no {exhibit}. {reason}")

    def _rivals(self) -> list[str]:
        study = self.study
        known = [name for name, method in METHODS.items() if method.rival and not method.blends]
        if unknown := set(study.rivals or ()) - set(known):
            raise InputError(f'In the study, rivals should be among {", ".join(known)}, but has "{min(unknown)}".')
        default = [TFIDF.method]
        if study.base_model:
            default += ["base", "adapted"]
        if self.teacher:
            default += ["distilled"]
        rivals = default if study.rivals is None else study.rivals
        return [*rivals, ENCODER.method] if study.export_encoder and not self.tunes else rivals

    def _sets_keys_of(self, name: str) -> bool:
        """Whether the study sets a key that shows that it expects this one of the paper's methods."""
        key = OWN_KEYS.get(name)
        changed = key and getattr(self.study, key) not in ([], Study.model_fields[key].default)
        return self.study.compare_with_paper or bool(changed)

    def _lack(self, name: str) -> str | None:
        """What the study lacks for a method, as the end of a sentence."""
        method, study = METHODS[name], self.study
        if name in self.widths:
            return None
        if method.base_model and not study.base_model:
            return "a base_model"
        if method.teacher and not self.teacher:
            return "domain text, and a sentence encoder as teacher or base_model"
        if any(study.pretrained(role) for role in method.texts):
            return f"{'both texts' if len(method.texts) > 1 else 'domain text'}, and this study has pretrained vectors"
        if any(not study.texts(role) for role in method.texts):
            return "general text, and this study has none"
        if method.start and not self.start(name):
            return "a base_model, general text or general_vectors to start from"
        return next(filter(None, map(self._lack, method.spaces)), None)

    def _why_not(self, names: list[str]) -> dict[str, str]:
        """Say why each of these methods is left out. Those that lack the same thing share a sentence."""
        reasons = {}
        for name in names:
            lack = self._lack(name)
            titles = [METHODS[other].title for other in names if self._lack(other) == lack]
            verbs = "is left out: it needs" if len(titles) == 1 else "are left out: they need"
            reasons[name] = f"{listed(titles)} {verbs} {lack}."
        return reasons

    def start(self, name: str) -> str | None:
        """The method whose space this one starts from."""
        return next((other for other in METHODS[name].start if not self._lack(other)), None)

    def _trained(self, name: str) -> list[str]:
        """The methods whose spaces are trained in this study for a method's vectors."""
        method = METHODS[name]
        own = [name] if method.texts and name not in self.widths else []
        return own + [n for other in filter(None, (*method.spaces, self.start(name))) for n in self._trained(other)]

    def _grid(self, name: str) -> list[Cell]:
        axes = METHODS[name].axes
        values = [self.dims if axis is DIM else axis.values(self.study) for axis in axes]
        return [Cell.of(name, dict(zip(axes, point, strict=True))) for point in itertools.product(*values)]

    def resolve(self, cell: Cell) -> Cell:
        """The cell that has the same vectors and is no alias, without the conditions that mean nothing to it."""
        if cell.is_alias and cell.spec.alias:
            cell = Cell.of(cell.spec.alias.method, cell.point)
        if self._lack(cell.method):
            raise InputError(self._why_not([cell.method])[cell.method])
        if "domain" in self.widths and cell.dim not in (None, *self.widths.values()):
            raise InputError(f"There is no {cell}, since domain_vectors has {self.dims[0]} dimensions.")
        point, trained = cell.point, [METHODS[name] for name in self._trained(cell.method)]
        if cell.method in self.widths:
            point[DIM] = self.widths[cell.method]
        if not any(method.seeded for method in trained):
            point.pop(TRAINING, None)
        if not any("domain" in method.texts for method in trained):
            point.pop(TEXT, None)
        return Cell.of(cell.method, point)

    def space(self, name: str, cell: Cell) -> Cell:
        """The space of the method `name` that goes with a cell."""
        return self.resolve(Cell.of(name, {axis: value for axis, value in cell.values if axis is not LABELS}))

    def spaces(self, cell: Cell) -> dict[str, Cell]:
        """The trained or imported spaces that a cell is built from, by their method."""
        names = (cell.method if cell.spec.texts else None, *cell.spec.spaces, self.start(cell.method))
        return {name: self.space(name, cell) for name in names if name}

    def trainings(self, cell: Cell) -> list[Cell]:
        """The cell from each training of word2vec."""
        points = (cell.point | {TRAINING: number} for number in range(self.study.trainings))
        return list(dict.fromkeys(self.resolve(Cell.of(cell.method, point)) for point in points))

    def curve(self, axis: Axis) -> list[Cell]:
        """The cells that show how the score grows along a condition."""
        names = [name for name in self.methods if METHODS[name].curves and not (axis is TEXT and METHODS[name].teacher)]
        cells = [Cell.of(name, {DIM: self.dims[-1], axis: percent}) for name in names for percent in CURVE_PERCENTS]
        return list(dict.fromkeys(map(self.resolve, cells)))

    @cached_property
    def searchers(self) -> list[Cell]:
        """The cells that a study's queries judge. Queries tune nothing, so a method has one at each dim."""
        cells: list[Cell] = []
        for name in self.methods if self.study.queries else ():
            method = METHODS[name]
            point = {axis: _middle(axis.values(self.study)) for axis in method.axes if axis not in (DIM, LAMBDA)}
            found = [Cell.of(name, {DIM: dim, LAMBDA: UNEVALUATED_LAMBDA, **point}) for dim in self.dims]
            if found[0].has_vectors or method.teacher or method.base_model == "whole":
                cells += map(self.resolve, found)
        return list(dict.fromkeys(cells))

    def _showcase(self, dim: int, weight: float, *names: str) -> Cell:
        name = next(name for name in (*names, "domain") if not self._lack(name))
        return Cell.of(name, {DIM: dim, LAMBDA: weight})

    @cached_property
    def shown(self) -> Cell:
        """The cell of Table 3."""
        return self._showcase(self.dims[-1] if self.scored else self.dims[0], TABLE3_LAMBDA, "interpol", "adapted")

    @cached_property
    def unevaluated(self) -> Cell:
        """The word vectors of the folder `encoder`, and of `best` in a study that judges no vectors."""
        names = ("adapted", "interpol") if self.study.base_model else ("interpol",)
        return self._showcase(self.dims[0], UNEVALUATED_LAMBDA, *names)

    @cached_property
    def held_out(self) -> dict[str, list[int]]:
        """Map the name of each student to the folds that it never sees. A scored student serves several runs."""
        study = self.study
        parts: dict[str, list[int]] = {EXPORTED: []}
        if self.scored and study.split_kind == "given":
            parts["0"] = [0, 1]
        elif self.scored:
            needed = min(study.run_count + 1, study.fold_count)  # the last run has a dev fold too
            count = math.ceil(needed / max(int(HELD_OUT * study.fold_count), 1))
            for fold in range(needed):
                parts.setdefault(str(fold * count // needed), []).append(fold)
        return parts if self.tunes else {}
