"""Rows with named fields, in JSON, Parquet and Arrow. That includes the exports of annotation tools."""

import itertools
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any
from urllib.parse import unquote

from domainvec.errors import InputError
from domainvec.read.files.columns import SAMPLE, TITLES, Columns, RawRow, each, evident, key, positions
from domainvec.read.files.file import HEAD_BYTES, File

Fields = dict[str, Any]
Record = tuple[str, Fields]  # its place, and its fields
RESPONSES = ".responses"
HOLDS = "domainvec:holds"  # the field for the answer, where a record asks whether its label holds
# Hugging Face names its shards so. Their numbers are classes, unless the file says otherwise.
SHARD = re.compile(r"-\d{5}-of-\d{5}")
MAX_JSON_BYTES = 500_000_000  # of a file that is one JSON value, which is read whole


class Votes(list[Any]):
    """What each annotator said. It stands in the place of one label."""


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
    questions: dict[str, Votes] = {}
    for annotation in [one for one in done if one.get("ground_truth")] or done:
        for result in annotation.get("result") or []:
            if (labels := chosen(result.get("value"))) is not None:
                questions.setdefault(result.get("from_name", "label"), Votes()).append(labels)
    return _with_text(task, task["data"]) | questions


def _counted(responses: Iterable[tuple[Any, Any]]) -> Votes:
    return Votes(value for value, status in responses if value is not None and status not in ("discarded", "draft"))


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


def _prodigy(task: Fields) -> Fields:
    if isinstance(task.get("accept"), list):  # the options that were ticked
        return task | {"label": Votes([task["accept"]] if task["answer"] == "accept" else [])}
    return task | {HOLDS: task["answer"] == "accept"}


def _spacy(document: Fields) -> Fields:
    scores = list(document["cats"].values())
    if len(scores) == 1 and isinstance(scores[0], int | float):  # one question, answered yes or no
        return document | {"label": list(document["cats"]), HOLDS: scores[0] >= 0.5}
    return document | {"label": document["cats"]}


def _interpreted(fields: Fields) -> Fields:
    """Tell which annotation tool wrote a record. The fields of no known tool stay as they are."""
    try:
        if isinstance(fields.get("data"), dict) and "text" not in fields:
            is_task = {"annotations", "completions"} & set(fields)
            return _label_studio(fields) if is_task else fields["data"] | fields
        if {"fields", "responses"} <= set(fields) or any(name.endswith(RESPONSES) for name in fields):
            return _argilla(fields)
    except (AttributeError, KeyError, TypeError, ValueError):  # another program may use these names
        return fields
    if fields.get("answer") in ("accept", "reject", "ignore"):
        return _prodigy(fields)
    if isinstance(fields.get("cats"), dict) and "label" not in fields:
        return _spacy(fields)
    return fields


def _completed(found: Sequence[Record], columns: Columns) -> Iterator[Record]:
    """Give each record the columns that others have. A file's only question is its label, whatever its name."""
    label = key(columns["label"].name)
    questions = {key(name): name for _, fields in found for name, value in fields.items() if isinstance(value, Votes)}
    only = next(iter(questions.values())) if label == "label" and len(questions) == 1 else None
    question = only or questions.get(label.removesuffix(RESPONSES))
    known = {key(name) for name in {name for _, fields in found for name in fields}}
    wanted = [next((n for n in (key(c.name), *c.aliases) if n in known), None) for c in each(columns) if c.required]
    for place, fields in found:
        if question or fields.get("answer") == "ignore":
            said = None if fields.get("answer") == "ignore" else fields.get(question or "", fields.get(label))
            fields = {name: value for name, value in fields.items() if key(name) != label}
            fields[label] = Votes() if said is None else said
        lacking = set(filter(None, wanted)) - set(map(key, fields))
        yield place, fields | dict.fromkeys(lacking)


def _raw_rows(file: File, columns: Columns, found: Iterable[Record], classes: Sequence[str] | None) -> Iterator[RawRow]:
    """A folder named COLUMN=VALUE gives that column to all the records in it, except blank ones."""
    folders = re.findall(r"([^/=]+)=([^/]*)/", file.name)
    shared = {name: None if value == "__HIVE_DEFAULT_PARTITION__" else unquote(value) for name, value in folders}

    def with_shared(fields: Fields) -> Fields:
        return fields and fields | {name: value for name, value in shared.items() if name not in fields}

    found = ((place, _interpreted(with_shared(fields))) for place, fields in found)
    if "label" in columns:
        found = _completed(list(found), columns)
    has_own_label = "label" in columns and key(columns["label"].name) != "label"  # the answer is not about that one
    for place, fields in found:
        holds = fields.pop(HOLDS, None)
        yield RawRow(place, tuple(fields), list(fields.values()), None if has_own_label else holds, classes)


def _lines(file: File) -> Iterator[tuple[str, Any]]:
    for number, line in file.lines():
        try:
            record = json.loads(line) if line.strip() else {}
        except (ValueError, RecursionError):
            record = None
        if not isinstance(record, dict | list):
            raise InputError(
                f"{file.name}, line {number} is not a JSON object. JSON Lines has one whole object on each line."
            )
        yield f"{file.name}, line {number}", record


