"""Labels that stand within a JSON object, such as a language model's {"label": "late", "confidence": 0.9}."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import Any

from domainvec.errors import InputError
from domainvec.read.files.columns import SAMPLE, Row, as_string, key
from domainvec.read.files.records import chosen
from domainvec.read.labels.annotations import NO_LABEL, Annotation
from domainvec.read.labels.cells import are_flags, parsed, share_values
from domainvec.settings import Source

ABOUT_THE_ANSWER = {"confidence", "score", "probability", "prob", "reason", "reasoning", "rationale", "explanation"}
SHOWN = 3  # a refusal names so many keys
DEEPEST = 12  # it looks for them in so many levels of an object


def is_answer(label: Any) -> bool:
    """Whether a string is an object that holds a label, rather than the name of a class."""
    found = parsed(label)
    return isinstance(found, dict) and not {"label", *ABOUT_THE_ANSWER}.isdisjoint(map(key, found))


def _within(value: Any) -> dict[str, Any]:
    """The items of a list go by their place, from 0. A string may hold JSON again."""
    value = parsed(value)
    if isinstance(value, list):
        return {str(at): item for at, item in enumerate(value)}
    return {key(name): item for name, item in value.items()} if isinstance(value, dict) else {}


def _at(value: Any, path: Sequence[str]) -> Any:
    for name in path:
        value = _within(value).get(key(name))
    return value


def _leaves(value: Any, path: tuple[str, ...] = ()) -> Iterator[tuple[str, str]]:
    if not (items := _within(value)) or len(path) >= DEEPEST:
        yield ".".join(path), as_string(value)
        return
    for name, item in items.items():
        yield from _leaves(item, (*path, name))


def _likely_keys(cells: Sequence[Any], above: Sequence[str]) -> str:
    """Name the keys whose values are most like labels: in most rows, not all alike, words before numbers, and few."""
    sample = cells[:SAMPLE]
    found = defaultdict(list)
    for cell in sample:
        for path, value in _leaves(cell, tuple(above)):
            if path and value:
                found[path].append(value)

    def unlikeness(path: str) -> tuple[bool, bool, bool, int]:
        values = found[path]
        is_rare = len(values) < len(sample) / 2
        is_aside = path.rpartition(".")[2] in ABOUT_THE_ANSWER
        return is_rare or len(set(values)) == 1, is_aside, not re.search(r"[^\W\d]", values[0]), len(set(values))

    shown = [f'{path} ("{found[path][0][:30]}")' for path in sorted(found, key=unlikeness)[:SHOWN]]
    return " or ".join(shown) or "none"


def _evident_key(objects: Sequence[dict[str, Any]], column: str) -> str | None:
    names = {name for found in objects for name in found}
    if len(names) == 1:
        return min(names)
    named = next((name for name in (key(column), "label", "labels") if name in names), None)
    # Among scores for each class, "label" is one of the classes.
    return None if are_flags(objects) and not names <= {named, *ABOUT_THE_ANSWER} else named


def _is_plain(objects: Collection[dict[str, Any]]) -> bool:
    """Whether the objects have a value for each label, or for each annotator."""
    if any(isinstance(value, list | dict) for found in objects for value in found.values()):
        return False
    names = {name for found in objects for name in found}
    return names.isdisjoint(ABOUT_THE_ANSWER) and (are_flags(objects) or share_values(objects))


def _pick(annotations: Sequence[Annotation], path: Sequence[str]) -> None:
    """A row whose object lacks the key, as that of a failed request does, has no label. A bare label stays."""
    for one in annotations:
        cell = parsed(one.cell)
        if not isinstance(cell, str):
            label = _at(cell, path)
            one.cell = label if isinstance(label, list | dict) else as_string(label)
            if label is None:
                one.unlabelled = one.unlabelled or NO_LABEL
        elif cell.startswith(("{", "```json")):
            raise InputError(
                f"{one.row.place} has an object that is not whole JSON as its label. Correct or delete it."
            )


def _is_object(cell: Any) -> bool:
    return isinstance(cell, dict) and bool(cell) and chosen(cell) is None


def annotations_of(rows: Sequence[Row], source: Source) -> list[Annotation]:
    """Make an annotation of each row. Where its cell is an object that holds more than a label, take the label."""
    annotations = []
    for row in rows:
        cell = row.values.get("label", "") if row.label is None else row.label
        annotations.append(Annotation(row, cell, unlabelled=row.unlabelled))
    column, *others = source.label_columns
    if others:  # then a row's object is made of its columns
        return annotations
    path = source.label_key.split(".") if source.label_key else []
    if path:
        cells = [cell for one in annotations if (cell := parsed(one.cell))]
        if cells and all(_at(cell, path) is None for cell in cells):
            raise InputError(
                f'No label of {source.labels or source.path} has the key "{source.label_key}". '
                f"Correct task.label_key. The likeliest keys are: {_likely_keys(cells, [])}."
            )
        _pick(annotations, path)
    while held := [one for one in annotations if _is_object(parsed(one.cell))]:
        objects = [_within(one.cell) for one in held]
        if name := _evident_key(objects, column):
            path.append(name)
            _pick(annotations, [name])
        elif _is_plain(objects):
            break
        else:
            raise InputError(
                f"{held[0].row.place} has an object as its label. Put the label alone in a column, or in a study set "
                f"task.label_key to the key that holds it, such as {_likely_keys(objects, path)}."
            )
    return annotations
