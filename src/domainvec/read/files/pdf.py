"""The text of a PDF, page by page, as PDFium gives it. Nothing is read from pictures."""

import logging
import re
import unicodedata
from contextlib import closing
from typing import Any

from domainvec.read.files.file import File, Unreadable

log = logging.getLogger(__name__)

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
