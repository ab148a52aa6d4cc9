"""Words repeat, so what is worked out for one is kept for the next batch."""

from collections.abc import Callable, Iterable, Sequence, Sized
from typing import Any, Generic, TypeVar

Value = TypeVar("Value", bound=Sized)  # bytes or a string

ENTRY_BYTES = 150  # what Python needs for an entry, beside its key and its value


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
