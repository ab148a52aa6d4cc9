"""Read a source as documents: a file among many, an article, a record, or a line of a lone text file."""

import html
import itertools
import re
from collections.abc import Iterator
from typing import Any, NamedTuple
from xml.etree import ElementTree

from domainvec.data.files.articles import pdf_pages, word_paragraphs, xml_parts
from domainvec.data.files.columns import Column
from domainvec.data.files.delimited import is_fasttext
from domainvec.data.files.file import MAX_DOCUMENT_BYTES, File
from domainvec.data.files.rows import TABLES, is_table, rows
from domainvec.data.files.tagged import has_bare_tokens
from domainvec.data.files.walk import Reader, Tally, read_files
from domainvec.errors import InputError
from domainvec.study import Source

PIECE = 100_000  # characters; a longer line, as in text8, is cut between words


class Document(NamedTuple):
    """Markup is kept until `plain` is called, so that the tokenising processes share that work."""

    content: str
    kind: str = "text"  # or file, html, mediawiki

    def plain(self) -> str:
        if self.kind == "html":
            import html_text

            return html_text.extract_text(self.content, guess_layout=False)
        if self.kind == "mediawiki":
            from gensim.corpora.wikicorpus import filter_wiki

            return re.sub(r"'{2,}|={2,}|^[*#:;]+", "", filter_wiki(self.content), flags=re.MULTILINE)
        return self.content


def _pieces(name: str, chunks: Iterator[str]) -> Iterator[Document]:
    """Join chunks of at most PIECE characters, none of which spans two lines, at white space."""
    rest = ""
    for chunk in chunks:
        text, rest = rest + chunk, ""
        if len(chunk) == PIECE and not chunk[-1].isspace():
            *start, rest = text.rsplit(maxsplit=1)
            text = "".join(start)
            if len(rest) > MAX_DOCUMENT_BYTES // 50:
                raise InputError(f"{name} has a million characters without a space. Put spaces between words.")
        yield Document(text)
    yield Document(rest)


def _lines(file: File) -> Iterator[Document]:
    return _pieces(file.name, iter(lambda: file.text.readline(PIECE), ""))


def has_records(file: File) -> bool:
    return is_table(file) or (file.format == "text" and b"__label__" in file.head[:1000].lower() and is_fasttext(file))


def _text(file: File) -> Iterator[Document]:
    if has_records(file):
        yield from _records(file)
    elif has_bare_tokens(file.opening(20_000).splitlines()):
        yield from (Document(row.values["text"]) for row in TABLES["bio"](file, {}))
    elif file.is_small:
        yield Document(file.text.read(), "file")
    else:  # too large for one document, so a shard of a corpus
        yield from _lines(file)


def _pdf(file: File) -> Iterator[Document]:
    yield Document("\n".join(pdf_pages(file)), "file")


def _docx(file: File) -> Iterator[Document]:
    yield Document(file.within_limit("\n".join(word_paragraphs(file))), "file")


def _xml(file: File) -> Iterator[Document]:
    """An article, or a collection, whose root has many children of one name."""
    parts = xml_parts(file)
    if file.is_small:
        names, texts = zip(*list(parts) or [("", "")], strict=True)
        is_collection = len(set(names)) == 1 and names[0] not in ("p", "sec", "section", "div")
        yield from map(Document, texts if is_collection else [" ".join(texts)])
    else:
        yield from (Document(text) for _, text in parts)


def _html(file: File) -> Iterator[Document]:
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
    """As `iterparse`, but an element past the limit is refused before it is whole in memory."""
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
        if name == "revision":  # the last one counts, and a page's history can be huge
            text = element.findtext("{*}text") or ""
            element.clear()
        elif name == "page":
            if element.findtext("{*}ns", "0") == "0" and element.find("{*}redirect") is None:
                yield Document(file.within_limit(text), "mediawiki")
            root.clear()
            text = ""


def text_column(file: File) -> Column:
    return Column(file.source.text, "Set the source's text key to the column's name.")


def _records(file: File) -> Iterator[Document]:
    return (Document(row.values["text"]) for row in rows(file, {"text": text_column(file)}))


READERS: dict[str | None, Reader[Document]] = {
    "text": _text,
    "lines": _lines,
    "html": _html,
    "xml": _xml,
    "pdf": _pdf,
    "docx": _docx,
    "wikiextractor": _wikiextractor,
    "mediawiki": _mediawiki,
    **dict.fromkeys(TABLES, _records),
}


def documents(source: Source, tally: Tally | None = None) -> Iterator[Document]:
    """Stream the documents of a source, leaving out blank ones."""
    found = read_files(source, lambda file: READERS.get(file.format), "text", tally)
    first = list(itertools.islice(found, 2))
    if len(first) == 1 and first[0].kind == "file":  # the source is one text file, so its lines are the documents
        lines = (line + "\n" for line in first.pop().content.split("\n"))
        chunks = (line[at : at + PIECE] for line in lines for at in range(0, len(line), PIECE))
        found = _pieces(str(source.path), chunks)
    return (document for document in itertools.chain(first, found) if document.content.strip())
