"""What the label of a row says, however a file writes it: none, one, several, or one for each annotator."""

import ast
import itertools
import json
import logging
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from domainvec.core.label_names import NO, YES, bare, spelling, unwrapped
from domainvec.errors import InputError
from domainvec.read.files.columns import as_string, key
from domainvec.read.files.records import Votes, chosen
from domainvec.read.labels.annotations import MINUS_ONE, NO_ANNOTATION, NO_LABEL, Annotation, SeveralLabels, usable

log = logging.getLogger(__name__)

# How R, databases, pandas and spreadsheets write a missing value. "None" and "N/A" are often classes.
GAPS = {"", "NA", "NULL", "Null", "null", r"\N", "<NA>", "NaN", "nan", "#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!"}
ANNOTATORS = ("annotator", "rater", "coder", "labeler", "labeller", "worker")
MOST_ANNOTATORS = 10  # a longer list that repeats its labels has one for each token
JOINERS = (r"\|", ";", ",", "#", r"[|;,]")  # doccano joins with #
_FLAGS = dict.fromkeys((*YES, "x", "y", "t", "checked"), True) | dict.fromkeys((*NO, "n", "f", "unchecked"), False)
_BRACKETED = re.compile(r"^[\[{]([^\[\]{}]*)[\]}]$")
_ITEM = re.compile(r"""(?<![^\s,])('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|-?\d+\.?\d*|True|False)(?![^\s,])""")


def is_gap(value: Any) -> bool:
    return as_string(value) in GAPS


def are_indicators(lists: Collection[Collection[Any]]) -> bool:
    """Whether each list has a 0 or 1 for each label."""
    sizes = {len(values) for values in lists}
    marks = {as_string(value) for values in lists for value in values}
    return len(sizes) == 1 and min(sizes) > 1 and set(map(spelling, marks)) <= {"0", "1", "true", "false"}


def parsed(cell: Any) -> Any:
    """Read the list or object in a string, as Python, NumPy and JSON write one, also within Markdown's fence."""
    written = cell.strip().strip("`").removeprefix("json").strip() if isinstance(cell, str) else ""
    if not re.fullmatch(r"\[.*\]|\{.*\}", written, re.DOTALL):
        return cell
    with suppress(ValueError, RecursionError):
        return json.loads(written)
    written = re.sub(r"np\.\w+\((.*?)\)(?=[,\]])", r"\1", written)
    written = re.sub(r"(?<=[\[\s,:])(true|false)(?=[,\]}])", lambda word: word[0].title(), written)
    if not _ITEM.sub("", written[1:-1]).replace(",", "").strip():  # NumPy writes no commas
        written = f"[{','.join(_ITEM.findall(written[1:-1]))}]"
    try:
        value = ast.literal_eval(written)
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return cell
    return value if isinstance(value, list | dict) else cell


def _string(place: str, value: Any) -> str:
    if isinstance(value, list | tuple | dict | bytes):
        raise InputError(f"{place} has a {type(value).__name__} as its label. Give one string or number.")
    return as_string(value).encode(errors="replace").decode()  # JSON can spell half of an emoji


def _plain(place: str, cell: Any) -> Any:
    """Turn the values of a cell into strings."""
    if isinstance(cell, dict) and len(cell) == 1:
        cell = chosen(cell) or cell
    if isinstance(cell, dict):
        return {_string(place, name): _string(place, value) for name, value in cell.items()}
    if isinstance(cell, list):
        return [_string(place, name) for item in cell for name in chosen(item) or [item]]
    return _string(place, cell)


def _named(cell: Any, names: Sequence[str]) -> Any:
    if isinstance(cell, list):
        return [_named(number, names) for number in cell]
    return names[int(cell)] if cell.isdecimal() and int(cell) < len(names) else cell


def _by_annotator(shared: Annotation, cells: Collection[Any]) -> list[Annotation]:
    place = shared.row.place
    votes = [replace(shared, cell=_plain(place, cell), annotator=f"{place} {at}") for at, cell in enumerate(cells)]
    return [vote for vote in votes if not is_gap(vote.cell)] or [replace(shared, unlabelled=NO_ANNOTATION)]


