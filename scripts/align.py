"""Fit a linear map between the general and domain spaces."""

import numpy as np

from domainvec.job import job
from domainvec.vectors.alignment import align
from domainvec.vectors.space import Space

with job(snakemake) as out:
    domain, general = Space.load(snakemake.input.domain), Space.load(snakemake.input.general)
    np.savez(out.fit, **align(domain, general, snakemake.wildcards.fit, **snakemake.params.settings))
