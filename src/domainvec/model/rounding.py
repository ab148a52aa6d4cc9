"""A table stored in one byte a number, with a scale for each row."""

import numpy as np

from domainvec.model.arrays import Arrays, Matrix

STEPS = 127


def packed(table: Matrix) -> Arrays:
    scales = (np.abs(table).max(axis=1, keepdims=True, initial=0) / STEPS).astype(np.float32)
    # With its last 12 bits cleared, a scale times a step is exact. So a table that was rounded is stored as it is.
    scales = (scales.view(np.uint32) >> 12 << 12).view(np.float32)
    return {"table": np.rint(table / np.where(scales > 0, scales, 1)).astype(np.int8), "scales": scales}


def unpacked(arrays: Arrays) -> Matrix:
    """A table without scales was stored as it is."""
    return arrays["table"] * arrays["scales"] if "scales" in arrays else arrays["table"]


def rounded(table: Matrix) -> Matrix:
    """As it will be once it is stored."""
    return unpacked(packed(table))