def _opened(one: Annotation, multilabel: bool | None) -> list[Annotation]:
    """An annotation tool may keep the answers of several annotators in one cell."""
    row = one.row
    one.annotator = row.values.get("annotator", "")
    if one.annotator and key(row.values.get("status")) == "discarded":
        one.unlabelled = NO_ANNOTATION
    if one.unlabelled:
        return [one]
    if isinstance(one.cell, Votes):
        return _by_annotator(one, one.cell)
    one.cell = _plain(row.place, one.cell if multilabel is False else parsed(one.cell))
    if row.classes and not isinstance(one.cell, dict):
        one.cell = _named(one.cell, row.classes)
    return [one]


def _flag(value: str) -> bool | None:
    """Read a yes, a no or a score. Anything else gives None."""
    return float(value) >= 0.5 if re.fullmatch(r"0?\.\d+|\d(\.\d+)?e-\d+", value) else _FLAGS.get(spelling(value))


def _filled(cell: list[str] | dict[str, str]) -> list[str]:
    return [value for value in (cell.values() if isinstance(cell, dict) else cell) if value not in GAPS]


def are_flags(cells: Collection[dict[str, Any]]) -> bool:
    """Whether the values say yes and no, but for a few slips."""
    marks = [_flag(as_string(value)) for cell in cells for value in cell.values() if not is_gap(value)]
    return marks.count(None) < len(marks) / 10


def share_values(cells: Collection[dict[str, Any]]) -> bool:
    """Whether most values stand under several names, as those of annotators do."""
    filled = [(name, spelling(as_string(value))) for cell in cells for name, value in cell.items() if not is_gap(value)]
    names = Counter(value for _, value in set(filled))
    return sum(names[value] > 1 for _, value in filled) >= len(filled) / 2


def _are_annotators(names: Collection[str]) -> bool:
    return all(re.search(rf"({'|'.join(ANNOTATORS)})(?![a-z])", key(name)) for name in names)


def _are_nested(cells: Sequence[dict[str, str]]) -> bool:
    """Whether the values of each column divide those of a coarser one. A few, such as "other", may stand under many."""
    columns = {name: [spelling(cell.get(name, "")) for cell in cells] for name in cells[0]}
    for coarse, fine in itertools.pairwise(sorted(columns.values(), key=lambda values: len(set(values)))):
        parents = defaultdict(set)
        for parent, child in zip(coarse, fine, strict=True):
            if parent and child:
                parents[child].add(parent)
        sole = [min(found) for found in parents.values() if len(found) == 1]
        if len(sole) <= len(parents) / 2 or len(set(sole)) < 2:
            return False
    return True


def _join_levels(annotations: Sequence[Annotation], multilabel: bool | None) -> None:
    """Columns with values of their own, such as a category and its subcategory, name one class together."""
    cells = [one.cell for one in annotations]
    if multilabel or not all(isinstance(cell, dict) for cell in cells):
        return
    if share_values(cells) or are_flags(cells) or _are_annotators(cells[0]):
        return
    if multilabel is False or _are_nested(cells):
        log.warning(
            f"The columns {' and '.join(cells[0])} have different values, so together they name one class. "
            "If each holds a label of its own, set task.multilabel: true."
        )
        for one in annotations:
            levels = list(map(bare, _filled(one.cell)))
            one.cell = ["/".join(levels)] if levels else []


def _are_votes(annotations: Sequence[Annotation], flags: bool, multilabel: bool | None) -> bool:
    """Whether the values of a row are those of several annotators."""
    cells = [one.cell for one in annotations]
    by_column = all(isinstance(cell, dict) for cell in cells)
    if by_column and _are_annotators(cells[0]):
        return True
    if flags:
        return multilabel is False and any(sum(bool(_flag(value)) for value in _filled(cell)) > 1 for cell in cells)
    several = [values for values in map(_filled, cells) if len(values) > 1]
    repeats = sum(len(set(map(spelling, values))) < len(values) for values in several) > len(several) / 2
    is_usual = repeats and len(several) > len(cells) / 2
    if is_usual and not by_column and (multilabel or max(map(len, several)) > MOST_ANNOTATORS):
        raise InputError(
            f"The rows from {annotations[0].row.place} on have lists that repeat a label, as tags of tokens do. "
            "Give each text's labels once, or lists of one length that hold only 0 and 1."
        )
    return (repeats and not multilabel) or (by_column and multilabel is False)


