"""Each form of a corpus gives the same tokens as the clean one."""

import bz2
import gzip
import json
import lzma
from xml.sax.saxutils import escape

import pandas as pd
import pyarrow.ipc
import pytest
from backports import zstd

from domainvec.core.tokeniser import tokenise
from domainvec.errors import InputError
from domainvec.read.files import file
from domainvec.read.files.documents import documents
from domainvec.read.text.corpus import Corpus
from domainvec.read.text.reading import read_corpus
from domainvec.settings import Source
from domainvec.study.digests import data_digest
from support import world
from support.files import arrow, ods, tar, write, zipped

TEXTS = ["The café runs cmd.exe; it’s “naïve”.", 'She said "no, thanks" & left.', "NA", "Patch CVE-2012-0158 now"]
CLEAN = [tokenise(text) for text in TEXTS]
LINES = "\n".join(TEXTS)
AS_FILES = {f"docs/{number}.txt": text.encode() for number, text in enumerate(TEXTS)}
STRAYS = {"docs/.DS_Store": b"\0\0\0\1Bud1", "docs/logo.png": b"\x89PNG\r\n\x1a\n\0\0", "__MACOSX/._0.txt": b"\0\5"}
STRAYS_ADDED_BY_TOOLS = {".git/index": b"1", "docs/.ipynb_checkpoints/0.txt": b"2", "docs/Thumbs.db": b"3"}
COMPRESSIONS = {"": bytes, ".gz": gzip.compress, ".bz2": bz2.compress, ".xz": lzma.compress}


def page(text):
    return f"<!DOCTYPE html><html><head><style>p {{}}</style><script>x=1</script></head><body><p>{escape(text)}</p>"


def wiki_page(text, extra="<ns>0</ns>"):
    return f"<page><title>T</title>{extra}<revision><text>{escape(text)}</text></revision></page>"


FRAME = pd.DataFrame({"id": range(len(TEXTS)), "text": TEXTS})
FORMS = {
    "lines.txt": LINES.encode(),
    "bom.txt": LINES.encode("utf-8-sig"),
    "windows.txt": LINES.replace("\n", "\r\n\r\n").encode("cp1252"),
    "notepad.txt": LINES.encode("utf-16"),
    "no suffix, é": LINES.encode(),
    "records.jsonl": "\n\n".join(json.dumps({"id": 1, "Text": text}) for text in TEXTS).encode(),
    "array.json": FRAME.to_json(orient="records", indent=1).encode(),
    "table.csv": FRAME.to_csv(index=False).encode(),
    "semicolons.CSV": ("My notes\n\n" + FRAME.to_csv(index=False, sep=";")).encode("cp1252"),
    "table.tsv": FRAME.to_csv(index=False, sep="\t").encode(),
    "table.parquet": FRAME.to_parquet(),
    "table.feather": arrow(pyarrow.Table.from_pandas(FRAME), pyarrow.ipc.new_file),
    "table.ods": ods([["id", "text"], *FRAME.values]),
    "table saved as text.xls": LINES.encode(),
    "files.tar": tar(AS_FILES | STRAYS),
    "files.zip": zipped(AS_FILES | STRAYS),
    "nested.tar": tar({f"{name}.gz": gzip.compress(content) for name, content in AS_FILES.items()}),
    "pages.zip": zipped({f"{number}.html": page(text) for number, text in enumerate(TEXTS)}),
    "wiki_00": "".join(f'<doc id="1" title="T">\n{escape(text)}\n</doc>\n' for text in TEXTS).encode(),
    "wiki_01": "\n".join(json.dumps({"id": "1", "title": text[:2], "text": text}) for text in TEXTS).encode(),
    "dump.xml": (
        '<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.10/">'
        + "".join(wiki_page("{{Infobox|a=b}}" + text.replace("now", "[[Time|now]]<ref>x</ref>")) for text in TEXTS)
        + wiki_page("#REDIRECT [[T]]", "<ns>0</ns><redirect/>")
        + wiki_page("talk", "<ns>1</ns>")
        + "</mediawiki>"
    ).encode(),
}


def tokens(path, **keys):
    return [tokenise(document.plain()) for document in documents(Source(path=str(path), **keys))]


