"""Build any cell's vectors from the stored spaces, for given words or for all."""

import itertools
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from domainvec.paper.cell import METHODS, Cell
from domainvec.paper.method import TRAINING, Parts, Settings
from domainvec.read.space import Space
from domainvec.settings import FOLDS


def files_of(cell: Cell | str, inputs: Mapping[str, Any]) -> dict[str, str]:
    """Pick a cell's part of a job's inputs, which `Paths.recipes` names CELL:NAME."""
    return {key.partition(":")[2]: path for key, path in inputs.items() if key.startswith(f"{cell}:")}


@dataclass(frozen=True)
class Recipe:
    """A cell that is no alias, with all that it is built from."""

    cell: Cell
    parts: Parts

    @classmethod
    def load(cls, cell: Cell, files: Mapping[str, Any], settings: Settings) -> "Recipe":
        """`files` has the folder of each space, by its method, and any `fit` or base `model`."""
        spaces = {name: Space.load(path) for name, path in files.items() if name not in ("fit", "model")}
        fit, model = dict(np.load(files["fit"])) if "fit" in files else {}, files.get("model")
        return cls(cell, Parts(cell.point, spaces, fit, settings, model and Path(model)))

    @classmethod
    def each_training(cls, cell: Cell, inputs: Mapping[str, Any], settings: Settings) -> list["Recipe"]:
        """Load the cell from each training of word2vec that a job's inputs hold."""
        cells = (Cell.of(cell.method, cell.point | {TRAINING: number}) for number in range(FOLDS))
        found = [(other, files_of(other, inputs)) for other in cells]
        return [cls.load(other, files, settings) for other, files in found if files or other == cell]

    def build(self, words: Iterable[str]) -> Space:
        """Build the vectors of those of `words` that this cell knows."""
        if build := self.cell.spec.build:
            return build(self.parts, list(words))
        return self.parts.spaces[self.cell.method].subset(words)

    def build_all(self, domain: Collection[str], cap: int | None = None, also: Collection[str] = ()) -> Space:
        """Build the cell's words. Of those outside `domain`, keep the `cap` most frequent and those in `also`."""
        words = dict.fromkeys(word for space in self.parts.spaces.values() for word in space.words)
        general_only = [word for word in words if word not in domain]
        dropped = set(general_only[cap:]).difference(also) if cap is not None else set()
        return self.build(word for word in words if word not in dropped)

    def build_to_save(self, counts: Mapping[str, float], cap: int | None = None, also: Collection[str] = ()) -> Space:
        """Build all words, as if the domain text lacked those that have 0 in its `shared_counts`."""
        spaces = dict(self.parts.spaces)
        for name, space in spaces.items():
            if "domain" in METHODS[name].texts:
                spaces[name] = space.subset(word for word in space.words if counts.get(word) != 0)
        shared = {word for word, count in counts.items() if count}
        saved = replace(self, parts=replace(self.parts, spaces=spaces)).build_all(shared, cap, also)
        # A general word past the cap is saved only because the domain text has it, and so is not public.
        general = spaces["general"].words if "general" in spaces else []
        return replace(saved, public=frozenset(itertools.takewhile(saved.__contains__, general)))
