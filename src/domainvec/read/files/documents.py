"""Read a source as documents."""

import html
import io
import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple, TextIO
from xml.etree import ElementTree

from domainvec.errors import InputError
from domainvec.read.files.articles import notebook_cells, office_paragraphs, pdf_pages, xml_parts
from domainvec.read.files.columns import Column, Row
from domainvec.read.files.delimited import is_fasttext
from domainvec.read.files.file import MAX_DOCUMENT_BYTES, WEB_ARCHIVE, File, has_bare_tokens
from domainvec.read.files.mail import archived_page
from domainvec.read.files.rows import TABLES, is_table, rows
from domainvec.read.files.walk import Reader, Tally, read_files
from domainvec.settings import Source

_TREC_START = re.compile(r"\s*<(doc|top)>", re.IGNORECASE)
_TAG = re.compile(r"<!--.*?-->|</?[a-zA-Z][^<>]*>", re.DOTALL)
_NO_PROSE = re.compile(r"<(docno|docid|dochdr|docoldno|fileid|script|style)\b.*?</\1>", re.IGNORECASE | re.DOTALL)
_SMART_START = re.compile(r"\.I\s+\d+\s*$")
_SMART_FIELD = re.compile(r"^\.([A-Z])[ \t]*$", re.MULTILINE)

PIECE = 100_000  # characters; a longer line, as in text8, is cut between words
ID_NAMES = ("id", "_id", "doc_id", "docid", "docno")
# Markdown embeds a picture so. A short match stays, since prose may quote one, as a report on phishing does.
_EMBEDDED = re.compile(r"data:[\w/+.-]+;base64,[A-Za-z0-9+/=]{64,}")


def _marked_records(file: File, start: re.Pattern[str]) -> Iterator[tuple[str, str]]:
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
    for place, record in _marked_records(file, _TREC_START):
        if record.lstrip().lower().startswith("<top>"):
            yield _row(place, _field(record, "num"), html.unescape(_field(record, "title") or _field(record, "desc")))
        else:
            yield _row(place, _field(record, "docno"), html.unescape(_TAG.sub(" ", _NO_PROSE.sub(" ", record))))


def smart_rows(file: File) -> Iterator[Row]:
    """The text is the title (.T) and the words (.W), without authors and citations."""
    for place, record in _marked_records(file, _SMART_START):
        number, *parts = _SMART_FIELD.split(record)
        fields = {name: " ".join(text.split()) for name, text in zip(parts[::2], parts[1::2], strict=True)}
        title, words = fields.get("T", ""), fields.get("W", "")
        yield _row(place, str(int(number.split()[1])), words if words.startswith(title) else f"{title} {words}")


COLLECTIONS = {"trec": trec_rows, "smart": smart_rows}


class Document(NamedTuple):
    """Markup is kept until `plain` is called, so that the tokenising processes share that work."""

    content: str
    markup: str | None = None  # html or mediawiki
    id: str = ""  # "notes.csv:7"
    place: str = ""  # "notes.csv, line 7"
    unit: str | None = None  # if this is a whole file, each line of `content` is its line, page or paragraph

    def plain(self) -> str:
        if self.markup == "html":
            import html_text

            return html_text.extract_text(self.content, guess_layout=False)
        if self.markup == "mediawiki":
            from gensim.corpora.wikicorpus import filter_wiki

            return re.sub(r"'{2,}|={2,}|^[*#:;]+", "", filter_wiki(self.content), flags=re.MULTILINE)
        return self.content


def _lines(name: str, stream: TextIO, unit: str = "line") -> Iterator[Document]:
    """A long line comes in pieces, which end at white space and share its id."""
    number, rest = 1, ""
    while (chunk := stream.readline(PIECE)) or rest:
        text, rest = rest + chunk, ""
        if len(chunk) == PIECE and not chunk[-1].isspace():
            *start, rest = text.rsplit(maxsplit=1)
            text = "".join(start)
            if len(rest) > MAX_DOCUMENT_BYTES // 50:
                raise InputError(f"{name} has a million characters without a space. Put spaces between words.")
        yield Document(text, id=f"{name}:{number}", place=f"{name}, {unit} {number}")
        number += chunk.endswith("\n")


def _whole(file: File, lines: Iterable[str], unit: str = "line") -> Iterator[Document]:
    yield Document(file.within_limit(_EMBEDDED.sub("", "\n".join(lines))), unit=unit)


def has_records(file: File) -> bool:
    return is_table(file) or (file.format == "text" and b"__label__" in file.head[:1000].lower() and is_fasttext(file))


def _text(file: File) -> Iterator[Document]:
    if has_records(file):
        yield from _records(file)
    elif has_bare_tokens(file.opening(20_000).splitlines()):
        yield from (Document(row.values["text"]) for row in TABLES["bio"](file, {}))
    elif file.is_small or (file.suffix == ".md" and b";base64," in file.head):
        yield from _whole(file, [file.text.read()])
    else:  # the file is too large for one document, so it is a shard of a corpus
        yield from _lines(file.name, file.text)


