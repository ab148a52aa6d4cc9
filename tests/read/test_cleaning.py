"""Duplicates, the two filters, the cap and the corpus card."""

import logging
from collections import Counter

import numpy as np
import pytest

from domainvec.errors import InputError
from domainvec.read.text.cleaning import count_overlap, near_duplicates
from support import world

SENTENCE = "The dropper writes a second stage to disk, and then starts it as a hidden service."


def prose(random, words):
    """Word frequencies as in real text, so that distinct documents share their common words."""
    return [f"w{rank}" for rank in random.zipf(1.2, words) % 20_000]


def test_copies_with_two_percent_changed_are_caught_and_no_distinct_document_is_lost(tmp_path):
    random = np.random.default_rng(0)
    footer = prose(random, 25)
    originals = [prose(random, size) + footer for size in random.integers(50, 1500, 300)]
    halves = [words[: len(words) // 2] + prose(random, len(words) // 2) for words in originals[:50]]
    copies = []
    for words in originals:
        changed = set(random.choice(len(words), round(0.02 * len(words)), replace=False))
        copies.append([f"new{at}" if at in changed else word for at, word in enumerate(words)])
    corpus = world.read(tmp_path, map(" ".join, originals + halves + copies))
    dropped = near_duplicates(corpus, np.arange(len(corpus)))
    assert not dropped[:350].any()
    assert dropped[350:].mean() >= 0.95


def test_the_card_counts_what_each_step_dropped(tmp_path):
    on_topic = world.documents(0, ["net"], 5, 100)
    near, off_topic = on_topic[1].replace(" ", " extra ", 1), world.documents(1, ["law"], 1, 50)
    copy = f"{world.documents(2, ['net'], 1, 100)[0]} {SENTENCE}"
    training = world.documents(3, ["net"], 20)
    lines = [*on_topic, on_topic[0].upper(), near, *off_topic, copy]
    steps = {"deduplicate": True, "min_similarity": 0.5, "exclude_task": True}
    corpus = world.stored(tmp_path, lines, training, [*training, SENTENCE], **steps)
    assert sorted(world.texts_of(corpus)) == sorted(text.replace(".", " .") for text in on_topic)
    assert corpus.card["read"] == {"documents": 9, "words": 867}
    assert corpus.card["dropped"] == {
        "exact_duplicates": {"documents": 1, "words": 100},
        "near_duplicates": {"documents": 1, "words": 101},
        "dissimilar": {"documents": 1, "words": 50},
        "task_copies": {"documents": 1, "words": 116},
    }
    assert corpus.card["kept"] == {"documents": 5, "words": 500}


def test_the_log_shows_the_spread_of_similarity_and_too_high_a_threshold_is_named(tmp_path, caplog):
    caplog.set_level(logging.INFO)
    with pytest.raises(InputError, match=r"Lower corpus\.min_similarity: the best score is 0\."):
        world.stored(tmp_path, world.documents(0, ["law"], 9), ["netba the"], min_similarity=0.9)
    assert "by percentile: 0%: " in caplog.text


def test_a_copy_of_the_task_is_found_whatever_its_line_breaks(tmp_path):
    broken = "Intro.\u2028" + SENTENCE.replace(", ", "\u2028").replace("second ", "second\x0c")
    corpus = world.read(tmp_path, [broken, "The dropper writes a second stage to memory and does nothing else."])
    assert count_overlap(corpus, [SENTENCE, "Intro."]) == {"documents": 1, "sentences": 1, "too_short_to_tell": 1}


def test_the_cap_takes_a_seeded_sample_of_exactly_that_many_words(tmp_path):
    lines = world.documents(0, ["zoo", "net"], 100)
    first, again, other = (
        world.stored(tmp_path / name, lines, seed=seed, max_words=1000)
        for name, seed in zip("abc", (1, 1, 2), strict=True)
    )
    assert world.texts_of(first) == world.texts_of(again) != world.texts_of(other)
    counts = Counter(" ".join(world.texts_of(first)).split())
    assert dict(zip(first.words, first.counts, strict=True)) == counts
    assert counts.total() - counts["."] == first.card["kept"]["words"] == 1000
