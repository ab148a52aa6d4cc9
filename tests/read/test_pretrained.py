"""Each form of a vector file gives the same space as the clean one."""

import gzip
import zipfile
from pathlib import Path

import numpy as np
import pytest
from gensim.models import KeyedVectors
from gensim.models.fasttext import load_facebook_vectors
from gensim.test.utils import datapath

from domainvec.errors import InputError
from domainvec.read.pretrained import import_vectors, width
from domainvec.read.space import Space, write_word2vec
from domainvec.settings import Source

WORDS = ["the", "café", "2", ",", "nan"]
MATRIX = np.random.default_rng(0).normal(size=(5, 4)).astype(np.float32)
GLOVE = "".join(f"{word} {' '.join(map(str, row))}\n" for word, row in zip(WORDS, MATRIX, strict=True))


def by_gensim():
    vectors = KeyedVectors(4)
    vectors.add_vectors(WORDS, MATRIX)
    return vectors


def zipped(path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("glove.4d.txt", GLOVE)


def binary(*entries, count=None):
    rows = b"".join(word + b" " + np.array(row, "<f4").tobytes() + b"\n" for word, row in entries)
    return b"%d 2\n" % (count or len(entries)) + rows


FORMS = {
    "glove.txt": lambda path: path.write_bytes(GLOVE.encode()),
    "glove.txt.gz": lambda path: path.write_bytes(gzip.compress(GLOVE.encode())),
    "glove.zip": zipped,
    "windows.txt": lambda path: path.write_bytes((GLOVE + "\n").replace("\n", "\r\n").encode("utf-8-sig")),
    "tabs.tsv": lambda path: path.write_bytes(GLOVE.replace(" ", "\t").encode()),
    "fasttext.vec": lambda path: path.write_bytes(("5 4\n" + GLOVE.replace("\n", " \n")).encode()),
    "word2vec.txt": lambda path: by_gensim().save_word2vec_format(path),
    "word2vec.bin": lambda path: by_gensim().save_word2vec_format(path, binary=True),
    "word2vec.bin.gz": lambda path: by_gensim().save_word2vec_format(str(path), binary=True),
    "gensim.kv": lambda path: by_gensim().save(str(path)),
    "large.kv": lambda path: by_gensim().save(str(path), sep_limit=1),
}


def load(path, folder):
    import_vectors(Source(path=str(path)), folder / "space")
    return Space.load(folder / "space")


def load_bytes(tmp_path, content):
    (tmp_path / "vectors").write_bytes(content.encode() if isinstance(content, str) else content)
    space = load(tmp_path / "vectors", tmp_path)
    return dict(zip(space.words, space.matrix.tolist(), strict=True))


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_same_space(tmp_path, name):
    FORMS[name](tmp_path / name)
    space = load(tmp_path / name, tmp_path)
    assert (space.words, width(Source(path=str(tmp_path / name)))) == (WORDS, 4)
    assert np.array_equal(space.matrix, MATRIX)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("test_glove.txt", {"no_header": True}),
        ("lee_fasttext.vec", {}),
        ("euclidean_vectors.bin", {"binary": True}),
    ],
)
def test_real_files_read_as_gensim_reads_them(tmp_path, name, options):
    theirs, ours = KeyedVectors.load_word2vec_format(datapath(name), **options), load(datapath(name), tmp_path)
    words = [word for word in theirs.index_to_key if word.isascii() and word.islower()]
    assert len(words) > 40
    assert np.array_equal(ours.rows(words), theirs[words])


def test_a_cased_word_takes_its_lowercase_entry_or_else_its_most_frequent_spelling(tmp_path):
    found = load_bytes(tmp_path, "Apple 1 1\nParis 2 2\napple 3 3\nPARIS 4 4\nAPPLE 5 5\n")
    assert found == {"apple": [3, 3], "paris": [2, 2]}


def test_a_token_may_hold_spaces(tmp_path):
    found = load_bytes(tmp_path, "a 1 1\n. . . 2 2\nnew\xa0york 3 3\nroute 66 4.5 4.5\n\xa0 5 5\n")
    assert found == {"a": [1, 1], "._._.": [2, 2], "new_york": [3, 3], "route_66": [4.5, 4.5]}


def test_a_token_cut_in_mid_character_costs_no_other_word(tmp_path):
    found = load_bytes(tmp_path, binary(("café".encode()[:-1], [1, 2]), (b"tea", [3, 4])))
    assert found == {"caf\ufffd": [1, 2], "tea": [3, 4]}


