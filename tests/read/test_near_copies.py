"""Which texts are near copies of each other, and which only look alike."""

import numpy as np
import pytest

from domainvec.read.labels.prepare import prepare_task, task_from_lists
from domainvec.read.labels.task import Task
from domainvec.read.text.copies import near_copies
from domainvec.settings import Source

LONG = "the night shift found that the second pump had leaked oil onto the floor of the cellar again"
FOOTER = " ".join(f"legal{n}" for n in range(60))


@pytest.mark.parametrize(
    ("text", "copy"),
    [
        ("Bad film.", "bad film !"),
        ("Bad film", "RT Bad film"),
        ("Bad film", "RT @ann_7: Bad film"),
        ("Win now https://a.example/1", "Win now http://b.example/xyz"),
        ("<< Salt >> blocks [[ ABC ]]1 and DEF", "[[ Salt ]] blocks ABC1 and << DEF >>"),
        ("<e1>Salt</e1> blocks ABC", "Salt blocks <e2>ABC</e2>"),
        ("fish &amp; chips", "fish & chips"),
        (LONG, LONG.replace("second", "third")),
        ("今天晚上送来的米饭已经完全凉了而且少了一份汤", "今天中午送来的米饭已经完全凉了而且少了一份汤"),
        ("เมื่อวานฝนตกหนักมากจนถนนหน้าบ้านท่วมและรถติดทั้งวัน", "เมื่อคืนฝนตกหนักมากจนถนนหน้าบ้านท่วมและรถติดทั้งวัน"),
        ("请看https://a.example/1很有用", "请看https://b.example/2很有用"),
        ("Job failed", "Job \x1b[31mfailed\x1b[0m"),
    ],
)
def test_a_near_copy_gets_the_position_of_the_first(text, copy):
    assert near_copies(["something else", text, "and more", copy]).tolist() == [0, 1, 2, 1]


def test_a_long_document_with_a_few_other_words_is_a_near_copy():
    one, other = np.random.default_rng(0).integers(5000, size=(2, 3000))
    edited = np.where(np.arange(3000) % 50, one, other)
    assert near_copies([" ".join(f"w{n}" for n in words) for words in (one, other, edited)]).tolist() == [0, 1, 0]


DIFFERENT = {
    "commands": [f"please turn the {room} lights {how}" for room in ("hall", "porch", "desk") for how in ("on", "off")],
    "a footer": [f"order {n} is late. {FOOTER}" for n in range(12)],
    "a template": [f"{LONG} {n}" for n in range(200)],
    "links alone": [f"https://site{n}.example/" for n in range(5)],
    "links in a template": [f"Please visit https://site{n}.example/" for n in range(50)],
    "punctuation": ["!", "?", "!!", ":-)", ":-(", "..."],
    "emoji": ["😀", "😡", "today 😀", "today 😡"],
    "text right after a link or a name": ["看www.a.example很好", "看www.a.example很差", "嗨 @ann好", "嗨 @ann差"],
    "nothing": [],
}


@pytest.mark.parametrize("name", DIFFERENT)
def test_texts_that_only_share_a_form_stay_apart(name):
    assert near_copies(DIFFERENT[name]).tolist() == list(range(len(DIFFERENT[name])))


def test_near_copies_share_a_fold_and_are_saved(tmp_path):
    texts = [f"film {n}." for n in range(60)] + [f"RT @ann: film {n}!" for n in range(30)]
    task = task_from_lists(texts, [n % 2 for n in range(90)])
    assert task.folds[:30].tolist() == task.folds[60:].tolist()
    task.save(tmp_path / "task.csv", tmp_path / "task.json")
    loaded = Task.load(tmp_path / "task.csv", tmp_path / "task.json")
    assert (loaded.copies.tolist(), loaded.card) == ([*range(60), *range(30)], task.card)


def test_no_chemprot_sentence_crosses_random_folds(shared_data):
    source = Source(path=str(shared_data / "benchmark/chemprot.tar.xz"), members="*/chemprot/*.txt")
    task = prepare_task([source], "random", None, 0)
    bare = ["".join(filter(str.isalnum, text)) for text in task.texts]
    assert len(set(zip(bare, task.folds, strict=True))) == len(set(bare)) < 4000
