"""Labelled texts that have been through a spreadsheet."""

import pytest

from domainvec import InputError
from domainvec.read.labels.labelled import read_sentences
from domainvec.read.spreadsheets import BOM
from domainvec.settings import Source

CHINESE = ["电梯又坏了", "门锁打不开", "今天送货很快", "包装已经破损"]
RUSSIAN = ["Лифт снова сломался", "Дверь не открывается", "Доставка была быстрой", "Коробка порвана"]
POLISH = ["Winda znów stoi", "Zamek się zaciął", "Paczka przyszła szybko", "Pudełko było mokre"]
GERMAN = ["Die Tür klemmt", "Der Aufzug fährt nicht", "Alles gut", "Danke sehr"]
CHAT = ["What???", "Really ??? no way", "see http://a.example/w?v=1", "www.a.example/?q=lift", "Is it? yes", "???"]


def read(folder, texts, **keys):
    table = "".join(f"{text},{at % 2}\n" for at, text in enumerate(texts))
    (folder / "labels.csv").write_text(f"text,label\n{table}", encoding="utf-8-sig")
    return [sentence.text for sentence in read_sentences([Source(path=str(folder / "labels.csv"), **keys)]).examples]


@pytest.mark.parametrize(
    ("texts", "page"),
    [(CHINESE, "cp1252"), (CHINESE, "gbk"), (RUSSIAN, "cp1251"), (GERMAN, "cp1252"), (GERMAN, "mac_roman")],
)
def test_texts_that_were_opened_in_a_code_page_are_refused(tmp_path, texts, page):
    with pytest.raises(InputError, match=r"labels\.csv came back garbled"):
        read(tmp_path, [text.encode().decode(page, "replace") for text in texts])


@pytest.mark.parametrize("texts", [CHINESE, RUSSIAN, POLISH])
def test_texts_that_were_saved_in_a_code_page_without_their_letters_are_refused(tmp_path, texts):
    with pytest.raises(InputError, match=r"labels\.csv came back with question marks"):
        read(tmp_path, [text.encode("cp1252", "replace").decode("cp1252") for text in texts])


@pytest.mark.parametrize("texts", [CHINESE, RUSSIAN, POLISH, GERMAN, CHAT, [*GERMAN * 3, "CafÃ© zu", "SchÃ¶n"]])
def test_sound_texts_and_a_few_marks_from_the_web_pass(tmp_path, texts):
    assert read(tmp_path, texts) == texts


def test_an_encoding_vouches_for_garbled_texts(tmp_path, caplog):
    assert read(tmp_path, ["CafÃ© zu", "SchÃ¶n"], encoding="utf-8") == ["CafÃ© zu", "SchÃ¶n"]
    assert "garbled" in caplog.text


def test_joined_files_may_each_start_with_a_byte_order_mark(tmp_path):
    (tmp_path / "a.csv").write_text(f"{BOM}text,label\nlift,a\n{BOM}text,label\ndoor,b\n", encoding="utf-8")
    examples = read_sentences([Source(path=str(tmp_path / "a.csv"))]).examples
    assert [sentence.text for sentence in examples] == ["lift", "door"]