def _xml(file: File) -> Iterator[Document]:
    """The file is one article, unless the children of its root share one name. Then each child is a document."""
    parts = xml_parts(file)
    if file.is_small:
        names, texts = zip(*list(parts) or [("", "")], strict=True)
        is_collection = len(set(names)) == 1 and names[0] not in ("p", "sec", "section", "div")
        yield from map(Document, texts if is_collection else [" ".join(texts)])
    else:
        yield from (Document(text) for _, text in parts)


def _html(file: File) -> Iterator[Document]:
    if file.markup == WEB_ARCHIVE:
        yield Document(archived_page(file))
    else:
        yield Document(file.within_limit(file.text.read(MAX_DOCUMENT_BYTES + 1)), "html")


def _wikiextractor(file: File) -> Iterator[Document]:
    lines: list[str] = []
    opened = size = 0
    for number, line in file.lines():
        if line.startswith("<doc "):
            opened = number
        elif line.strip() == "</doc>":
            yield Document(html.unescape("".join(lines)))
            lines, opened, size = [], 0, 0
        else:
            file.check_size(size := size + len(line), f", line {opened}")
            lines.append(line)
    if opened:
        raise EOFError(f"the <doc> of line {opened} never ends")


def _xml_events(file: File) -> Iterator[Any]:
    """`iterparse` would hold an element in memory even if it is past the limit."""
    parser, size = ElementTree.XMLPullParser(("start", "end")), 0  # type: ignore[var-annotated]
    try:
        while chunk := file.text.read(PIECE):
            parser.feed(chunk)
            events = list(parser.read_events())
            file.check_size(size := 0 if events else size + len(chunk))
            yield from events
        parser.close()
    except ElementTree.ParseError as error:
        raise EOFError(error) from None
    yield from parser.read_events()


def _mediawiki(file: File) -> Iterator[Document]:
    events, text = _xml_events(file), ""
    _, root = next(events)
    for event, element in events:
        name = element.tag.rpartition("}")[2] if event == "end" else ""
        if name == "revision":  # the last revision counts, and a page's history can be huge
            text = element.findtext("{*}text") or ""
            element.clear()
        elif name == "page":
            if element.findtext("{*}ns", "0") == "0" and element.find("{*}redirect") is None:
                yield Document(file.within_limit(text), "mediawiki")
            root.clear()
            text = ""


def text_column(file: File) -> Column:
    return Column(file.source.text, 'Name the column of text "text", or in a study set the source\'s text key.')


def id_column(file: File, usual: Sequence[str] = ID_NAMES) -> Column:
    """The ids are in the column that the source names, or else in any with a usual name."""
    if file.source.id:
        return Column(file.source.id, "Set the source's id key to the column's name.")
    return Column(usual[0], "", required=False, aliases=tuple(usual))


def _record(file: File, row: Row) -> Document:
    """A row without an id gets one from its place, so "notes.csv, line 7" gives notes.csv:7."""
    name = row.values.get("id")
    if not name:
        if file.source.id and row.values["text"]:
            raise InputError(f'{row.place} has no id in the column "{file.source.id}". Give each document its own.')
        parts = row.place.removeprefix(f"{file.name}, ").split(", ")
        name = ":".join([file.name, *(part.split(" ", 1)[-1].strip('"') for part in parts)])
    return Document(row.values["text"], id=name, place=row.place)


def _records(file: File) -> Iterator[Document]:
    if file.format in COLLECTIONS:
        found = COLLECTIONS[file.format](file)
    else:
        found = rows(file, {"text": text_column(file), "id": id_column(file)})
    return (_record(file, row) for row in found)


READERS: dict[str | None, Reader[Document]] = {
    "text": _text,
    "lines": lambda file: _lines(file.name, file.text),
    "html": _html,
    "xml": _xml,
    "pdf": lambda file: _whole(file, pdf_pages(file), "page"),
    "office": lambda file: _whole(file, office_paragraphs(file), "paragraph"),
    "notebook": lambda file: _whole(file, notebook_cells(file)),
    "wikiextractor": _wikiextractor,
    "mediawiki": _mediawiki,
    **dict.fromkeys([*TABLES, *COLLECTIONS], _records),
}


def file_documents(file: File) -> Iterator[Document]:
    """Documents without an id are numbered, but a file's only document gets the file's name."""
    found = READERS[file.format](file)
    first = list(itertools.islice(found, 1))
    if first and not first[0].id:
        first += itertools.islice(found, 1)
    for number, document in enumerate(itertools.chain(first, found), 1):
        if document.id:
            yield document
        elif len(first) == 1:
            yield document._replace(id=file.name, place=file.name)
        else:
            yield document._replace(id=f"{file.name}:{number}", place=f"{file.name}, document {number}")


def documents(source: Source, tally: Tally | None = None, whole_files: bool = False) -> Iterator[Document]:
    """Stream the documents of a source, leaving out blank ones.

    If the source is one file, its documents are its lines, pages or paragraphs, unless `whole_files` is set.
    """

    def choose(file: File) -> Reader[Document] | None:
        return file_documents if file.format in READERS else None

    found = read_files(source, choose, "text", tally, lenient=True)
    first = list(itertools.islice(found, 2))
    if len(first) == 1 and (unit := first[0].unit) and not whole_files:
        lone = first.pop()
        found = _lines(lone.id, io.StringIO(lone.content), unit)
    return (document for document in itertools.chain(first, found) if document.content.strip())
