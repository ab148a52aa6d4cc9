"""The prose of office documents, notebooks and XML files."""

import json
from collections.abc import Iterable, Iterator
from html.parser import HTMLParser
from typing import Any

from domainvec.data.files.file import File, Unreadable

# The names are those of JATS (PubMed Central), TEI and DocBook.
WITHIN_A_WORD = {"italic", "bold", "underline", "sc", "sub", "i", "b", "u", "em", "strong", "hi", "emphasis"}
NO_PROSE = {
    *("journal-meta", "article-id", "contrib-group", "aff", "pub-date", "history", "permissions", "ref-list"),
    *("math", "tex-math", "publicationstmt", "sourcedesc", "encodingdesc", "listbibl", "script", "style"),
}


def _inline_text(inlines: Iterable[Any]) -> str:
    """A link holds further runs. A picture gives nothing, since its description is mostly a file's name."""
    return "".join(
        " " if inline.kind == "line_break" else inline.text or _inline_text(inline.content or ()) for inline in inlines
    )


def _paragraphs(blocks: Iterable[Any]) -> Iterator[str]:
    for block in blocks:
        if block.list:
            yield from _paragraphs(inner for item in block.list.items for inner in item.blocks)
        elif block.table:
            cells = (slot.cell for row in block.table.grid for slot in row if slot.cell)
            yield from _paragraphs(inner for cell in cells for inner in cell.blocks)
        elif block.blocks:
            yield from _paragraphs(block.blocks)
        else:
            yield " ".join((block.text or _inline_text(block.content or ())).split())


def office_paragraphs(file: File) -> list[str]:
    """Of Word, PowerPoint, OpenDocument, RTF or EPUB. Footnotes and endnotes come last."""
    # Its `to_markdown` has an option to upload a file for OCR. This function has none.
    from anydoc import ConvertError, to_document

    try:
        document = to_document(file.stream.read())
    except ConvertError as error:
        raise Unreadable(
            f"{file.name} does not hold text that can be read ({error}). Save it as docx or PDF."
        ) from None
    paragraphs = list(_paragraphs([*document.blocks, *(block for note in document.notes for block in note.blocks)]))
    if not any(paragraphs):
        raise Unreadable(f"{file.name} does not hold text. If it holds pictures of text, run OCR on it first.")
    return paragraphs


def notebook_cells(file: File) -> list[str]:
    """The prose and the code of a Jupyter notebook, without its outputs."""
    try:
        return ["".join(cell["source"]) for cell in json.load(file.text)["cells"]]
    except (ValueError, KeyError, TypeError, RecursionError):
        raise Unreadable(f"{file.name} is not a whole notebook. Save it again from Jupyter.") from None


class _Prose(HTMLParser):
    """Unlike an XML parser, this one knows &nbsp; without a DTD, and takes the bare & that collections often have."""

    CDATA_CONTENT_ELEMENTS = RCDATA_CONTENT_ELEMENTS = ()  # type: ignore[misc]

    def __init__(self) -> None:
        super().__init__()
        self.open: list[str] = []
        self.pieces: list[str] = []
        self.parts: list[tuple[str, str]] = []

    def handle_starttag(self, tag: str, attrs: Any) -> None:
        self.open.append(tag.rpartition(":")[2])
        if self.open[-1] not in WITHIN_A_WORD:
            self.pieces.append(" ")

    def handle_endtag(self, tag: str) -> None:
        name = tag.rpartition(":")[2]
        if name not in self.open:
            return
        while self.open.pop() != name:
            pass
        if name not in WITHIN_A_WORD:
            self.pieces.append(" ")
            if len(self.open) <= 1:
                self.parts.append((name, " ".join("".join(self.pieces).split())))
                self.pieces = []

    def handle_data(self, data: str) -> None:
        if NO_PROSE.isdisjoint(self.open):
            self.pieces.append(data)

    def unknown_decl(self, data: str) -> None:
        if data.startswith("CDATA["):
            self.handle_data(data.removeprefix("CDATA["))


def xml_parts(file: File) -> Iterator[tuple[str, str]]:
    """The name and the text of each child of the root."""
    parser, size = _Prose(), 0
    while chunk := file.text.read(1 << 20):
        parser.feed(chunk)
        size = 0 if parser.parts else size + len(chunk)
        file.check_size(size)
        yield from ((name, text) for name, text in parser.parts if text)
        parser.parts = []
    parser.close()
    if parser.open:
        raise EOFError(f"<{parser.open[0]}> never ends")
    yield from ((name, text) for name, text in [*parser.parts, ("", "".join(parser.pieces))] if text.strip())
