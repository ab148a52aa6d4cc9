"""Text as people hold it: PDF, Word, XML, a token per line, other encodings, and the rows for `predict`."""

import gzip
import io
import subprocess
import sys
import tracemalloc
import zipfile

import docx
import numpy as np
import openpyxl
import pytest
from matplotlib.figure import Figure

from domainvec.errors import InputError
from domainvec.read.files import file
from domainvec.read.files.documents import documents
from domainvec.read.files.given_texts import read_texts
from domainvec.read.text.corpus import Corpus
from domainvec.read.text.reading import read_corpus
from domainvec.settings import Source
from support import world
from support.files import SAVED, write, zipped

SENTENCES = ["The night ferry sails at ten .", "Its deck was wet .", "We saw no whales today ."]


def texts(path, **keys):
    return [" ".join(document.plain().split()) for document in documents(Source(path=str(path), **keys))]


def stored(path, tmp_path):
    read_corpus([Source(path=str(path))], tmp_path / "corpus")
    return Corpus(tmp_path / "corpus")


def pdf(*lines):
    figure, stream = Figure(), io.BytesIO()
    for number, line in enumerate(lines):
        figure.text(0.1, 0.9 - number / 25, line)
    figure.savefig(stream, format="pdf")
    return stream.getvalue()


def word():
    document, stream = docx.Document(), io.BytesIO()
    paragraph = document.add_paragraph("The night fer")
    paragraph.add_run("ry sails").bold = True
    document.add_table(1, 2).cell(0, 1).text = "at ten"
    document.save(stream)
    return stream.getvalue()


def test_pdf_and_word_files_are_documents(tmp_path):
    files = {"in/a.PDF": pdf("The night ferry", "sails at ten"), "in/b.docx": word()}
    write(tmp_path, files | {"in.zip": zipped(files)})
    assert texts(tmp_path / "in") == texts(tmp_path / "in.zip") == ["The night ferry sails at ten"] * 2


def test_a_scan_among_other_files_is_named_and_skipped(tmp_path, caplog):
    scan = write(tmp_path / "in", {"a.txt": "some words", "b.docx": word()[:500], "scan.pdf": pdf()})
    assert stored(tmp_path / "in", tmp_path).card["files_skipped"] == 2
    assert "scan.pdf does not hold text, so it may be a scan" in caplog.text
    with pytest.raises(InputError, match="Run OCR"):
        texts(scan)


ARTICLE = """<?xml version="1.0"?>
<!DOCTYPE article SYSTEM "absent.dtd">
<article><front><article-id>77</article-id><title>On <italic>E</italic>els</title></front><body>
<p>H<sub>2</sub>O&nbsp;is wet</p><p><![CDATA[if a < b]]></p></body><back><ref-list>Smith</ref-list></back></article>
"""


@pytest.mark.parametrize("way", SAVED)
def test_an_xml_article_is_its_prose(tmp_path, way):
    assert texts(write(tmp_path, {"a.NXML": SAVED[way](ARTICLE)})) == ["On Eels H2O is wet if a < b"]


def test_an_xml_collection_has_a_document_for_each_record(tmp_path):
    content = "<set>" + "".join(f"<note><body>{text}</body></note>" for text in SENTENCES) + "</set>"
    assert texts(write(tmp_path, {"a.xml": content})) == SENTENCES
    with pytest.raises(InputError, match="truncated or damaged"):
        texts(write(tmp_path, {"a.xml": content[:-20]}))


@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("a.tsv", "{word}\tO"),
        ("a.txt", "{word} NN B-np O"),
        ("a.conll", "{word} NNS"),
        ("a.txt", "{word}"),
        ("a.conllu", "{n}\t{word}\t_\tNOUN\t_"),
    ],
)
def test_a_token_on_each_line_gives_sentences(tmp_path, name, line):
    content = "\n".join("".join(line.format(n=n, word=w) + "\n" for n, w in enumerate(s.split(), 1)) for s in SENTENCES)
    for way in SAVED.keys() - {"blank rows"}:  # there a blank row means something
        assert texts(write(tmp_path / way, {name: SAVED[way](content)})) == SENTENCES


def test_short_lines_of_verse_are_no_tagged_tokens(tmp_path):
    verse = "grey sea\nlong night\nslow boat\n\nwet deck\ncold hands\nno whales"
    assert texts(write(tmp_path, {"a.txt": verse})) == [line for line in verse.splitlines() if line]


def test_a_column_of_text_needs_no_header(tmp_path):
    path = write(tmp_path, {"a.txt": "".join(f"{n}::{text}\n" for n, text in enumerate(SENTENCES))})
    assert texts(path, separator="::", header=False) == texts(path, separator="::", text=2) == SENTENCES


def test_a_row_of_data_does_not_pass_for_the_header(tmp_path):
    path = write(tmp_path, {"a.csv": "no,kind,body\n7,photo,Look here\n8,text,When do we sail\n9,photo,And here\n"})
    with pytest.raises(InputError, match=r'no column "text" \(it has: no, kind, body\)'):
        texts(path)


def test_a_page_that_quotes_a_tag_keeps_it(tmp_path):
    corpus = stored(write(tmp_path, {"a.html": "<p>Write &lt;br&gt; there</p>"}), tmp_path)
    assert world.texts_of(corpus) == ["write < br > there"]


