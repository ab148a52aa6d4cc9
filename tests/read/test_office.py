"""Office documents, notebooks and awkward PDFs give the text that a reader sees."""

import json
from pathlib import Path

import pytest

from domainvec.core.tokeniser import tokenise
from domainvec.errors import InputError
from domainvec.read.files.documents import documents
from domainvec.settings import Source
from support.files import web_archive, write, zipped

SAMPLES = Path(__file__).parent / "samples"  # saved by LibreOffice 7.4
OOXML = "http://schemas.openxmlformats.org"
RELATED = f"{OOXML}/officeDocument/2006/relationships"
W = f'xmlns:w="{OOXML}/wordprocessingml/2006/main"'
SLIDES = f'xmlns:p="{OOXML}/presentationml/2006/main" xmlns:a="{OOXML}/drawingml/2006/main" xmlns:r="{RELATED}"'
ODF = " ".join(f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in ("office", "text"))


def related(kind, target):
    link = f'<Relationship Id="r1" Type="{RELATED}/{kind}" Target="{target}"/>'
    return f'<Relationships xmlns="{OOXML}/package/2006/relationships">{link}</Relationships>'


def run(text):
    return f'<w:r><w:t xml:space="preserve">{text}</w:t></w:r>'


def word(paragraph, note=""):
    return zipped(
        {
            "_rels/.rels": related("officeDocument", "word/document.xml"),
            "word/document.xml": f"<w:document {W}><w:body><w:p>{paragraph}</w:p></w:body></w:document>",
            "word/_rels/document.xml.rels": related("footnotes", "footnotes.xml"),
            "word/footnotes.xml": f'<w:footnotes {W}><w:footnote w:id="2"><w:p>{note}</w:p></w:footnote></w:footnotes>',
        }
    )


def open_document(body):
    content = f"<office:document-content {ODF}><office:body><office:text>{body}</office:text></office:body>"
    return zipped(
        {"mimetype": "application/vnd.oasis.opendocument.text", "content.xml": f"{content}</office:document-content>"}
    )


COMMENT = (
    '<office:annotation office:name="c" xmlns:dc="http://purl.org/dc/elements/1.1/"><dc:creator>Ann</dc:creator>'
    "<dc:date>2024-05-03T10:00:00</dc:date><text:p>Are you\nsure?</text:p></office:annotation>"
)
FORMS = {
    "footnote.docx": word(run("The ferry") + '<w:r><w:footnoteReference w:id="2"/></w:r>', run("sails at ten")),
    "nested.docx": word(
        f"{run('The ')}<w:ins><w:smartTag>{run('ferry ')}</w:smartTag></w:ins>"
        "<w:del><w:r><w:delText>sank </w:delText></w:r></w:del>"
        f"<w:hyperlink><w:ins>{run('sails at ten')}</w:ins></w:hyperlink>"
    ),
    "a.pptx": zipped(
        {
            "_rels/.rels": related("officeDocument", "ppt/presentation.xml"),
            "ppt/presentation.xml": f'<p:presentation {SLIDES}><p:sldIdLst><p:sldId id="256" r:id="r1"/></p:sldIdLst>'
            "</p:presentation>",
            "ppt/_rels/presentation.xml.rels": related("slide", "slides/slide1.xml"),
            "ppt/slides/slide1.xml": f"<p:sld {SLIDES}><p:cSld><p:spTree><p:sp><p:txBody><a:p><a:r>"
            "<a:t>The ferry sails at ten</a:t></a:r></a:p></p:txBody></p:sp></p:spTree></p:cSld></p:sld>",
        }
    ),
    "a.odt": open_document(
        "<text:h>The ferry</text:h>"
        "<text:list><text:list-item><text:p>sails at ten</text:p></text:list-item></text:list>"
    ),
    "comments.odt": open_document(
        f'<text:p>The {COMMENT}ferry<office:annotation-end office:name="c"/> sails at{COMMENT} ten</text:p>'
    ),
    "a.epub": zipped(
        {
            "mimetype": "application/epub+zip",
            "META-INF/container.xml": '<container><rootfiles><rootfile full-path="a.opf"/></rootfiles></container>',
            "a.opf": '<package><manifest><item id="c" href="c.xhtml" media-type="application/xhtml+xml"/></manifest>'
            '<spine><itemref idref="c"/></spine></package>',
            "c.xhtml": "<html><body><p>The <b>fer</b>ry</p><blockquote><p>sails at ten</p></blockquote></body></html>",
        }
    ),
    "a.rtf": rb"{\rtf1\ansi The {\b ferry}\par sails at ten}",
    "rtf named.doc": rb"{\rtf1\ansi The ferry sails at ten}",
    "a.ipynb": json.dumps(
        {
            "cells": [
                {"cell_type": "markdown", "source": ["The ferry\n", "sails"]},
                {"cell_type": "code", "source": "at ten", "outputs": [{"data": {"image/png": "iVBORw0K"}}]},
            ]
        }
    ),
    "a.md": f"The ferry data:image/png;base64,{'iVBORw0K' * 12}+/== sails at ten",
}


def text_of(path):
    return " ".join(" ".join(document.plain() for document in documents(Source(path=str(path)))).split())


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_its_text_alone_and_in_an_archive(tmp_path, name):
    assert text_of(write(tmp_path, {name: FORMS[name]})) == "The ferry sails at ten"
    assert text_of(write(tmp_path, {"all.zip": zipped({name: FORMS[name]})})) == "The ferry sails at ten"


PAGE = f"<style>p {{ margin: 0 }}</style><p>The café {'on the ferry ' * 9}opens at ten</p>"


