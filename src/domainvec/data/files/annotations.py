"""What the exports of Label Studio, Argilla, Prodigy and spaCy mean, as fields with `text` and `label`."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from domainvec.data.files.columns import Columns, each, key

Fields = dict[str, Any]
RESPONSES = ".responses"


class Answers(list[Any]):
    """In place of one label: what each annotator said."""


class Annotated(NamedTuple):
    place: str
    fields: Fields
    holds: bool | None = None


def chosen(value: Any) -> list[Any] | None:
    """The labels in a value of Label Studio's, unless they are those of a span."""
    if not isinstance(value, dict) or "start" in value:
        return None
    if isinstance(value.get("taxonomy"), list):
        return ["/".join(map(str, path)) if isinstance(path, list) else path for path in value["taxonomy"]]
    found = value.get("choices", value.get("rating"))
    return found if found is None or isinstance(found, list) else [found]


def _with_text(task: Fields, data: Fields) -> Fields:
    texts = [value for value in data.values() if isinstance(value, str)]
    return ({"text": texts[0]} if len(texts) == 1 else {}) | task | data


def _label_studio(task: Fields) -> Fields:
    """Each control is a column. An annotation that is marked as true overrules the others."""
    done = [one for one in task.get("annotations") or task.get("completions") or [] if not one.get("was_cancelled")]
    questions: dict[str, Answers] = {}
    for annotation in [one for one in done if one.get("ground_truth")] or done:
        for result in annotation.get("result") or []:
            if (labels := chosen(result.get("value"))) is not None:
                questions.setdefault(result.get("from_name", "label"), Answers()).append(labels)
    return _with_text(task, task["data"]) | questions


def _counted(responses: Iterable[tuple[Any, Any]]) -> Answers:
    return Answers(value for value, status in responses if value is not None and status not in ("discarded", "draft"))


def _argilla(record: Fields) -> Fields:
    """Each question is a column, whether the record is nested or flat."""
    if isinstance(record.get("fields"), dict):
        asked = (record["responses"] or {}).items()
        questions = {name: _counted((one["value"], one.get("status")) for one in given) for name, given in asked}
        return _with_text(record, record["fields"]) | questions
    for name in [name for name in record if name.endswith(RESPONSES)]:
        values = record[name] or []
        states = record.get(f"{name}.status") or [None] * len(values)
        record[name.removesuffix(RESPONSES)] = _counted(zip(values, states, strict=True))
    return record


def _prodigy(task: Fields) -> tuple[Fields, bool | None]:
    if isinstance(task.get("accept"), list):  # the options that were ticked
        return {**task, "label": Answers([task["accept"]] if task["answer"] == "accept" else [])}, None
    return task, task["answer"] == "accept"


def _spacy(document: Fields) -> tuple[Fields, bool | None]:
    scores = list(document["cats"].values())
    if len(scores) == 1 and isinstance(scores[0], int | float):  # one question, answered yes or no
        return {**document, "label": list(document["cats"])}, scores[0] >= 0.5
    return {**document, "label": document["cats"]}, None


def interpreted(place: str, fields: Fields) -> Annotated:
    """The fields of no known tool stay as they are."""
    try:
        if isinstance(fields.get("data"), dict) and "text" not in fields:
            is_task = {"annotations", "completions"} & set(fields)
            return Annotated(place, _label_studio(fields) if is_task else fields["data"] | fields)
        if {"fields", "responses"} <= set(fields) or any(name.endswith(RESPONSES) for name in fields):
            return Annotated(place, _argilla(fields))
    except (AttributeError, KeyError, TypeError, ValueError):  # another program's use of these names
        return Annotated(place, fields)
    if fields.get("answer") in ("accept", "reject", "ignore"):
        return Annotated(place, *_prodigy(fields))
    if isinstance(fields.get("cats"), dict) and "label" not in fields:
        return Annotated(place, *_spacy(fields))
    return Annotated(place, fields)


def completed(found: Sequence[Annotated], columns: Columns) -> Iterable[Annotated]:
    """Give each record the columns that others have. A file's only question is its label, whatever its name."""
    label = key(columns["label"].name)
    questions = {key(name): name for one in found for name, value in one.fields.items() if isinstance(value, Answers)}
    only = next(iter(questions.values())) if label == "label" and len(questions) == 1 else None
    question = only or questions.get(label.removesuffix(RESPONSES))
    known = {key(name) for name in {name for one in found for name in one.fields}}
    wanted = [next((n for n in (key(c.name), *c.aliases) if n in known), None) for c in each(columns) if c.required]
    for place, fields, holds in found:
        if question or fields.get("answer") == "ignore":
            said = None if fields.get("answer") == "ignore" else fields.get(question or "", fields.get(label))
            fields = {name: value for name, value in fields.items() if key(name) != label}
            fields[label] = Answers() if said is None else said
        lacking = set(filter(None, wanted)) - set(map(key, fields))
        yield Annotated(place, fields | dict.fromkeys(lacking), holds if label == "label" else None)