WRITTEN = {
    "cp1251": "Ночной паром уходит в десять часов, и палуба была мокрой",
    "cp1250": "Nocny prom odpływa o dziesiątej, a pokład był śliski i żółty. "
    "Pasażerowie siedzą więc w środku i piją gorącą herbatę",
    "cp1254": "Gece vapuru saat onda kalkıyor, güverte ıslaktı ve yağmur başladı",  # noqa: RUF001
    "shift_jis": "夜 の 船 は 十時 に 出発 します が 甲板 は 濡れて いました",
    "cp1252": "The night ferry sails at ten, and it serves crème. " + "The deck was wet. " * 20 + "It costs £9.",
}


@pytest.mark.parametrize("encoding", WRITTEN)
def test_a_guessed_encoding_is_said_once_and_recorded(tmp_path, caplog, encoding):
    write(tmp_path / "in", {f"{n}.txt": WRITTEN[encoding].encode(encoding) for n in range(3)} | {"3.txt": "plain \x12"})
    assert stored(tmp_path / "in", tmp_path).card["encodings"] == {encoding: 3}
    assert caplog.text.count("is not UTF-8") == 1
    assert texts(tmp_path / "in")[:3] == [WRITTEN[encoding]] * 3


def test_a_page_is_read_in_the_charset_that_it_declares(tmp_path):
    page = '<html><head><meta charset="iso-8859-7"></head><p>a λ b</p>'
    assert texts(write(tmp_path, {"a.html": page.encode("iso-8859-7")})) == ["a λ b"]


def test_members_may_be_a_list(tmp_path):
    write(tmp_path, {"a.txt": "one", "b.md": "two", "c.log": "three"})
    assert texts(tmp_path, members=["*.txt", "*.log"]) == ["one", "three"]


def test_a_zip_within_a_zip_is_decompressed_once(tmp_path, monkeypatch):
    random = np.random.default_rng(0)
    inner = zipped({f"{n}.txt": random.bytes(600_000).hex() for n in reversed(range(10))})
    path, sizes, read = write(tmp_path, {"a.zip": zipped({"inner.zip": inner})}), [], zipfile.ZipExtFile.read

    def counted(self, *size):
        data = read(self, *size)
        sizes.append(len(data) if self.name == "inner.zip" else 0)
        return data

    monkeypatch.setattr(zipfile.ZipExtFile, "read", counted)
    assert len(texts(path)) == 10
    assert sum(sizes) == len(inner) > file.HEAD_BYTES


@pytest.mark.parametrize("start", ["<mediawiki><page><revision><text>", '<doc id="1">\n', "<?xml?><a><b>"])
def test_a_page_past_the_limit_is_refused_before_it_fills_memory(tmp_path, monkeypatch, start):
    monkeypatch.setattr(file, "MAX_DOCUMENT_BYTES", 2_000_000)
    path = write(tmp_path, {"dump.gz": gzip.compress((start + ("word " * 200 + "\n") * 100_000).encode(), 1)})
    tracemalloc.start()
    with pytest.raises(InputError, match="over the limit of 2 MB"):
        texts(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 50_000_000


def test_a_workbook_with_broken_xml_is_named(tmp_path):
    stream = io.BytesIO()
    openpyxl.Workbook().save(stream)
    parts = {name: zipfile.ZipFile(stream).read(name) for name in zipfile.ZipFile(stream).namelist()}
    with pytest.raises(InputError, match=r"a\.xlsx is truncated or damaged"):
        texts(write(tmp_path, {"a.xlsx": zipped(parts | {"xl/worksheets/sheet1.xml": "<worksheet><sheetData><row"})}))


@pytest.mark.parametrize(
    ("name", "content", "keep", "kept"),
    [
        ("a.txt", "one\n\nthree\n", [], [[], [], []]),
        ("a.csv", "text\none\n\nthree\n", [], [[], [], []]),
        ("a.csv", "ID,text,x\n007,one,a\n8,,b\n9,three,c\n", ["x", "id"], [["a", "007"], ["b", "8"], ["c", "9"]]),
        (
            "a.jsonl",
            '{"text":"one","k":[1]}\n{"text":null,"k":2}\n{"text":"three","k":3}',
            ["k"],
            [["[1]"], ["2"], ["3"]],
        ),
    ],
)
def test_every_row_is_given_to_predict_with_its_kept_columns(tmp_path, name, content, keep, kept):
    found = list(read_texts(str(write(tmp_path, {name: content})), keep=keep))
    assert found == list(zip(["one", "", "three"], kept, strict=True))


def pipe(monkeypatch, text):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode("koi8-r"))))


def test_standard_input_may_be_a_table(monkeypatch):
    pipe(monkeypatch, "id,text\n1,да")
    assert list(read_texts("-", encoding="koi8-r", keep=["id"])) == [("да", ["1"])]


def test_reading_for_predict_imports_nothing_heavy():
    heavy = "{'numpy', 'pandas', 'pyarrow', 'openpyxl', 'gensim', 'sklearn', 'anydoc', 'pypdfium2'}"
    code = f"import sys, domainvec.read.files.given_texts; print(sorted({heavy} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"


def test_a_byte_order_mark_is_no_guess(tmp_path):
    write(tmp_path / "in", {"a.txt": "crème brûlée".encode("utf-8-sig")})
    assert "encodings" not in stored(tmp_path / "in", tmp_path).card