def _whole(file: File) -> Any:
    way_out = "save it as JSON Lines, with one whole object on each line."
    text = file.text.read(MAX_JSON_BYTES + 1)
    if len(text) > MAX_JSON_BYTES:
        raise InputError(f"{file.name} is JSON over the limit of {MAX_JSON_BYTES // 10**6} MB. Split it, or {way_out}")
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{file.name} is not whole JSON ({error}). Export it again, or {way_out}") from None


def _unwrapped(record: Fields, columns: Columns) -> dict[str, Iterable[Any]]:
    """One object may hold the whole table: column by column, as a list under some key, or as a list for each part."""
    wanted = columns.get("text") or columns["label"]
    fields = {key(name): value for name, value in record.items()}
    found = next((fields[name] for name in (key(wanted.name), *wanted.aliases[:1]) if name in fields), None)
    if isinstance(found, list | dict) and all(type(v) is type(found) and len(v) == len(found) for v in fields.values()):
        rows = zip(*(v.values() if isinstance(v, dict) else v for v in record.values()), strict=True)
        return {"": (dict(zip(record, row, strict=True)) for row in rows)}
    if found is None and not {"annotations", "completions"} & set(fields):
        lists = {name: value for name, value in fields.items() if value and isinstance(value, list)}
        parts = {name: value for name, value in sorted(lists.items()) if re.search("train|dev|val|test", name)}
        tables = [value for value in lists.values() if isinstance(value[0], dict)]
        if len(parts) > 1 or len(tables) == 1:
            return dict(parts) if len(parts) > 1 else {"": tables[0]}
    return {"": [record]}


def _named(items: Iterator[tuple[str, Any]], columns: Columns, part: str = "") -> Iterator[Record]:
    """Give names to the values of an item that is no object."""
    names: dict[int, str] | None = None
    while pair := next(items, None):
        place, item = pair
        if isinstance(item, list) and [type(value) for value in item] == [str, dict]:  # spaCy's training pairs
            item = {"text": item[0], **item[1]}
        elif isinstance(item, list):
            if names is None:
                ahead = list(itertools.islice(items, SAMPLE))
                items = itertools.chain(ahead, items)
                rows = [item, *(other for _, other in ahead if isinstance(other, list))]
                names = {at: field for field, at in evident(rows, columns).items()}
            item = {names.get(at, str(at + 1)): value for at, value in enumerate(item)}
        elif isinstance(item, str):
            item = {"text": item}
        elif not isinstance(item, dict):
            raise InputError(f"{place} is not a JSON object. Give objects with the key {next(iter(columns))}.")
        yield place, item | {"split": part} if part else item


def _objects(file: File, columns: Columns) -> Iterator[Record]:
    first, _, rest = file.opening(HEAD_BYTES).lstrip().partition("\n")
    first = first.strip()
    rest = rest.lstrip()
    parts = {}
    if first.startswith("[") and not (first.endswith("]") and rest.startswith("[")):
        parts = {"": _whole(file)}
    elif first.startswith("{") and file.suffix == ".json" and not (first.endswith("}") and rest):
        parts = _unwrapped(_whole(file), columns)
    else:
        yield from _named(_lines(file), columns)
    for part, items in parts.items():
        place = f"{file.name}, {part} record" if part else f"{file.name}, record"
        yield from _named(((f"{place} {number}", item) for number, item in enumerate(items, 1)), columns, part)


def json_records(file: File, columns: Columns) -> Iterator[RawRow]:
    return _raw_rows(file, columns, _objects(file, columns), [] if SHARD.search(file.name) else None)


def _classes(file: File, metadata: Any, label: str) -> list[str] | None:
    """Hugging Face notes which columns hold class numbers, and the names of those."""
    try:
        feature = json.loads(metadata[b"huggingface"])["info"]["features"][label]
        feature = feature[0] if isinstance(feature, list) else feature.get("feature", feature)
        return list(feature.get("names") or []) if feature["_type"] == "ClassLabel" else None
    except (KeyError, TypeError, ValueError):
        return [] if SHARD.search(file.name) else None


def arrow(file: File, columns: Columns) -> Iterator[RawRow]:
    """Read Arrow or Parquet. A column that is not wanted stays unread, since it may hold images."""
    import pyarrow.ipc
    import pyarrow.parquet

    with file.seekable() as stream:
        if file.format == "parquet":
            table = pyarrow.parquet.ParquetFile(stream)
            schema = table.schema_arrow
        elif file.head.startswith(b"ARROW1"):
            table = pyarrow.ipc.open_file(stream)
            schema = table.schema
            batches = map(table.get_batch, range(table.num_record_batches))
        else:
            batches = pyarrow.ipc.open_stream(stream)
            schema = batches.schema
        header = schema.names
        found = positions(file.name, header, {field: c._replace(required=False) for field, c in columns.items()})
        wanted = {at for held in found.values() for at in held}
        names = [name for at, name in enumerate(header) if at in wanted or RESPONSES in name or key(name) in TITLES]
        names = names or header[:1]  # so that there are rows, and the missing column is named
        if file.format == "parquet":
            batches = table.iter_batches(batch_size=256, columns=names)
        unread = dict.fromkeys(header)
        rows = (unread | row for batch in batches for row in batch.select(names).to_pylist())
        classes = _classes(file, schema.metadata, header[found["label"][0]]) if "label" in found else None
        yield from _raw_rows(file, columns, ((f"{file.name}, row {n}", row) for n, row in enumerate(rows, 1)), classes)
