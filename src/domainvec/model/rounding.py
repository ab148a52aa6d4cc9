"""A table stored in half a byte a number, with a scale for each row."""

import numpy as np

from domainvec.model.arrays import Arrays, Matrix

STEPS = 7  # on each side of zero
_HALVES = np.column_stack(np.divmod(np.arange(256), 16)).astype(np.float32) - STEPS  # the two steps in each byte


def packed(table: Matrix) -> Arrays:
    scales = (np.abs(table).max(axis=1, keepdims=True, initial=0) / STEPS).astype(np.float32)
    # With its last 12 bits cleared, a scale times a step is exact. So a table that was rounded is stored as it is.
    scales = (scales.view(np.uint32) >> 12 << 12).view(np.float32)
    steps, width = (np.rint(table / np.where(scales > 0, scales, 1)) + STEPS).astype(np.uint8), table.shape[1]
    steps = np.pad(steps, ((0, 0), (0, width % 2)))
    return {"table": steps[:, ::2] * 16 + steps[:, 1::2], "scales": scales, "width": np.array(width)}


def unpacked(arrays: Arrays) -> Matrix:
    """A table without scales was stored as it is."""
    stored = arrays["table"]
    if "scales" not in arrays:
        return stored
    steps = _HALVES.take(stored, axis=0).reshape(len(stored), -1)[:, : int(arrays["width"])]
    return np.ascontiguousarray(np.multiply(steps, arrays["scales"], out=steps))


def rounded(table: Matrix) -> Matrix:
    """As it will be once it is stored."""
    return unpacked(packed(table))
