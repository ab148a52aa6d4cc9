"""The table of all methods, and a cell: one method at one point of its axes, such as `interpol-d100-l0.4`."""

from collections.abc import Mapping
from dataclasses import dataclass

from domainvec.errors import InputError
from domainvec.paper import methods, projections
from domainvec.paper.method import CONDITIONS, DIM, Axis, Method, Point

METHODS: dict[str, Method] = {}
MODULE_OF: dict[str, str] = {}  # the module of each method, so that an edit there reruns its cells alone

CELL_PATTERN = r"[a-z][a-z\d_]*(-[a-z][\d.]*\d)*"


def register(module: str, defined: Mapping[str, Method]) -> None:
    """Add a module's methods. Tables list them in the order in which they were added."""
    METHODS.update(defined)
    MODULE_OF.update(dict.fromkeys(defined, module))


register(methods.__name__, methods.METHODS)
register(projections.__name__, projections.METHODS)


@dataclass(frozen=True)
class Cell:
    method: str
    values: tuple[tuple[Axis, float], ...] = ()

    @classmethod
    def of(cls, method: str, point: Point) -> "Cell":
        """`point` may have axes that the method lacks. A condition at its default is left out."""
        tuned = [(axis, point[axis]) for axis in METHODS[method].axes]
        conditions = [(axis, point[axis]) for axis in CONDITIONS if point.get(axis, axis.default) != axis.default]
        return cls(method, (*tuned, *conditions))

    @classmethod
    def parse(cls, name: str) -> "Cell":
        method, *parts = name.split("-")
        try:
            tuned = METHODS[method].axes
            axes = {axis.letter: axis for axis in (*tuned, *CONDITIONS)}
            point = {axes[part[:1]]: axes[part[:1]].parse(part[1:]) for part in parts}
            cell = cls.of(method, point)
            has_axes_in_order = [part[0] for part in parts] == [axis.letter for axis in cell.point]
            if has_axes_in_order:
                return cell
        except (KeyError, ValueError):
            pass
        raise InputError(f'"{name}" is not a cell, such as domain-d100, interpol-d100-l0.4 or fusion-d100-n5.')

    def __str__(self) -> str:
        return "-".join([self.method, *(axis.letter + axis.show(value) for axis, value in self.values)])

    @property
    def spec(self) -> Method:
        return METHODS[self.method]

    @property
    def point(self) -> dict[Axis, float]:
        return dict(self.values)

    @property
    def dim(self) -> int | None:
        return int(self.point[DIM]) if DIM in self.point else None

    @property
    def tuned(self) -> dict[Axis, float]:
        """Where the cell lies on its method's axes, apart from the dim."""
        return {axis: self.point[axis] for axis in self.spec.axes if axis is not DIM}

    @property
    def label(self) -> str:
        """A label reads like "INTERPOL (λ = 0.4)"."""
        settings = ", ".join(f"{axis.symbol} = {axis.show(value)}" for axis, value in self.tuned.items())
        return f"{self.spec.title} ({settings})" if settings else self.spec.title

    @property
    def order(self) -> tuple[float, ...]:
        """This key sorts cells as the table of methods does, and then along their axes."""
        return list(METHODS).index(self.method), *self.point.values()

    @property
    def is_alias(self) -> bool:
        alias = self.spec.alias
        return alias is not None and self.point[alias.axis] == alias.value

    @property
    def has_vectors(self) -> bool:
        return bool(self.spec.texts or self.spec.build)

    @property
    def passes(self) -> dict[str, int]:
        """How often one epoch of word2vec reads each corpus."""
        return dict.fromkeys(self.spec.texts, 1) | dict(self.spec.passes(self.point))


# These five methods have no axes, so each is one cell. study/rivals.py registers them.
TFIDF, ENCODER = Cell("tfidf"), Cell("encoder")
BLEND, STUDENT, CASCADE = Cell("blend"), Cell("student"), Cell("cascade")
