"""Text and groups of arrays in one .npz file, without a pickle."""

import io
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.float32]
Arrays = Mapping[str, NDArray[Any]]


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
    """At length 1. A row of zeros stays one."""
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
