"""Whichever way a batch is split, it gets the ids of the tokenizer.json."""

import string
import sys
import tempfile

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from tokenizers import AddedToken, Tokenizer, normalizers, pre_tokenizers
from tokenizers.models import WordPiece

from domainvec.core.texts import Texts
from domainvec.encode.fitted import word_encoder
from domainvec.encode.teacher import Teacher
from domainvec.read.space import Space
from domainvec.serve.splitter import Splitter, with_narrowing
from domainvec.serve.wordpiece import word_piece
from support import models

SCRIPTS = "éÉßİıΣσςЯя好한\u1112\u1161\u11abがｶﾞกักकिشّמֶ²ﬁ’…™ⓐⒶ😀"
SPACES_AND_MARKS = " \t\n\r\x00\x1c\x7f\x85\xa0\xad\u2028\u3000\u200b\u200d\ufe0f\ufffd\u0301\u0323\u0640"
NEW_IN_UNICODE = "\u061d\u07fd\u0890\u2e43\u166d\u0378\U0001fae8"
PARTS = ["zoo", "net", "Zoo", "ba", "a", "A", ".", " ", " ", "~", "m", "##", "[UNK]", "[unk]", "a" * 99, "я" * 99]
PARTS += ["\x1b[1 m", "\x1b[", "\x1b]8;a b\x07", "\ud800", models.full_width("Zoo1")]
PART = st.sampled_from(PARTS) | st.sampled_from(SCRIPTS + SPACES_AND_MARKS + NEW_IN_UNICODE) | st.characters()
ODD_TEXTS = st.lists(st.lists(PART, max_size=8).map("".join), max_size=12)


def bert(**options):
    letters = dict.fromkeys(string.ascii_letters + string.digits + SCRIPTS[:-1] + "\u0301\u0323\u0640")
    pieces = ["[PAD]", "[UNK]", "zoo", "net", "##ba", ".", "#", "~", *letters, *(f"##{one}" for one in letters)]
    made = Tokenizer(WordPiece({piece: at for at, piece in enumerate(pieces)}, unk_token="[UNK]"))
    made.normalizer = normalizers.BertNormalizer(**options)
    made.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    made.add_special_tokens(["[PAD]", "[UNK]"])
    made.add_tokens(["😀"])
    return made


@pytest.fixture(scope="module")
def tokenisers(tmp_path_factory):
    """Each is as a student's folder would hold it."""
    with_a_word, with_nfkc = bert(), bert()
    with_a_word.add_tokens([AddedToken("zooba", normalized=True)])
    with_nfkc.normalizer = normalizers.Sequence([normalizers.NFKC(), normalizers.BertNormalizer()])
    teachers = {
        "uncased": bert(),
        "cased": bert(lowercase=False),
        "with accents": bert(strip_accents=False, handle_chinese_chars=False),
        "with an added word": with_a_word,
        "with NFKC": with_nfkc,
        **{kind: models.tokeniser(kind) for kind in models.KINDS},
    }
    words = ["zoo", "net", "ba", "a", ".", "m", "\u03c3", "2", "好"]
    found = {"ours": word_encoder(Space(words, np.ones((len(words), 2), np.float32)), {}).tokeniser}
    for name, made in teachers.items():
        folder = tmp_path_factory.mktemp("teacher")
        made.save(str(folder / "tokenizer.json"))
        found[name] = Teacher(folder).tokeniser
    return {name: with_narrowing(tokeniser) for name, tokeniser in found.items()}


@pytest.fixture(scope="module")
def pairs(tokenisers):
    return {name: (Splitter(tokeniser), Tokenizer.from_str(tokeniser)) for name, tokeniser in tokenisers.items()}


def lists(batch):
    return [row.tolist() for row in batch.rows()]


@settings(max_examples=100)
@given(texts=ODD_TEXTS)
@example(texts=[f"zoo{chr(code)}ba {chr(code)}" for code in range(0x900)])
@example(texts=["Zooba, net é 😀 " * 2000])
def test_a_batch_has_the_ids_that_the_file_gives_each_text(pairs, texts):
    valid = [text.encode(errors="replace").decode() for text in texts]
    for name, (splitter, tokeniser) in pairs.items():
        expected = [tokeniser.encode(text, add_special_tokens=False).ids for text in valid]
        assert lists(splitter(Texts(texts))) == expected, name


def test_berts_kind_and_our_own_words_take_their_fast_ways(pairs):
    quick = [name for name, (splitter, _) in pairs.items() if splitter._word_piece]
    assert quick == ["uncased", "cased", "with accents", "wordpiece"]
    assert all(map(pairs["uncased"][0]._word_piece._is_safe, string.ascii_letters + " .\né好😀"))
    assert [name for name, (splitter, _) in pairs.items() if splitter._by_chunks] == ["ours"]


@pytest.mark.parametrize("lacking", ["tokie", "a folder to write in"])
def test_a_server_that_cannot_run_tokie_gives_the_same_ids(monkeypatch, tmp_path, lacking):
    if lacking == "tokie":
        monkeypatch.setitem(sys.modules, "tokie", None)
    else:
        monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "absent"))
    word_piece.cache_clear()
    splitter = Splitter(bert().to_str())
    word_piece.cache_clear()
    assert not splitter._word_piece
    assert lists(splitter(Texts(["Zooba.", "net"]))) == [[2, 4, 5], [3]]
