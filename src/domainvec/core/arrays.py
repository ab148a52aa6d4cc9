"""How text, groups of arrays and tables are stored in one .npz file, without a pickle."""

import io
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.float32]
Arrays = Mapping[str, NDArray[Any]]

STEPS = 7  # half a byte has so many steps on each side of zero
_HALVES = np.column_stack(np.divmod(np.arange(256), 16)).astype(np.float32) - STEPS  # the two steps in each byte


def to_bytes(text: str) -> NDArray[np.uint8]:
    return np.frombuffer(text.encode(), np.uint8)


def from_bytes(array: NDArray[np.uint8]) -> str:
    return array.tobytes().decode()


def to_lines(lines: Iterable[str]) -> NDArray[np.uint8]:
    return to_bytes("\n".join(lines))


def from_lines(array: NDArray[np.uint8]) -> list[str]:
    return from_bytes(array).split("\n") if len(array) else []


def parse_arrays(content: bytes) -> dict[str, NDArray[Any]]:
    return dict(np.load(io.BytesIO(content)))


def unit(rows: NDArray[Any]) -> Matrix:
    """Scale each row to length 1. A row of zeros stays as it is."""
    lengths = np.sqrt(np.einsum("...i,...i", rows, rows))[..., None]
    return (rows / np.maximum(lengths, 1e-12)).astype(np.float32, copy=False)


def grouped(groups: Mapping[str, Arrays]) -> dict[str, NDArray[Any]]:
    return {f"{group}/{name}": array for group, arrays in groups.items() for name, array in arrays.items()}


def ungrouped(arrays: Arrays) -> dict[str, dict[str, NDArray[Any]]]:
    """Undo `grouped`."""
    groups: dict[str, dict[str, NDArray[Any]]] = {}
    for key, array in arrays.items():
        group, _, name = key.partition("/")
        groups.setdefault(group, {})[name] = array
    return groups


def packed(table: Matrix) -> Arrays:
    """Store a table in half a byte a number, with a scale for each row."""
    scales = (np.abs(table).max(axis=1, keepdims=True, initial=0) / STEPS).astype(np.float32)
    # With its last 12 bits cleared, a scale times a step is exact. So a table that was rounded is stored as it is.
    scales = (scales.view(np.uint32) >> 12 << 12).view(np.float32)
    steps, width = (np.rint(table / np.where(scales > 0, scales, 1)) + STEPS).astype(np.uint8), table.shape[1]
    steps = np.pad(steps, ((0, 0), (0, width % 2)))
    return {"table": steps[:, ::2] * 16 + steps[:, 1::2], "scales": scales, "width": np.array(width)}


def unpacked(arrays: Arrays) -> Matrix:
    """Undo `packed`. A table without scales was stored as it is."""
    stored = arrays["table"]
    if "scales" not in arrays:
        return stored
    steps = _HALVES.take(stored, axis=0).reshape(len(stored), -1)[:, : int(arrays["width"])]
    return np.ascontiguousarray(np.multiply(steps, arrays["scales"], out=steps))


def rounded(table: Matrix) -> Matrix:
    """The table as it will be once it is stored."""
    return unpacked(packed(table))
