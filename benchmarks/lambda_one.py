"""Why INTERPOL falls at λ = 1.

Least squares does two things to the general vectors: it shrinks them, and it squeezes them into few directions.
Each form below undoes or imitates one of those, and the usual CNN judges it on the study's folds.
"""

from pathlib import Path
from typing import Any

import numpy as np

from domainvec.paper.cell import Cell
from domainvec.paper.judging import score_cell
from domainvec.paper.method import Parts
from domainvec.paper.recipe import Recipe
from domainvec.paper.scores import Scores
from domainvec.read.labels.task import Task
from domainvec.read.space import Fit, Matrix, Space

SHARE = 0.9  # of the variance, for the count of directions
FILE = "lambda_one.json"


def _variances(rows: Matrix) -> tuple[Any, Any]:
    """Along the principal directions, smallest first, and those directions."""
    return np.linalg.eigh(np.cov(rows, rowvar=False))


def _whitening(rows: Matrix) -> Matrix:
    variances, directions = _variances(rows)
    return directions / np.sqrt(variances)


def forms(shared: Matrix, mapping: Matrix) -> dict[str, Fit]:
    """Each as a linear map of GENERAL. `shared` has its rows for the words that `mapping` was fitted on."""

    def levelled(matrix: Matrix) -> Fit:
        """Centred, and as widely spread as GENERAL."""
        matrix = matrix * np.sqrt(shared.var(axis=0).sum() / (shared @ matrix).var(axis=0).sum())
        return {"matrix": matrix, "shift": -shared.mean(axis=0) @ matrix}

    mapped = shared @ mapping
    anyhow = np.linalg.qr(np.random.default_rng(0).normal(size=mapping.shape)).Q
    return {
        "GENERAL": {"matrix": np.eye(len(mapping))},
        "mapped by W": {"matrix": mapping},
        "GENERAL, centred": levelled(np.eye(len(mapping))),
        "mapped, centred and scaled back up": levelled(mapping),
        "mapped and whitened": levelled(mapping @ _whitening(mapped)),
        "GENERAL, squeezed alike in random directions": levelled(
            _whitening(shared) @ anyhow * np.sqrt(_variances(mapped)[0])
        ),
    }


def _judged(general: Space, shared: Matrix, fit: Fit, task: Task, runs: int) -> dict[str, Any]:
    variances = _variances(shared @ fit["matrix"])[0][::-1]
    cell = Cell.parse(f"general-d{general.dim}")
    recipe = Recipe(cell, Parts(cell.point, {"general": general.mapped(fit)}))
    scored = score_cell([recipe], task, runs).card["runs"]
    return {
        "spread": round(float(np.sqrt(variances.sum())), 3),
        "directions": int(np.searchsorted(np.cumsum(variances), SHARE * variances.sum())) + 1,
        **{column: [round(run[column], 6) for run in scored] for column in ("test_f1", "test_tuned_f1")},
    }


def judge_forms(results: Path) -> dict[str, Any]:
    """At the smallest dim of a finished study."""
    scores = Scores.read(results / "scores.csv")
    dim = scores.dims[0]
    general, domain = (Space.load(results / f"work/spaces/{name}-d{dim}") for name in ("general", "domain"))
    shared = general.rows(word for word in domain.words if word in general).astype(np.float64)
    task = Task.load(results / "task.csv", results / "work/task.json")
    mapping = np.load(results / f"work/alignment/forward-d{dim}.npz")["matrix"]
    return {
        "singular_values": np.linalg.svd(mapping, compute_uv=False)[[0, -1]].round(6).tolist(),
        "forms": {
            name: _judged(general, shared, fit, task, scores.runs) for name, fit in forms(shared, mapping).items()
        },
    }
