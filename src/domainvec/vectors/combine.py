"""Build any cell's vectors from the trained spaces, for given words or for all."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from domainvec.grid import Cell
from domainvec.vectors.space import Fit, Matrix, Space


def mix(domain: Matrix, aligned_general: Matrix, weight: float) -> Matrix:
    """Equation 4, for words that both spaces know."""
    return (1 - weight) * domain + weight * aligned_general


def _interpolate(home: Space, other: Space, matrix: Matrix, weight: float, words: list[str]) -> Space:
    """Mix in the space of `home`. A word that only one space knows takes that space's vector."""
    at_home, in_other = (np.array([word in space for word in words], bool) for space in (home, other))
    result = np.empty((len(words), home.dim), np.float32)
    result[at_home] = home.rows(word for word in words if word in home)
    aligned = other.rows(word for word in words if word in other) @ matrix
    result[in_other & ~at_home] = aligned[~at_home[in_other]]
    result[in_other & at_home] = mix(result[in_other & at_home], aligned[at_home[in_other]], weight)
    return Space(words, result)


@dataclass(frozen=True)
class Recipe:
    """A cell that is no alias, with all that it is built from."""

    cell: Cell
    spaces: Mapping[str, Space]
    fit: Fit
    vocabulary: str = "union"

    @classmethod
    def load(cls, cell: str, files: Mapping[str, Any], vocabulary: str = "union") -> "Recipe":
        """`files` has the folder of each space, by name, and the file of the `fit` if there is one."""
        spaces = {name: Space.load(path) for name, path in files.items() if name != "fit"}
        return cls(Cell.parse(cell), spaces, dict(np.load(files["fit"])) if "fit" in files else {}, vocabulary)

    def build(self, words: Iterable[str]) -> Space:
        """The vectors of those of `words` that this cell knows."""
        return BUILDERS[self.cell.method](self, list(words))

    def build_all(self, max_general_only: int | None = None, also: Collection[str] = ()) -> Space:
        """Every word of the cell, less the rarest general-only ones that are not in `also`."""
        if len(self.spaces) == 1:
            return next(iter(self.spaces.values()))
        domain = self.spaces["domain"]
        general_only = [word for word in self.spaces["general"].words if word not in domain]
        kept = general_only[:max_general_only]
        return self.build([*domain.words, *kept, *(word for word in general_only[len(kept) :] if word in also)])

    def known(self, words: list[str]) -> list[str]:
        spaces = [self.spaces["domain"]] if self.vocabulary == "domain" else self.spaces.values()
        return [word for word in words if any(word in space for space in spaces)]


def _trained(recipe: Recipe, words: list[str]) -> Space:
    space = recipe.spaces[recipe.cell.method]
    words = [word for word in words if word in space]
    return Space(words, space.rows(words))


def _concat(recipe: Recipe, words: list[str]) -> Space:
    """Equation 5."""
    domain, general = recipe.spaces["domain"], recipe.spaces["general"]
    words = [word for word in words if word in domain and word in general]
    return Space(words, np.hstack([domain.rows(words), general.rows(words)]))


def _interpol(recipe: Recipe, words: list[str]) -> Space:
    domain, general, weight = recipe.spaces["domain"], recipe.spaces["general"], recipe.cell.weight or 0
    return _interpolate(domain, general, recipe.fit["matrix"], weight, recipe.known(words))


def _reverse(recipe: Recipe, words: list[str]) -> Space:
    """Equation 4 in the general space. λ is still the weight of the general vectors."""
    domain, general, weight = recipe.spaces["domain"], recipe.spaces["general"], recipe.cell.weight or 0
    return _interpolate(general, domain, recipe.fit["matrix"], 1 - weight, recipe.known(words))


def _projected(recipe: Recipe, words: list[str]) -> Space:
    both = _concat(recipe, words)
    return Space(both.words, (both.matrix - recipe.fit["mean"]) @ recipe.fit["matrix"])


BUILDERS: dict[str, Callable[[Recipe, list[str]], Space]] = {
    "domain": _trained,
    "general": _trained,
    "fusion": _trained,
    "concat": _concat,
    "interpol": _interpol,
    "reverse": _reverse,
    "svd": _projected,
    "cca": _projected,
}