def test_a_cut_token_costs_no_other_word_of_a_text_file_that_is_named_as_utf_8(tmp_path):
    (tmp_path / "a.txt").write_bytes("3 2\nnaïve 1 2\nçà 3 4\n".encode() + "café".encode()[:-1] + b" 5 6\n")
    import_vectors(Source(path=str(tmp_path / "a.txt"), encoding="utf-8"), tmp_path / "space")
    assert Space.load(tmp_path / "space").words == ["naïve", "çà", "caf\ufffd"]


def test_a_text_file_in_another_encoding_is_read_and_says_so(tmp_path, caplog):
    words = ["поезд", "вокзал", "билет", "дорога", "пассажир"]
    found = load_bytes(tmp_path, "".join(f"{word} 1 2\n" for word in words).encode("cp1251"))
    width(Source(path=str(tmp_path / "vectors")))
    assert list(found) == words
    assert caplog.text.count("is read as cp1251") == 1


def test_a_control_character_as_a_word_makes_no_binary_file(tmp_path):
    found = load_bytes(tmp_path, "21 2\n\x02 1.5 2.5\n" + "".join(f"w{n} 3.5 4.5\n" for n in range(20)))
    assert (found["\x02"], found["w0"]) == ([1.5, 2.5], [3.5, 4.5])


@pytest.mark.parametrize("name", ["lee_fasttext_new.bin", "crime-and-punishment.bin"])
def test_a_fasttext_model_gives_the_vectors_that_gensim_computes(tmp_path, name, monkeypatch):
    monkeypatch.setattr("domainvec.read.files.file.HEAD_BYTES", 1000)  # so that it is mapped, as a large one is
    (tmp_path / "model.bin.gz").write_bytes(gzip.compress(Path(datapath(name)).read_bytes()))
    theirs, ours = load_facebook_vectors(datapath(name)), load(tmp_path / "model.bin.gz", tmp_path)
    words = [word for word in theirs.index_to_key if word.isalpha() and word.islower()]
    assert len(words) > 40 and width(Source(path=datapath(name))) == theirs.vector_size
    assert np.allclose(ours.rows(words), theirs[words], atol=1e-6)


def test_a_fasttext_model_that_is_cut_short_is_named(tmp_path):
    with pytest.raises(InputError, match="truncated or damaged"):
        load_bytes(tmp_path, Path(datapath("lee_fasttext_new.bin")).read_bytes()[:60_000])


def test_numberbatch_gives_its_english_words(tmp_path):
    assert load_bytes(tmp_path, "3 2\n/c/de/gift 1 1\n/c/en/gift 2 2\n/c/en/ice_age 3 3\n") == {
        "gift": [2, 2],
        "ice_age": [3, 3],
    }


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("a 1 2\nb nan 2\n", "line 2 has nan"),
        ("a 1 2 3\nb 1 2\n", "line 2 has 2 numbers, but the first row has 3"),
        ("a 0.1 0.2\nb 0.1 0.2 0.3\n", "line 2 has 3 numbers, but the first row has 2"),
        ("2 3\na 1 2\nb 1 2\n", "line 2 has 2 numbers, but the header has 3"),
        ("3 2\na 1 2\nb 1 2\n", "line 1 promises 3 words, but the file has 2"),
        (binary((b"a", [1, 2]), (b"b", [3, 4]))[:-4], "promises 2 words, but the file has 1"),
        (binary((b"a", [1, np.inf])), "word 1 has nan or infinity"),
        ("Just a sentence.\n", "line 1 is not a word followed by numbers"),
        (b"\xba\x16\x4f\x2f\x0c\0\0\0", "truncated or damaged"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "does not hold word vectors"),
        ("", "holds no vectors"),
        ("/c/de/gift 1 1\n", "no words under /c/en/"),
    ],
    ids=range(12),
)
def test_bad_vectors_are_named(tmp_path, content, words):
    with pytest.raises(InputError, match=f"vectors.*{words}"):
        load_bytes(tmp_path, content)


@pytest.mark.parametrize("name", ["out.txt", "out.bin"])
def test_gensim_loads_an_export_exactly(tmp_path, name):
    write_word2vec(Space(WORDS, MATRIX), tmp_path / name)
    loaded = KeyedVectors.load_word2vec_format(tmp_path / name, binary=name.endswith("bin"))
    assert loaded.index_to_key == WORDS
    assert np.array_equal(loaded.vectors, MATRIX)