@pytest.mark.parametrize("compression", COMPRESSIONS)
@pytest.mark.parametrize("name", FORMS)
def test_every_form_reads_like_the_clean_text(tmp_path, name, compression):
    path = write(tmp_path, {name + compression: COMPRESSIONS[compression](FORMS[name])})
    assert tokens(path) == CLEAN
    assert list(tmp_path.iterdir()) == [path]  # nothing was unpacked


@pytest.mark.parametrize("name", ["records.jsonl", "files.tar"])
def test_zstd_reads_like_the_clean_text(tmp_path, name):
    frames = zstd.compress(FORMS[name][:50]) + zstd.compress(FORMS[name][50:])
    assert tokens(write(tmp_path, {f"{name}.zst": frames})) == CLEAN


@pytest.mark.parametrize("pattern", ["", "docs/*.txt", "**/*"])
def test_a_folder_or_glob_reads_like_the_clean_text(tmp_path, pattern):
    write(tmp_path, AS_FILES | STRAYS)
    assert tokens(tmp_path / pattern) == CLEAN


def test_stray_files_are_counted_and_logged(tmp_path, caplog):
    write(tmp_path / "in", AS_FILES | STRAYS)
    read_corpus([Source(path=str(tmp_path / "in"))], tmp_path / "out")
    card = Corpus(tmp_path / "out").card
    assert (card["files"], card["files_skipped"], card["read"]) == (4, 3, {"documents": 4, "words": 16})
    assert all(name in caplog.text for name in STRAYS)


def test_members_choose_files_and_a_star_crosses_folders(tmp_path):
    path = write(tmp_path, {"a.tar": tar({"top/a/b/keep.txt": b"kept", "top/README": b"not"})})
    assert tokens(path, members="*/keep.txt") == [["kept"]]
    with pytest.raises(InputError, match="matches members"):
        tokens(path, members="*.csv")


@pytest.mark.parametrize("count", [30_000, 700_000])
def test_a_file_without_line_breaks_loses_no_words(tmp_path, count):
    words = [f"w{number}" for number in range(count)]
    found = tokens(write(tmp_path, {"text8": " ".join(words).encode()}))
    assert len(found) > 1
    assert [word for document in found for word in document] == words


@pytest.mark.parametrize(
    "start",
    ["BMW sells cars", "MZ is a header", "GIF89a is old", "RIFF on a theme", "ID3 tags", "x " * 128 + "mustard"],
)
def test_text_that_starts_like_a_binary_format_is_text(tmp_path, start):
    assert tokens(write(tmp_path, {"a.txt": start.encode()})) == [tokenise(start)]


def test_text_that_starts_like_a_bitmap_may_be_in_another_encoding(tmp_path):
    text = "BMW fährt schön über die Straße"
    assert tokens(write(tmp_path, {"a.txt": text.encode("cp1252")})) == [tokenise(text)]


def test_a_json_array_past_the_limit_is_refused_with_the_way_out(tmp_path, monkeypatch):
    monkeypatch.setattr("domainvec.read.files.records.MAX_JSON_BYTES", 20)
    with pytest.raises(InputError, match=r"a\.json is JSON over the limit.*JSON Lines"):
        tokens(write(tmp_path, {"a.json": FRAME.to_json(orient="records")}))


def test_an_accent_long_after_a_plain_start_is_read(tmp_path):
    assert tokens(write(tmp_path, {"a.txt": ("plain words " * 400_000 + "\ncafé").encode()}))[-1] == ["café"]


def test_another_encoding_can_be_named(tmp_path):
    assert tokens(write(tmp_path, {"a.txt": "привет мир".encode("koi8-r")}), encoding="koi8-r") == [["привет", "мир"]]


def test_a_named_encoding_makes_no_text_of_strays(tmp_path):
    write(tmp_path, {"a.txt": "привет".encode("koi8-r"), "b.txt": "мир".encode("koi8-r"), "c.docx": zipped(AS_FILES)})
    assert tokens(tmp_path, encoding="koi8-r") == [["привет"], ["мир"]]


