"""Read the prose of web pages, wiki dumps, office files and PDFs."""

import io
import json
import logging
import re
import unicodedata
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import closing
from html.parser import HTMLParser
from typing import Any

from domainvec.read.files.file import WORD, File, Unreadable

log = logging.getLogger(__name__)

# The names are those of JATS (PubMed Central), TEI and DocBook.
WITHIN_A_WORD = {"italic", "bold", "underline", "sc", "sub", "i", "b", "u", "em", "strong", "hi", "emphasis"}
NO_PROSE = {
    *("journal-meta", "article-id", "contrib-group", "aff", "pub-date", "history", "permissions", "ref-list"),
    *("math", "tex-math", "publicationstmt", "sourcedesc", "encodingdesc", "listbibl", "script", "style"),
}

# anydoc does not know the tracked deletions of RTF and .doc, but it knows struck text, which is marked in the same way.
_RTF_MARKS = {b"deleted": b"strike", b"mvf": b"strike", b"strike": b"ul", b"striked": b"ul"}  # mvf is "moved from"
_RTF_WORD = re.compile(rb"\\(\\|[a-z]+)")
# In the terms of [MS-DOC]: sprmCFRMarkDel, then other properties of characters, up to the author in sprmCIbstRMarkDel.
_DOC_DELETED = re.compile(
    rb"(?s)\x00\x08(?=[\x01\x81](?=.[\x08\x28\x2a\x48\x4a\x68\x6a\xc8\xca]).{0,250}?\x63\x48.\x00)"
)
_DOC_STRUCK = b"\x37\x08"  # sprmCFStrike
# The header of a .doc, whose field ccpTxbx counts the characters in text boxes.
_DOC_WITH_TEXT_BOXES = re.compile(rb"(?s)\xec\xa5.{30}\x0e\x00.{28}\x16\x00.{36}(?!\x00{4})")
_ODT_COMMENT = re.compile(rb"(?s)<office:annotation(\s[^>]*)?(?<!/)>.*?</office:annotation>")
MAX_ODT_BYTES = 500_000_000  # the limit on its XML, once that is unpacked

# Each accent as a character of its own, and as a mark that combines.
ACCENTS = dict(
    zip(
        "`\xb4\u02c6\u02dc\xaf\u02d8\u02d9\xa8\u02da\u02dd\u02c7\xb8\u02db",
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328",
        strict=True,
    )
)
_ACCENT = re.compile(f"[{''.join(ACCENTS)}] ?")
# PDFium marks a hyphen at the end of a line. It may belong to its word or only break it, as a soft hyphen says.
_LINE_END_HYPHEN = re.compile("[\ufffe\x02](?<=\\w.)")
_NO_LETTER = re.compile("[\x00-\x1f\x7f-\x9f\ufffd]|[\ue000-\uf8ff]{3}")


def _deletions_struck(content: bytes, kind: str | None) -> bytes:
    if kind == "rtf" and (b"\\deleted" in content or b"\\mvf" in content):
        return _RTF_WORD.sub(lambda word: b"\\" + _RTF_MARKS.get(word[1], word[1]), content)
    return _DOC_DELETED.sub(_DOC_STRUCK, content) if kind == "doc" else content


def _without_comments(file: File, content: bytes) -> bytes:
    """anydoc would join each comment of an .odt to the text, with its author and date."""
    copy = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(copy, "w") as new:
        parts = [part for part in old.infolist() if part.filename.endswith((".xml", "mimetype"))]
        if sum(part.file_size for part in parts) > MAX_ODT_BYTES:
            raise Unreadable(f"{file.name} unpacks to over {MAX_ODT_BYTES // 10**6} MB. Split it.")
        for part in parts:
            new.writestr(part.filename, _ODT_COMMENT.sub(b"", old.read(part)))
    return copy.getvalue()


def _inline_text(inlines: Iterable[Any], drop_struck: bool) -> str:
    """A link holds further runs. A picture gives nothing, since its description is mostly a file's name."""
    kept = (inline for inline in inlines if not (drop_struck and inline.style and inline.style.strike))
    return "".join(
        " " if inline.kind == "line_break" else inline.text or _inline_text(inline.content or (), drop_struck)
        for inline in kept
    )


