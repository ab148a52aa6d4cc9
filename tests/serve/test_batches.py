"""Whole batches, and what is kept between them, give what each text gives alone."""

import pickle
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import domainvec
from domainvec.core import arrays
from domainvec.core.arrays import ENTRY_BYTES, Batch, Memo, packed, rounded, unpacked
from domainvec.core.texts import Texts
from domainvec.core.tokeniser import tokenise
from domainvec.encode import teacher
from domainvec.serve.static_encoder import PairEncoder
from domainvec.serve.student_model import TunedTeacher, Windows
from domainvec.serve.transformer import Transformer
from support import models, world

PARTS = [
    "zoo",
    "net",
    "ba",
    "A",
    ".",
    " ",
    " ",
    "  ",
    "\n",
    "\x1c",
    "\xa0",
    "\u0301",
    "Σ",
    "²",
    "好",
    "[UNK]",
    "\ud800",
]
PARTS += ["\x1b[1 m", "\x1b[", "\x1b]8;a b\x07", "m", "~"]
ODD_TEXTS = st.lists(st.lists(st.sampled_from(PARTS), max_size=12).map("".join), max_size=6)
ROWS = st.lists(st.lists(st.integers(0, 4), max_size=9), max_size=7)
TEXTS = [*world.documents(5, [*world.TOPICS], 60, words=9), "", "quixley, Quixley! wyvqj"]


def lists(batch):
    return [row.tolist() for row in batch.rows()]


@pytest.fixture(scope="module")
def pickled():
    """A blend that has predicted nothing yet."""
    model = domainvec.TextClassifier(runs=1, epochs=1).fit(world.documents(1, ["zoo", "net"], 20), ["zoo", "net"] * 10)
    return pickle.dumps(model)


@given(ODD_TEXTS)
def test_a_batch_has_the_tokens_of_each_text(texts):
    assert Texts(texts).tokens == [*map(tokenise, texts)]


@given(ROWS)
def test_rows_are_summed_across_blocks(rows):
    table = np.arange(10, dtype=np.float32).reshape(5, 2)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(arrays, "NUMBERS_AT_ONCE", 6)
        assert Batch.of(rows).sums(table).tolist() == [table[row].sum(axis=0).tolist() for row in rows]


def test_texts_of_like_lengths_are_grouped_up_to_a_number_of_tokens():
    groups = arrays.like_lengths(np.array([3, 50, 200, 45, 48, 0]), 100)
    assert [group.tolist() for group in groups] == [[2], [1, 4], [3], [0, 5]]


def test_the_tuned_teacher_gives_a_long_text_the_mean_of_its_windows():
    tokeniser = models.tokeniser("wordpiece")
    table = np.zeros((tokeniser.get_vocab_size(), 2), np.float32)
    table[[tokeniser.token_to_id("the"), tokeniser.token_to_id("of")]] = np.eye(2)
    windows = Windows(tokeniser.to_str(), [], [], room=1)
    tuned = TunedTeacher(windows, lambda batch: batch.sums(table), np.zeros(2), np.eye(2))
    np.testing.assert_allclose(tuned.logits(["the " * 3 + "of " * 4, "of"]), [[0.6, 0.8], [0, 1]], atol=1e-6)


def test_a_text_has_rows_for_its_tokens_and_for_its_own_known_pairs():
    start_0, pair_0_1, end_1 = 2 * 3 + 0, 0 * 3 + 1, 1 * 3 + 2  # with two tokens, a text's edge is the third
    encoder = PairEncoder("", np.zeros((5, 1), np.float32), np.array([pair_0_1, end_1, start_0]), np.zeros(1))
    assert lists(encoder.rows(Batch.of([[0, 1], [0], [1], [], [1, 0]]))) == [
        [0, 1, 4, 2, 3],
        [0, 4],
        [1, 3],
        [],
        [1, 0],
    ]


def test_a_memo_works_out_a_word_once():
    memo, asked = Memo(), []
    for words in (["a", "b"], ["b", "c", "a"]):
        assert memo(words, lambda new: asked.extend(new) or map(str.upper, new)) == [*map(str.upper, words)]
    assert asked == ["a", "b", "c"]


def test_a_full_memo_keeps_only_the_last_batch():
    memo, asked = Memo(3 * (ENTRY_BYTES + 2)), []
    for words in ("abc", "ad", "abd"):
        memo([*words], lambda new: asked.extend(new) or new)
    assert "".join(asked) == "abcdb"


def test_a_batch_beyond_a_memos_limit_is_not_kept():
    memo, asked = Memo(1000), []
    for _ in range(2):
        memo(["long" * 200], lambda new: asked.extend(new) or new)
    assert len(asked) == 2


@pytest.mark.slow
def test_a_text_scores_the_same_alone_and_after_other_texts(pickled):
    model = pickle.loads(pickled)
    alone = [model.predict_proba([text])[0] for text in TEXTS[::-1]][::-1]
    np.testing.assert_allclose(alone, pickle.loads(pickled).predict_proba(TEXTS), atol=1e-6)


@pytest.mark.slow
def test_threads_agree_while_the_memos_overflow(pickled, monkeypatch):
    expected, model, interval = (
        pickle.loads(pickled).predict_proba(TEXTS),
        pickle.loads(pickled),
        sys.getswitchinterval(),
    )
    monkeypatch.setattr("domainvec.core.arrays.ENTRY_BYTES", 500_000)
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(4) as threads:
            found = np.vstack([*threads.map(model.predict_proba, TEXTS)])
    finally:
        sys.setswitchinterval(interval)
    np.testing.assert_allclose(found, expected, atol=1e-6)


@pytest.mark.slow
def test_a_pickle_has_no_word_of_what_was_predicted(pickled):
    model = pickle.loads(pickled)
    model.predict(TEXTS), model.vectors_.transform(TEXTS)
    assert b"wyvqj" not in pickle.dumps(model)


@pytest.mark.slow
@pytest.mark.parametrize(
    "opened", [Transformer, lambda folder: teacher.Teacher(folder).transformer], ids=["torch", "onnx"]
)
def test_the_teachers_batches_give_each_text_its_own_vector(tmp_path, opened):
    reader = opened(models.write_sentence_encoder(tmp_path / "model"))
    texts, reader.tokens_at_once = [text[: 3 + 7 * at % 50] for at, text in enumerate(TEXTS[:12])], 40
    cosines = reader(texts) @ np.vstack([reader([text]) for text in texts]).T
    assert cosines.argmax(axis=1).tolist() == [*range(len(texts))] and cosines.diagonal().min() > 0.999


@pytest.mark.parametrize("width", [1, 30, 31])
def test_a_rounded_table_is_close_and_is_stored_exactly_in_half_a_byte_a_number(width):
    table = (np.random.default_rng(0).normal(size=(700, width)) * np.logspace(-8, 3, 700)[:, None]).astype(np.float32)
    table[0] = 0
    close = rounded(table)
    assert (abs(close - table) <= abs(table).max(axis=1, keepdims=True) / 13.9).all()
    assert packed(close)["table"].nbytes == 700 * -(-width // 2) and np.array_equal(unpacked(packed(close)), close)