def test_a_row_that_holds_a_columns_name_is_not_the_header(tmp_path):
    path = write(tmp_path, {"a.csv": b"Text,,\n,type,text\n0,text,hello\n1,image,there"})
    assert tokens(path) == [["hello"], ["there"]]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("metadata.json", b"[1]"),
        ("costs.csv", b"item,cost\nsand,3"),
        ("old.zip", zipped(AS_FILES)[:-40]),
        ("old.txt.xz", lzma.compress(LINES.encode())[:-20]),
        ("slides.pptx", b"PK"),
        ("notes.ipynb", b"[]"),
        ("letter.pages", zipped({"index.xml": "<a>layout</a>"})),
        ("note.msg", bytes(range(256))),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_odd_file_among_many_is_named_in_a_warning_and_stops_nothing(tmp_path, caplog, name, content):
    write(tmp_path, AS_FILES | {f"docs/{name}": content})
    assert tokens(tmp_path) == CLEAN
    assert [name in record.message for record in caplog.records if record.levelname == "WARNING"] == [True]


def test_only_files_that_are_read_change_a_folders_digest(tmp_path):
    digests = []
    for members in (AS_FILES, STRAYS_ADDED_BY_TOOLS, {"docs/0.txt": b"edited"}):
        write(tmp_path, members)
        digests.append(data_digest([str(tmp_path)]))
    assert digests[0] == digests[1] != digests[2]


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("a.tar.gz", gzip.compress(tar(AS_FILES))[:-30], "truncated or damaged"),
        ("a.tar", tar(AS_FILES)[:2048], "truncated or damaged"),
        ("a.zip", zipped(AS_FILES)[:-40], "truncated or damaged"),
        ("a.txt.xz", lzma.compress(LINES.encode())[:-20], "truncated or damaged"),
        ("a.txt.zst", zstd.compress(LINES.encode())[:-5], "truncated or damaged"),
        ("b.txt.zst", zstd.compress(LINES.encode())[:4] + bytes(range(255, 0, -1)), "truncated or damaged"),
        ("a.feather", FORMS["table.feather"][:-20], "truncated or damaged"),
        ("a.ods", FORMS["table.ods"][:-20], "truncated or damaged"),
        ("a.parquet", FORMS["table.parquet"][:-20], "truncated or damaged"),
        ("dump.xml", FORMS["dump.xml"][:-20], "truncated or damaged"),
        ("wiki_00", FORMS["wiki_00"][:-10], "line 10 never ends"),
        ("a.jsonl", b'{"text": "fine"}\n{"text": "cut', "line 2 is not a JSON object"),
        ("a.json", b'[{"text": "fine"},\n{"text": "cut', "is not whole JSON .*line 2"),
        ("a.csv", b"id,body\n1,words", r'no column "text" \(it has: id, body\)'),
        ("a.pdf", b"%PDF-1.4\n", "does not hold text"),
        ("a.txt", b"", "holds no words"),
        ("a.txt", b"... !\n\n", "holds no words"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_corpus_is_named(tmp_path, name, content, words):
    with pytest.raises(InputError, match=words) as error:
        read_corpus([Source(path=str(write(tmp_path, {name: content})))], tmp_path / "out")
    assert name in str(error.value)


def test_a_document_past_the_limit_is_refused(tmp_path):
    path = write(tmp_path, {"a.jsonl.gz": gzip.compress(b'{"text": "' + b"a " * file.MAX_DOCUMENT_BYTES, 1)})
    with pytest.raises(InputError, match="line 1 holds a document over the limit of 50 MB"):
        tokens(path)


def test_a_wrong_sha256_is_refused(tmp_path):
    with pytest.raises(InputError, match="has the sha256"):
        read_corpus([Source(path=str(write(tmp_path, {"a.txt": b"words"})), sha256="0" * 64)], tmp_path / "out")


def test_the_stored_corpus_does_not_depend_on_the_threads(tmp_path):
    path = write(tmp_path, {"a.txt": "\n".join(world.documents(0, ["zoo", "law"], 900, 1000)).encode()})
    for threads in (1, 2):
        read_corpus([Source(path=str(path))], tmp_path / str(threads), threads)
    one, two = ({file.name: file.read_bytes() for file in (tmp_path / name).iterdir()} for name in "12")
    assert one == two
    assert Corpus(tmp_path / "2").card["read"] == {"documents": 900, "words": 900_000}
