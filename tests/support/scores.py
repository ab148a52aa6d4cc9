"""Scores with known true means."""

import numpy as np

from domainvec.paper.cell import Cell
from domainvec.paper.scores import COLUMNS, Scores


def planted(means, seed=0, runs=10, noise=0.02):
    random = np.random.default_rng(seed)
    return Scores(
        {
            Cell.parse(name): {column: random.normal(mean, noise, runs) for column in COLUMNS}
            for name, mean in means.items()
        }
    )
