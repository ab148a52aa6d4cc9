"""Tell train, dev and test from the names of files and folders."""

import re
from collections.abc import Sequence
from functools import lru_cache

# A given split is stored as the folds of run 0.
TEST, DEV, TRAIN = 0, 1, 2
PARTS = {
    **dict.fromkeys(("test", "testing", "testb"), TEST),
    **dict.fromkeys(("dev", "devel", "development", "val", "valid", "validation", "testa"), DEV),
    **dict.fromkeys(("train", "training"), TRAIN),
}
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")


def _part_named(name: str) -> int | None:
    """`Test_1` is a part's name, and nothing else."""
    return PARTS.get(re.sub(r"[\W_]*\d*$", "", name.casefold()))


def part_within(name: str) -> int | None:
    """`notes.train.conll`, `test-00000-of-00001` and `smsTrainSet` name a part. `latest` and `train_test` do not."""
    words = (re.sub("(set|data)$", "", word.lower()) for word in _WORD.findall(name))
    found = {PARTS[word] for word in words if word in PARTS}
    return found.pop() if len(found) == 1 else None


@lru_cache
def part_in_cell(cell: str) -> int | None:
    return part_within(cell) if (part := _part_named(cell)) is None else part


def part_of(path: Sequence[str]) -> int | None:
    """The nearest folder with a part's name decides, then the file's name, then a word in a folder's name."""
    *folders, file = path
    found = [*map(_part_named, [*reversed(folders), file.partition(".")[0]]), *map(part_within, reversed(path))]
    return next((part for part in found if part is not None), None)
