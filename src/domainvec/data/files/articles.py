"""The prose of PDF, Word and XML files."""

from collections.abc import Iterator
from html.parser import HTMLParser
from typing import Any

from domainvec.data.files.file import File, Unreadable

# The names are those of JATS (PubMed Central), TEI and DocBook.
WITHIN_A_WORD = {"italic", "bold", "underline", "sc", "sub", "i", "b", "u", "em", "strong", "hi", "emphasis"}
NO_PROSE = {
    *("journal-meta", "article-id", "contrib-group", "aff", "pub-date", "history", "permissions", "ref-list"),
    *("math", "tex-math", "publicationstmt", "sourcedesc", "encodingdesc", "listbibl", "script", "style"),
}


def pdf_pages(file: File) -> list[str]:
    import pypdfium2

    pages, size = [], 0
    with file.seekable() as stream:
        try:
            with pypdfium2.PdfDocument(stream) as document:
                for page in document:
                    text = page.get_textpage().get_text_range()
                    page.close()
                    file.check_size(size := size + len(text))
                    # PDFium marks where a hyphen broke a word at the end of a line.
                    pages.append(" ".join(text.replace("\ufffe", "").replace("\x02", "").split()))
        except pypdfium2.PdfiumError as error:
            raise Unreadable(f"{file.name} does not hold text that can be read ({error}). Save it again.") from None
    if not any(pages):
        raise Unreadable(f"{file.name} does not hold text, so it may be a scan. Run OCR on it first.")
    return pages


def word_paragraphs(file: File) -> list[str]:
    """With tables and text boxes, and with tracked changes accepted."""
    import docx

    with file.seekable() as stream:
        try:
            body = docx.Document(stream).element.body
        except Exception as error:  # python-docx lets through whatever zipfile and lxml raise
            raise Unreadable(f"{file.name} does not hold text that can be read ({error}). Save it as docx.") from None
    # A text box is stored twice, the second time as a fallback for older programs.
    paragraphs = body.xpath(".//w:p[not(ancestor::*[local-name() = 'Fallback'])]")
    runs = "./w:r | ./*[not(self::w:moveFrom)]/w:r | ./w:sdt/w:sdtContent/w:r"
    return [" ".join("".join(run.text for run in paragraph.xpath(runs)).split()) for paragraph in paragraphs]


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