def _paragraphs(blocks: Iterable[Any], drop_struck: bool) -> Iterator[str]:
    for block in blocks:
        if block.list:
            yield from _paragraphs((inner for item in block.list.items for inner in item.blocks), drop_struck)
        elif block.table:
            cells = (slot.cell for row in block.table.grid for slot in row if slot.cell)
            yield from _paragraphs((inner for cell in cells for inner in cell.blocks), drop_struck)
        elif block.blocks:
            yield from _paragraphs(block.blocks, drop_struck)
        else:
            yield " ".join((block.text or _inline_text(block.content or (), drop_struck)).split())


def office_paragraphs(file: File) -> list[str]:
    """Read Word, PowerPoint, OpenDocument, RTF or EPUB. Footnotes and endnotes come last."""
    # anydoc's `to_markdown` has an option to upload a file for OCR, and `to_document` has none.
    from anydoc import ConvertError, format_from_bytes, to_document

    if file.suffix in WORD and file.markup:
        raise Unreadable(f"{file.name} is {file.markup}, and not a Word document. Open it, and save it as docx.")
    content = file.stream.read()
    kind = format_from_bytes(content)
    if kind == "doc" and _DOC_WITH_TEXT_BOXES.search(content):
        file.remark = "has a text box. None is read, in this or any other .doc, unless the file is saved as docx."
    if kind == "odt":
        content = _without_comments(file, content)
    marked = _deletions_struck(content, kind)
    try:
        document = to_document(marked)
    except ConvertError as error:
        raise Unreadable(
            f"{file.name} does not hold text that can be read ({error}). Save it as docx or PDF."
        ) from None
    blocks = [*document.blocks, *(block for note in document.notes for block in note.blocks)]
    paragraphs = list(_paragraphs(blocks, drop_struck=marked != content))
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


def _with_accents(page: Any, text: str) -> str:
    """Older LaTeX draws an accent apart from its letter. Its place tells it from an apostrophe or a quote."""
    from pypdfium2.raw import FPDFText_GetCharIndexFromTextIndex

    def span(at: int) -> tuple[float, float]:
        left, _, right, _ = page.get_charbox(max(FPDFText_GetCharIndexFromTextIndex(page, at), 0), loose=True)
        return left, right

    characters = list(text)
    for accent in _ACCENT.finditer(text):
        at, after = accent.span()
        middle = sum(span(at)) / 2
        for letter in (after, at - 1):
            if text[letter : letter + 1].isalpha() and span(letter)[0] < middle < span(letter)[1]:
                dotted = text[letter].replace("\u0131", "i")
                characters[letter] = unicodedata.normalize("NFC", dotted + ACCENTS[text[at]])
                characters[at] = ""
                if letter == after:  # PDFium may have put a space between the two
                    characters[after - 1] = ""
                break
    return "".join(characters)


def _is_garbled(text: str) -> bool:
    """A font with no map from its glyphs to letters gives their numbers, among them those of control characters."""
    return sum(map(len, filter(_NO_LETTER.search, text.split(" ")))) > len(text) / 2


def _page_text(document: Any, number: int) -> str | None:
    """Give None if the page shows something that cannot be read."""
    from pypdfium2.raw import FPDF_PAGEOBJ_IMAGE

    if document.formenv:  # what was typed into a form becomes part of the page, once that is opened again
        with closing(document[number]) as page:
            page.flatten()
    with closing(document[number]) as page:
        characters = page.get_textpage()
        text = _with_accents(characters, characters.get_text_range())
        text = " ".join(_LINE_END_HYPHEN.sub("\xad", text).replace("\ufffe", "").split())
        is_scan = not text and any(page.get_objects([FPDF_PAGEOBJ_IMAGE]))
    return None if is_scan or _is_garbled(text) else text


def pdf_pages(file: File) -> list[str]:
    import pypdfium2

    pages, size = [], 0
    with file.seekable() as stream:
        try:
            with pypdfium2.PdfDocument(stream) as document:
                document.init_forms()
                for number in range(len(document)):
                    pages.append(_page_text(document, number))
                    size += len(pages[-1] or "")
                    file.check_size(size)
        except pypdfium2.PdfiumError as error:
            raise Unreadable(f"{file.name} does not hold text that can be read ({error}). Save it again.") from None
    if not any(pages):
        raise Unreadable(
            f"{file.name} does not hold text, so it may be a scan, or have a font without letters. Run OCR on it first."
        )
    if unread := [str(number) for number, page in enumerate(pages, 1) if page is None]:
        log.warning(f"{file.name} has no text to read on page {', '.join(unread)}, which may be a scan. Run OCR on it.")
    return [page or "" for page in pages]
