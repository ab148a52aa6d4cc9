"""The benchmark of few labels: its rivals, its pieces, and what its vectors may read."""

import numpy as np
import pandas as pd
import pytest

from benchmarks.few_labels import rivals, tasks
from benchmarks.pieces import Part, join_pieces, write_piece
from domainvec.read.labels.annotations import DEV, TEST, TRAIN
from support import models, world

TOPICS = ["zoo", "net", "sky"]


def part(seed, size):
    return Part(np.array(world.documents(seed, TOPICS, size, words=8), object), np.resize(TOPICS, size))


def accuracy(predict):
    test = part(1, 60)
    return np.mean(predict(list(test.texts)) == test.labels)


def test_tfidf_learns_three_topics_from_30_labels():
    assert accuracy(rivals.tfidf(part(0, 30))) > 0.9


@pytest.mark.slow
def test_wordllamas_vectors_load_from_its_wheel_and_carry_meaning():
    pytest.importorskip("wordllama", reason="needs the extra benchmark: make rivals")
    words = np.array("lion tiger zebra monkey wolf violin piano flute drum guitar".split(), object)  # noqa: SIM905
    predict = rivals.frozen(Part(words, np.repeat(["animal", "music"], 5)), rivals.wordllama_vectors())
    assert predict(["elephant", "trumpet"]).tolist() == ["animal", "music"]


@pytest.mark.slow
def test_setfit_learns_three_topics_from_30_labels(tmp_path):
    pytest.importorskip("setfit", reason="needs the extra benchmark: make rivals")
    models.write_sentence_encoder(tmp_path / "model")
    assert accuracy(rivals.setfit(part(0, 30), tmp_path / "model", steps=3)) > 0.6


def test_a_draw_has_the_classes_in_their_true_shares():
    whole = Part(np.arange(100).astype(object), np.repeat(["a", "b"], [80, 20]))
    draws = whole.draws(10, 2)
    assert [sorted(draw.labels) for draw in draws] == [["a"] * 8 + ["b"] * 2] * 2
    assert set(draws[0].texts) != set(draws[1].texts)


def test_a_piece_replaces_its_own_rows_of_the_published_table_and_no_others(tmp_path):
    def row(method, score):
        return {"dataset": "films", "labels": 50, "method": method, "draw": 0, "score": score}

    write_piece([row("blend", 0.5), row("setfit", 0.6)], table := tmp_path / "table.csv")
    write_piece([row("blend", 0.7)], piece := tmp_path / "piece.csv")
    join_pieces([piece], table)
    assert pd.read_csv(table).to_dict("records") == [row("blend", 0.7), row("setfit", 0.6)]


def test_the_unlabelled_text_has_no_dev_or_test_text_even_within_a_document(monkeypatch):
    def given(*texts):
        return Part(np.array(texts, object), np.zeros(len(texts)))

    held_out, other = "the plot drags on for far too long", "A second document says something else."
    parts = {TRAIN: given("a fine cast", "Dull Film"), DEV: given("dull film"), TEST: given(held_out)}
    monkeypatch.setattr(tasks, "parts", lambda *_: parts)
    monkeypatch.setattr(tasks, "_domain_text", lambda *_: [f"I saw it twice, and {held_out} in the middle.", other])
    assert tasks.unlabelled("data", "films") == ["a fine cast", other]
