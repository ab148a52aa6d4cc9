"""Lists of ids, packed end to end, so that NumPy handles a whole batch of texts at once."""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from domainvec.core.arrays import Matrix

Numbers = NDArray[Any]  # integers of 32 or 64 bits

NUMBERS_AT_ONCE = 200_000  # so many numbers of a table stay in the processor's cache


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
