"""Labels that stand within a JSON object, such as a language model's {"label": "late", "confidence": 0.9}."""

import json
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import Any

from domainvec.errors import InputError
from domainvec.read.files.columns import SAMPLE, Row, as_string, key
from domainvec.read.files.records import chosen
from domainvec.read.labels.cells import NO_LABEL, are_flags, parsed, share_values
from domainvec.settings import Source

ABOUT_THE_ANSWER = {"confidence", "score", "probability", "prob", "reason", "reasoning", "rationale", "explanation"}
SHOWN = 3  # keys in a refusal
DEEPEST = 12  # levels of an object that a refusal looks into


def is_answer(label: Any) -> bool:
    """Whether a string is an object that holds a label, rather than the name of a class."""
    found = parsed(label) if isinstance(label, str) else None
    return isinstance(found, dict) and not {"label", *ABOUT_THE_ANSWER}.isdisjoint(map(key, found))


def _within(value: Any) -> dict[str, Any]:
    """The items of a list go by their place, from 0. A string may hold JSON again."""
    value = parsed(value) if isinstance(value, str) else value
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
    """Those whose values are most like labels: in most rows, not all the same, words before numbers, and few."""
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
    """Whether they have a value for each label, or for each annotator."""
    if any(isinstance(value, list | dict) for found in objects for value in found.values()):
        return False
    names = {name for found in objects for name in found}
    return names.isdisjoint(ABOUT_THE_ANSWER) and (are_flags(objects) or share_values(objects))


def _with_label(row: Row, label: Any) -> Row:
    if label is None:
        return row._replace(unlabelled=row.unlabelled or NO_LABEL, label=None, values={**row.values, "label": ""})
    is_nested = isinstance(label, list | dict)
    text = json.dumps(label, default=str) if is_nested else as_string(label)
    return row._replace(values={**row.values, "label": text}, label=label if is_nested else None)


def _cell(row: Row) -> Any:
    return parsed(row.values.get("label", "")) if row.label is None else row.label


def _picked(rows: Sequence[Row], path: Sequence[str]) -> list[Row]:
    """A row whose object lacks the key, as that of a failed request does, has no label. A bare label stays."""
    found = []
    for row in rows:
        cell = _cell(row)
        if isinstance(cell, str) and cell.startswith(("{", "```json")):
            raise InputError(f"{row.place} has an object that is not whole JSON as its label. Correct or delete it.")
        found.append(row if isinstance(cell, str) else _with_label(row, _at(cell, path)))
    return found


def labels_of_objects(rows: list[Row], source: Source) -> list[Row]:
    """The rows, with its label in the place of each object that holds more than that."""
    column, *others = [source.label] if isinstance(source.label, str) else source.label
    if others:  # then a row's object is made of its columns
        return rows
    path = source.label_key.split(".") if source.label_key else []
    if path:
        cells = [cell for cell in map(_cell, rows) if cell]
        if cells and all(_at(cell, path) is None for cell in cells):
            raise InputError(
                f'No label of {source.labels or source.path} has the key "{source.label_key}". '
                f"Correct task.label_key. The likeliest keys are: {_likely_keys(cells, [])}."
            )
        rows = _picked(rows, path)
    while held := [row for row in rows if isinstance(cell := _cell(row), dict) and cell and chosen(cell) is None]:
        objects = [_within(_cell(row)) for row in held]
        if name := _evident_key(objects, column):
            path.append(name)
            rows = _picked(rows, [name])
        elif _is_plain(objects):
            break
        else:
            raise InputError(
                f"{held[0].place} has an object as its label. Put the label alone in a column, or in a study set "
                f"task.label_key to the key that holds it, such as {_likely_keys(objects, path)}."
            )
    return rows
