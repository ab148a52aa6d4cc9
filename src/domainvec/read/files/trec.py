"""The documents and the queries of test collections for search, in the formats of TREC and of SMART."""

import html
import re
from collections.abc import Iterator

from domainvec.read.files.columns import Row
from domainvec.read.files.file import File

_TREC_START = re.compile(r"\s*<(doc|top)>", re.IGNORECASE)
_TAG = re.compile(r"<!--.*?-->|</?[a-zA-Z][^<>]*>", re.DOTALL)
_NO_PROSE = re.compile(r"<(docno|docid|dochdr|docoldno|fileid|script|style)\b.*?</\1>", re.IGNORECASE | re.DOTALL)
_SMART_START = re.compile(r"\.I\s+\d+\s*$")
_SMART_FIELD = re.compile(r"^\.([A-Z])[ \t]*$", re.MULTILINE)


def _records(file: File, start: re.Pattern[str]) -> Iterator[tuple[str, str]]:
    """The place and the text of each run of lines that begins with a match of `start`."""
    place, size = "", 0
    lines: list[str] = []
    for number, line in file.lines():
        if start.match(line):
            if place:
                yield place, "".join(lines)
            place, size, lines = f"{file.name}, line {number}", 0, []
        lines.append(line)
        size += len(line)
        file.check_size(size)
    if place:
        yield place, "".join(lines)


def _field(record: str, name: str) -> str:
    """A field ends at the next tag, since topics leave theirs open. Older topics start it with its name."""
    found = re.search(rf"<{name}>\s*(?:Number:|Topic:|Description:)?([^<]*)", record, re.IGNORECASE)
    return found[1].strip() if found else ""


def _row(place: str, name: str, text: str) -> Row:
    return Row(place, {"id": name, "text": " ".join(text.split())})


def trec_rows(file: File) -> Iterator[Row]:
    """A topic's text is its title."""
    for place, record in _records(file, _TREC_START):
        if record.lstrip().lower().startswith("<top>"):
            yield _row(place, _field(record, "num"), html.unescape(_field(record, "title") or _field(record, "desc")))
        else:
            yield _row(place, _field(record, "docno"), html.unescape(_TAG.sub(" ", _NO_PROSE.sub(" ", record))))


def smart_rows(file: File) -> Iterator[Row]:
    """The text is the title (.T) and the words (.W), without authors and citations."""
    for place, record in _records(file, _SMART_START):
        number, *parts = _SMART_FIELD.split(record)
        fields = {name: " ".join(text.split()) for name, text in zip(parts[::2], parts[1::2], strict=True)}
        title, words = fields.get("T", ""), fields.get("W", "")
        yield _row(place, str(int(number.split()[1])), words if words.startswith(title) else f"{title} {words}")


COLLECTIONS = {"trec": trec_rows, "smart": smart_rows}