@pytest.mark.parametrize(
    ("name", "save"), [("a.doc", web_archive), ("a.mht", web_archive), ("a.docx", web_archive), ("a.doc", str.encode)]
)
def test_a_page_that_is_exported_to_word_gives_its_text(tmp_path, name, save):
    assert text_of(write(tmp_path, {name: save(PAGE)})) == f"The café {'on the ferry ' * 9}opens at ten"


def test_the_xml_of_word_2003_is_refused_as_such(tmp_path):
    content = f'<?xml version="1.0"?><w:wordDocument {W}><w:p>{run("The fer")}{run("ry")}</w:p></w:wordDocument>'
    with pytest.raises(InputError, match=r"a\.doc is XML.*save it as docx"):
        text_of(write(tmp_path, {"a.doc": content}))


@pytest.mark.parametrize(
    "content",
    [
        rb"The ferry sails at {\deleted\revauthdel1 nine}ten",
        rb"The ferry {\deleted sank {\b twice} and }sails at ten",
        rb"The \deleted old \deleted0 ferry sails at \deleted nine\plain ten",
        rb"{\mvf at ten }The ferry sails {\mvt at ten}",
        rb"The ferry {\strike sails} at {\deleted nine}{\striked1 ten}",
    ],
)
def test_an_rtf_loses_its_tracked_deletions_and_nothing_else(tmp_path, content):
    assert text_of(write(tmp_path, {"a.rtf": rb"{\rtf1\ansi %s}" % content})) == "The ferry sails at ten"


def test_a_path_in_an_rtf_is_no_deletion(tmp_path):
    assert text_of(write(tmp_path, {"a.rtf": rb"{\rtf1\ansi See C:\\deleted now}"})) == r"See C:\deleted now"


def test_an_old_doc_loses_its_tracked_deletions():
    """The sample has one in a heading, one in bold in a table, and one in a paragraph."""
    assert text_of(SAMPLES / "tracked.doc.xz") == "The ferry sails at ten"


def test_an_old_doc_without_deletions_keeps_struck_text_and_gives_no_warning(caplog):
    assert text_of(SAMPLES / "struck.doc.xz") == "The ferry sails at ten"
    assert not caplog.messages


def test_an_old_doc_whose_text_box_is_not_read_is_named(caplog):
    assert text_of(SAMPLES / "boxed.doc.xz") == "The ferry sails at ten"
    assert "boxed.doc.xz has a text box" in caplog.text


def test_a_data_uri_that_prose_quotes_stays(tmp_path):
    text = "The address began with data:text/html;base64,PGh0bWw+PGJvZHk and not with https."
    assert text_of(write(tmp_path, {"report.txt": text})) == text


def pdf(*contents, field=""):
    """A page for each of `contents`. /A is Helvetica, and /B a font that does not say which letters its glyphs are."""
    fonts = (
        "/A<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>"
        "/B<</Type/Font/Subtype/Type0/Encoding/Identity-H/DescendantFonts[<</Type/Font/Subtype/CIDFontType2/BaseFont/X>>]>>"
    )
    pages = range(4, 4 + 2 * len(contents), 2)
    form = f"/AcroForm<</Fields[3 0 R]/DA(/A 10 Tf)/DR<</Font<<{fonts}>>>>>>" if field else ""
    objects = [
        f"<</Type/Catalog/Pages 2 0 R{form}>>",
        f"<</Type/Pages/Count {len(pages)}/Kids[{' '.join(f'{page} 0 R' for page in pages)}]>>",
        f"<</Type/Annot/Subtype/Widget/FT/Tx/T(a)/V({field})/F 4/Rect[20 20 200 40]>>",
    ]
    for page, content in zip(pages, contents, strict=True):
        stream = f"BT /A 10 Tf 12 TL 20 200 Td {content} ET"
        objects += [
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 300 300]/Resources<</Font<<{fonts}>>>>/Contents {page + 1} 0 R"
            f"{'/Annots[3 0 R]' if field else ''}>>",
            f"<</Length {len(stream)}>>\nstream\n{stream}\nendstream",
        ]
    body = "".join(f"{number} 0 obj\n{content}\nendobj\n" for number, content in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R>>\n%%EOF".encode("latin-1")


def test_a_pdf_form_has_what_was_typed_into_it(tmp_path):
    assert text_of(write(tmp_path, {"a.pdf": pdf("(Cargo:) Tj", field="Salted cod")})) == "Cargo: Salted cod"


def test_an_accent_that_is_drawn_apart_joins_its_letter_and_an_apostrophe_does_not(tmp_path):
    content = "[(cr) -111 (`) 444 (eme, fac) 416 (\xb8) -83 (ade, l\xb4eau)] TJ"
    assert text_of(write(tmp_path, {"a.pdf": pdf(content)})) == "crème, façade, l\xb4eau"


def test_a_word_that_a_line_breaks_is_one_token_and_keeps_the_place_of_its_hyphen(tmp_path):
    text = text_of(write(tmp_path, {"a.pdf": pdf("(The night fer-) Tj T* (ry sails) Tj")}))
    assert text == "The night fer\xadry sails" and tokenise(text)[2] == "ferry"


def test_a_page_whose_font_has_no_letters_is_named_and_left_out(tmp_path, caplog):
    garbled = "/B 10 Tf <" + "".join(f"{ord(letter) - 29:04x}" for letter in "Mind the gap, please.") + "> Tj"
    write(tmp_path, {"a.pdf": pdf("(Tides) Tj", garbled), "b.pdf": pdf(garbled), "c.txt": "Ropes"})
    assert text_of(tmp_path) == "Tides Ropes"
    first, second = caplog.messages
    assert "a.pdf" in first and "page 2" in first and "b.pdf" in second and "OCR" in second
