"""Fit a method's linear map to its spaces."""

import numpy as np

from domainvec.read.space import Space
from domainvec.study.job import job
from domainvec.study.rivals import METHODS

with job(snakemake) as out:
    spaces = {name: Space.load(folder) for name, folder in snakemake.input.items() if name in METHODS}
    fit = METHODS[snakemake.params.method].map.fit(spaces, snakemake.params.settings)
    np.savez(out.fit, **{name: array.astype(np.float32) for name, array in fit.items()})