def _unpack(one: Annotation, flags: bool, says_none: bool) -> None:
    """With `says_none`, the task has its own way to say that no label holds, so an empty cell is unlabelled."""
    cell = one.cell
    if isinstance(cell, str):
        if cell in GAPS:
            one.cell = []
            one.unlabelled = NO_LABEL if cell or says_none else None
    elif isinstance(cell, list) or not flags:
        one.cell = _filled(cell)
    elif odd := next((value for value in _filled(cell) if _flag(value) is None), None):
        raise InputError(f'{one.row.place} has "{odd}" in a column of 0 and 1. Correct it.')
    else:
        one.cell = [name for name, value in cell.items() if _flag(value)]
        one.says_none = bool(_filled(cell)) and not one.cell
        one.unlabelled = NO_LABEL if says_none and not _filled(cell) else None


def _unpacked(annotations: list[Annotation], multilabel: bool | None) -> list[Annotation]:
    """Turn a value for each label into a list, and a value for each annotator into as many annotations."""
    lists = [one for one in usable(annotations) if isinstance(one.cell, list) and _filled(one.cell)]
    if are_indicators([one.cell for one in lists]):
        for one in lists:
            one.cell = {str(at): value for at, value in enumerate(one.cell)}
    several = [one for one in usable(annotations) if not isinstance(one.cell, str)]
    _join_levels(several, multilabel)
    by_name = [one.cell for one in several if isinstance(one.cell, dict)]
    marks = {_flag(value) for cell in by_name for value in _filled(cell)}
    flags = are_flags(by_name)
    if several and _are_votes(several, flags, multilabel):
        voted = []
        for one in annotations:
            is_single = one.unlabelled or isinstance(one.cell, str)
            voted += [one] if is_single else _by_annotator(one, _filled(one.cell))
        annotations = voted
        flags = False
    says_none = False in marks if flags else any(one.cell == [] for one in several)
    for one in usable(annotations):
        _unpack(one, flags, says_none)
    return annotations


def _split_at(joiner: str | None, cell: str) -> list[str]:
    """A joiner stands between two names, so C# is one."""
    parts = re.split(rf"(?<=\S)\s*(?:{joiner})\s*(?=[^\s|;,])", cell) if joiner else [cell]
    return [part for part in parts if part]


def _joiner(cells: Collection[str]) -> str | None:
    """The labels of a multilabel task are joined by the mark that leaves the fewest different ones."""

    def different(joiner: str | None) -> int:
        return len({spelling(part) for cell in cells for part in _split_at(joiner, cell)})

    used = [mark for mark in JOINERS if any(len(_split_at(mark, cell)) > 1 for cell in cells)]
    return min(used or (None, " "), key=different)


def _first_joined(cells: Collection[str]) -> str | None:
    """Find a cell that evidently holds several labels: one of them also stands alone, or at another place in a cell."""
    for mark in JOINERS:
        parts = {cell: [spelling(part) for part in _split_at(mark, cell)] for cell in cells}
        alone = {found[0] for found in parts.values() if len(found) == 1}
        first = {found[0] for found in parts.values() if found}
        for cell, found in parts.items():
            # A comma between digits is a decimal one, unless both numbers are labels too and the second is no half.
            is_number = re.fullmatch(r"-?\d+,\d+", cell) and (found[-1] in ("0", "5") or not alone >= set(found))
            if len(set(found)) > 1 and not is_number and (found[0] in alone or first.intersection(found[1:])):
                return cell
    return None


def _split(annotations: Sequence[Annotation], multilabel: bool | None) -> None:
    """Make a list of each cell that is still a string."""
    plain = [one for one in annotations if isinstance(one.cell, str)]
    places: dict[str, str] = {}  # where each cell first stands
    for one in plain:
        places.setdefault(unwrapped(one.cell), one.row.place)
    if multilabel is None and (cell := _first_joined(places)):
        raise SeveralLabels.at(places[cell], cell, "false if that is the name of one class")
    inner = {one.cell: _BRACKETED.sub(r"\1", unwrapped(one.cell)) if multilabel else one.cell for one in plain}
    mark = _joiner(inner.values()) if multilabel else None
    for one in plain:
        one.cell = _split_at(mark, inner[one.cell])


def read_cells(annotations: Sequence[Annotation], multilabel: bool | None) -> list[Annotation]:
    """Give each annotation its labels, or a reason why it has none. `multilabel` is None if the study does not say."""
    annotations = _unpacked([vote for one in annotations for vote in _opened(one, multilabel)], multilabel)
    _split(usable(annotations), multilabel)
    for one in usable(annotations):
        if one.row.classes is not None and [*map(spelling, one.cell)] == ["-1"]:
            one.unlabelled = MINUS_ONE
        one.labels = tuple({spelling(label): label for label in one.cell}.values())
    return annotations
