"""Records with named fields: JSON Lines, JSON arrays, Parquet and Arrow."""

import itertools
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any
from urllib.parse import unquote

from domainvec.data.files.annotations import RESPONSES, Fields, completed, interpreted
from domainvec.data.files.columns import SAMPLE, TITLES, Columns, Record, evident, key, positions
from domainvec.data.files.file import HEAD_BYTES, File
from domainvec.errors import InputError

SHARD = re.compile(r"-\d{5}-of-\d{5}")  # of Hugging Face's, whose numbers are classes unless the file says otherwise
MAX_JSON_BYTES = 500_000_000  # of a file that is one JSON value, which is read whole


def _records(
    file: File, columns: Columns, items: Iterable[tuple[str, Fields]], classes: Sequence[str] | None
) -> Iterator[Record]:
    """A folder named COLUMN=VALUE gives that column to all the records in it."""
    folders = re.findall(r"([^/=]+)=([^/]*)/", file.name)
    shared = {name: None if value == "__HIVE_DEFAULT_PARTITION__" else unquote(value) for name, value in folders}
    found: Iterable[Any] = (
        interpreted(place, fields and fields | {name: shared[name] for name in shared if name not in fields})
        for place, fields in items
    )
    for place, fields, holds in completed(list(found), columns) if "label" in columns else found:
        yield Record(place, tuple(fields), list(fields.values()), holds, classes)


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


def _named(items: Iterator[tuple[str, Any]], columns: Columns, part: str = "") -> Iterator[tuple[str, Fields]]:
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


def _objects(file: File, columns: Columns) -> Iterator[tuple[str, Fields]]:
    first, _, rest = file.opening(HEAD_BYTES).lstrip().partition("\n")
    first, rest = first.strip(), rest.lstrip()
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


def json_records(file: File, columns: Columns) -> Iterator[Record]:
    return _records(file, columns, _objects(file, columns), [] if SHARD.search(file.name) else None)


def _classes(file: File, metadata: Any, label: str) -> list[str] | None:
    """Hugging Face notes which columns hold class numbers, and the names of those."""
    try:
        feature = json.loads(metadata[b"huggingface"])["info"]["features"][label]
        feature = feature[0] if isinstance(feature, list) else feature.get("feature", feature)
        return list(feature.get("names") or []) if feature["_type"] == "ClassLabel" else None
    except (KeyError, TypeError, ValueError):
        return [] if SHARD.search(file.name) else None


def arrow(file: File, columns: Columns) -> Iterator[Record]:
    """Parquet too. A column that is not wanted stays unread, since it may hold images."""
    import pyarrow.ipc
    import pyarrow.parquet

    with file.seekable() as stream:
        if file.format == "parquet":
            table = pyarrow.parquet.ParquetFile(stream)
            schema = table.schema_arrow
        elif file.head.startswith(b"ARROW1"):
            table = pyarrow.ipc.open_file(stream)
            schema, batches = table.schema, map(table.get_batch, range(table.num_record_batches))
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
        yield from _records(file, columns, ((f"{file.name}, row {n}", row) for n, row in enumerate(rows, 1)), classes)
