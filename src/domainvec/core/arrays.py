"""Arrays: how they are stored without a pickle, and batches of rows of ids."""

import io
import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Sized
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.float32]
Arrays = Mapping[str, NDArray[Any]]

STEPS = 7  # half a byte has so many steps on each side of zero
_HALVES = np.column_stack(np.divmod(np.arange(256), 16)).astype(np.float32) - STEPS  # the two steps in each byte

Numbers = NDArray[Any]  # integers of 32 or 64 bits

NUMBERS_AT_ONCE = 200_000  # so many numbers of a table stay in the processor's cache

Value = TypeVar("Value", bound=Sized)  # bytes or a string

ENTRY_BYTES = 150  # what Python needs for an entry, beside its key and its value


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


def like_lengths(lengths: Numbers, size: int) -> Iterator[Numbers]:
    """Group positions in `lengths`, the longest first, so that a padded group holds about `size` tokens at most."""
    left = np.argsort(-lengths, kind="stable")
    while len(left):
        longest = max(lengths[left[0]], 1)
        group = left[: max(size // longest, 1)]
        group = group[lengths[group] > 0.6 * longest - 8]  # the others would be mostly padding
        yield group
        left = left[len(group) :]


class Batch(NamedTuple):
    """Sentences packed end to end, without padding."""

    ids: Numbers
    lengths: Numbers

    @classmethod
    def of(cls, rows: Sequence[Any]) -> "Batch":
        lengths = np.fromiter(map(len, rows), np.int64, len(rows))
        return cls(np.concatenate([lengths[:0], *filter(len, rows)], dtype=np.int64), lengths)

    @classmethod
    def of_bytes(cls, rows: Sequence[bytes]) -> "Batch":
        """Pack rows whose bytes are 32-bit ids."""
        return cls(np.frombuffer(b"".join(rows), np.int32), np.fromiter(map(len, rows), np.int64, len(rows)) // 4)

    @property
    def starts(self) -> Numbers:
        return self.lengths.cumsum() - self.lengths

    @property
    def owners(self) -> Numbers:
        """The sentence of each id."""
        return np.arange(len(self.lengths)).repeat(self.lengths)

    def rows(self) -> list[Numbers]:
        return [self.ids[start:stop] for start, stop in itertools.pairwise([0, *self.lengths.cumsum().tolist()])]

    def spelled(self, parts: "Batch") -> "Batch":
        """Replace each id by the row of `parts` that has this number."""
        sizes, ends = parts.lengths.take(self.ids), np.zeros(len(self.ids) + 1, np.int64)
        sizes.cumsum(out=ends[1:])
        places = (parts.starts.take(self.ids) - ends[:-1]).repeat(sizes)
        places += np.arange(len(places))
        stops = self.lengths.cumsum()
        return Batch(parts.ids.take(places), ends[stops] - ends[stops - self.lengths])

    def blocks(self, size: int) -> Iterator[tuple[Numbers | slice, Numbers]]:
        """Group the sentences of one length, about `size` ids at a time.

        Each block is the sentences' numbers, and their ids as a column each.
        """
        if len(self.lengths) == 1:
            yield slice(None), self.ids[:, None]
            return
        order, starts, done = self.lengths.argsort(), self.starts, 0
        for length, same in itertools.groupby(self.lengths[order].tolist()):
            which, step = order[done : done + len([*same])], max(size // max(length, 1), 1)
            ids, done = self.ids.take(np.arange(length)[:, None] + starts[which]), done + len(which)
            for first in range(0, len(which), step):
                yield which[first : first + step], ids[:, first : first + step]

    def sums(self, table: Matrix) -> Matrix:
        """For each sentence, the sum of its ids' rows."""
        sums, size = np.zeros((len(self.lengths), table.shape[1]), np.float32), NUMBERS_AT_ONCE // table.shape[1] + 1
        for which, ids in self.blocks(size):
            for start in range(0, len(ids), size):
                sums[which] += table.take(ids[start : start + size], axis=0).sum(axis=0)
        return sums


class Memo(Generic[Value]):
    """A memo holds about `limit` bytes at most, and pickles as an empty one. Threads may share it.

    Once it is full, it starts again from the words of the last batch, among which are the common ones.
    """

    def __init__(self, limit: int = 16_000_000) -> None:
        self.limit, self._size = limit, 0
        self._kept: dict[str, Value] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return Memo, (self.limit,)

    def __call__(self, words: Sequence[str], work: Callable[[list[str]], Iterable[Value]]) -> list[Value]:
        """The value of each word. `work` gives those of the new ones."""
        found: list[Any] = [*map(self._kept.get, words)]
        if missing := [at for at, value in enumerate(found) if value is None]:
            new = [words[at] for at in missing]
            values = [*work(new)]
            for at, value in zip(missing, values, strict=True):
                found[at] = value
            if not self._keep(new, values):
                self._kept, self._size = {}, 0
                self._keep(words, found)
        return found

    def _keep(self, words: Sequence[str], values: Sequence[Value]) -> bool:
        size = sum(map(len, words)) + sum(map(len, values)) + ENTRY_BYTES * len(words)
        if self._size + size > self.limit:
            return False
        self._size += size
        self._kept.update(zip(words, values, strict=True))
        return True
