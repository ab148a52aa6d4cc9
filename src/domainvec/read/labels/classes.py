"""What labels mean: their spellings, several in one cell, and the class whose F1 counts."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache

from domainvec.core.label_marks import bare
from domainvec.core.tokeniser import fold
from domainvec.errors import InputError

YES, NO = ("1", "true", "yes"), ("0", "false", "no")
JOINERS = (r"\|", ";", ",", "#", r"[|;,]")  # doccano joins with #


@lru_cache(maxsize=10_000)
def spelling(label: str) -> str:
    """What `Yes.` and `yes ` share, and `1` and `1.00`."""
    folded = " ".join(bare(fold(label)).casefold().split())
    return re.sub(r"^(-?\d+)(\.0+|,00?|(\.0+)?e\+00)$", r"\1", folded)


def classes(labels: Sequence[str]) -> dict[str, str]:
    """The name of each class, by `spelling`: the form that the user wrote most often, and a bare one if any is."""
    names: dict[str, str] = {}
    counts = Counter(labels)
    for label in sorted(counts, key=lambda label: (bare(label) != label, -counts[label], label.swapcase())):
        key = spelling(label)
        names.setdefault(key, key if re.fullmatch(r"-?\d+", key) else " ".join(label.split()))
    return dict(sorted(names.items()))


def split_at(joiner: str | None, cell: str) -> list[str]:
    """A joiner stands between two names, so C# is one."""
    parts = re.split(rf"(?<=\S)\s*(?:{joiner})\s*(?=[^\s|;,])", cell) if joiner else [cell]
    return [part for part in parts if part]


def joiner(cells: Collection[str]) -> str | None:
    """What joins the labels of a multilabel task: the mark that leaves the fewest different ones."""

    def different(joiner: str | None) -> int:
        return len({spelling(part) for cell in cells for part in split_at(joiner, cell)})

    used = [mark for mark in JOINERS if any(len(split_at(mark, cell)) > 1 for cell in cells)]
    return min(used or (None, " "), key=different)


def first_joined(cells: Collection[str]) -> str | None:
    """A cell that evidently holds several labels: one of them also stands alone, or at another place in a cell."""
    for mark in JOINERS:
        parts = {cell: [spelling(part) for part in split_at(mark, cell)] for cell in cells}
        alone = {found[0] for found in parts.values() if len(found) == 1}
        first = {found[0] for found in parts.values() if found}
        for cell, found in parts.items():
            # A comma between digits is a decimal one, unless both numbers are labels too and the second is no half.
            is_number = re.fullmatch(r"-?\d+,\d+", cell) and (found[-1] in ("0", "5") or not alone >= set(found))
            if len(set(found)) > 1 and not is_number and (found[0] in alone or first.intersection(found[1:])):
                return cell
    return None


def positive_class(counts: Mapping[str, int], asked: bool | str | None) -> tuple[str | None, str]:
    """The class whose F1 is reported, and why. None stands for macro F1."""
    names = {spelling(label): label for label in sorted(counts)}
    if len(names) > 2:
        unused = "" if asked is None else ", so positive is not used"
        return None, f"Scores are macro F1 over {len(names)} classes{unused}."
    negated = [key for key in names if f"not {key}" in names or (key == "relevant" and "irrelevant" in names)]
    if asked is not None:
        # YAML reads an unquoted yes or no as a boolean.
        keys = (YES if asked else NO) if isinstance(asked, bool) else (spelling(asked),)
        label, reason = next((names[key] for key in keys if key in names), None), "as the study says"
        if label is None:
            raise InputError(f'The positive label "{asked}" is not in the task. Choose {" or ".join(sorted(counts))}.')
    elif evident := [names[key] for key in (*YES, *negated) if key in names]:
        label, reason = evident[0], "the evident positive label"
    else:
        label, reason = min(names.values(), key=counts.__getitem__), "the rarer label"
    return label, f'Scores are the F1 of "{label}", {reason}.'
