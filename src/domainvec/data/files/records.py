"""Read columns from records: JSON Lines, JSON arrays and Parquet."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from domainvec.data.files.annotations import Annotation, interpreted
from domainvec.data.files.columns import Columns, Row, as_string, key, positions
from domainvec.data.files.file import HEAD_BYTES, File
from domainvec.errors import InputError

# What Hugging Face's data sets and doccano's versions call the two columns.
ALIASES = {"text": ("sentence", "data"), "label": ("labels",)}
SHARD = re.compile(r"-\d{5}-of-\d{5}")
MINUS_ONE = "have the label -1, which stands for none"
MAX_JSON_BYTES = 500_000_000  # of a file that is one JSON value, which is read whole


def _with_aliases(columns: Columns) -> Columns:
    return {
        field: column._replace(aliases=ALIASES[field]) if column.name == field and field in ALIASES else column
        for field, column in columns.items()
    }


def _scalar(place: str, field: str, value: Any) -> str:
    if field.startswith("keep"):  # a column of `predict --keep`, which may hold anything
        value = json.dumps(value, ensure_ascii=False, default=str) if isinstance(value, list | dict) else value
    elif isinstance(value, list | dict | bytes):
        raise InputError(f"{place} has a {type(value).__name__} as its {field}. Give one string or number.")
    return re.sub("[\ud800-\udfff]", "\ufffd", as_string(value))  # JSON can spell half of an emoji


def _row(place: str, values: dict[str, Any], record: Annotation) -> Row:
    label, listed = values.get("label"), None
    if isinstance(label, dict) and "choices" in label:  # Label Studio's short export
        label = label["choices"]
    if isinstance(label, list):
        listed = [name for each in label if (name := _scalar(place, "label", each))]
        values["label"] = ", ".join(listed)
    cells = {field: _scalar(place, field, value) for field, value in values.items()}
    return Row(place, cells, listed, record.rejected, record.unlabelled)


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


def _unwrapped(record: dict[str, Any], columns: Columns) -> Iterable[Any]:
    """One object may hold the whole table: as a list under some key, or column by column, as pandas saves it."""
    wanted = columns.get("text") or columns["label"]
    fields = {key(name): value for name, value in record.items()}
    found = next((fields[name] for name in (key(wanted.name), *wanted.aliases[:1]) if name in fields), None)
    lists = [value for value in fields.values() if value and isinstance(value, list) and isinstance(value[0], dict)]
    if isinstance(found, list | dict) and all(type(v) is type(found) and len(v) == len(found) for v in fields.values()):
        rows = zip(*(v.values() if isinstance(v, dict) else v for v in record.values()), strict=True)
        return (dict(zip(record, row, strict=True)) for row in rows)
    if found is None and len(lists) == 1 and not {"annotations", "completions"} & set(fields):
        return lists[0]
    return [record]


def _objects(file: File, columns: Columns) -> Iterator[tuple[str, Any]]:
    first, _, rest = file.opening(HEAD_BYTES).lstrip().partition("\n")
    first, rest = first.strip(), rest.lstrip()
    if first.startswith("[") and not (first.endswith("]") and rest.startswith("[")):
        items = _whole(file)
    elif first.startswith("{") and file.suffix == ".json" and not (first.endswith("}") and rest):
        items = _unwrapped(_whole(file), columns)
    else:
        return _lines(file)
    return ((f"{file.name}, record {number}", item) for number, item in enumerate(items, 1))


def json_records(file: File, columns: Columns) -> Iterator[Row]:
    columns = _with_aliases(columns)
    label = columns["label"].name if "label" in columns else "label"
    for place, fields in _objects(file, columns):
        if fields == {}:
            yield Row(place, dict.fromkeys(columns, ""))
            continue
        if isinstance(fields, list) and [type(item) for item in fields] == [str, dict]:  # spaCy's training pairs
            fields = {"text": fields[0], **fields[1]}
        elif isinstance(fields, list):
            fields = {str(number): value for number, value in enumerate(fields, 1)}
        elif isinstance(fields, str):
            fields = {"text": fields}
        elif not isinstance(fields, dict):
            raise InputError(f"{place} is not a JSON object. Give objects with the key {next(iter(columns))}.")
        record = interpreted(fields, label)
        values = list(record.fields.values())
        found = positions(place, list(record.fields), columns)
        row = _row(place, {field: values[at] for field, at in found.items()}, record)
        yield row._replace(unlabelled=MINUS_ONE) if row.values.get("label") == "-1" and SHARD.search(file.name) else row


def _minus_one_is_no_label(file: File, metadata: Any, label: str) -> bool:
    """Hugging Face notes which columns are classes. In a column of plain numbers, -1 may well be a class."""
    try:
        return bool(json.loads(metadata[b"huggingface"])["info"]["features"][label]["_type"] == "ClassLabel")
    except (KeyError, TypeError, ValueError):
        return bool(SHARD.search(file.name))


def parquet(file: File, columns: Columns) -> Iterator[Row]:
    import pyarrow
    import pyarrow.parquet

    with file.seekable() as stream:
        try:
            table = pyarrow.parquet.ParquetFile(stream)
        except pyarrow.ArrowInvalid as error:
            raise OSError(error) from None
        header = table.schema_arrow.names
        names = {field: header[at] for field, at in positions(file.name, header, _with_aliases(columns)).items()}
        no_label = "label" in names and _minus_one_is_no_label(file, table.schema_arrow.metadata, names["label"])
        batches = table.iter_batches(batch_size=256, columns=list(dict.fromkeys(names.values())))
        for number, record in enumerate((record for batch in batches for record in batch.to_pylist()), 1):
            values = {field: record[name] for field, name in names.items()}
            unlabelled = MINUS_ONE if no_label and values["label"] == -1 else None
            yield _row(f"{file.name}, row {number}", values, Annotation(record, unlabelled=unlabelled))
