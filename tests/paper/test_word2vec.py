"""FUSION's mixture, and the two engines."""

import itertools
import logging
import os
import subprocess
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from gensim.models import Word2Vec

from domainvec.core import checkpoint
from domainvec.errors import InputError
from domainvec.kernels import skipgram
from domainvec.kernels.simd import aligned_zeros
from domainvec.paper.neighbors import nearest
from domainvec.paper.word2vec import train
from domainvec.read.text.corpus import END, TrainingText
from domainvec.settings import Word2VecSettings
from support import world


@pytest.fixture(scope="module")
def text(tmp_path_factory):
    return TrainingText(
        [(world.stored(tmp_path_factory.mktemp("text"), world.documents(0, [*world.TOPICS], 2000)), 1)], 5
    )


def test_fusion_sees_the_general_text_once_and_the_domain_text_n_times_mixed(tmp_path):
    general = world.stored(tmp_path / "g", ["sun " * 99 + "both"] * 1000)
    domain = world.stored(tmp_path / "d", ["bot " * 99 + "both"] * 100 + ["rare"])
    fused = TrainingText([(general, 1), (domain, 6)], 5)
    epoch = [fused.words[at] for block in fused.blocks() for at in block if at != END]
    expected = {"sun": 99_000, "bot": 6 * 9_900, "both": 1_000 + 6 * 100, "rare": 6}
    assert Counter(epoch) == dict(zip(fused.words, fused.counts, strict=True)) == expected
    assert all(0.2 < np.mean(third == "bot") < 0.55 for third in np.array_split(epoch, 3))
    assert "rare" not in TrainingText([(general, 1), (domain, 4)], 5).words


def test_a_corpus_without_frequent_words_is_named(tmp_path):
    with pytest.raises(InputError, match=r"lower word2vec\.min_count"):
        TrainingText([(world.stored(tmp_path, ["each word once"]), 1)], 5)


@pytest.mark.parametrize(
    ("engine", "architecture", "threads"),
    [("gensim", "skipgram", 1), ("gensim", "cbow", 2), ("numba", "skipgram", 1), ("numba", "skipgram", 2)],
)
def test_a_words_neighbours_share_its_topic(text, engine, architecture, threads):
    space = train(text, 20, Word2VecSettings(engine=engine, architecture=architecture), threads=threads)
    assert space.matrix.shape == (len(text.words), 20)
    for words in world.TOPICS.values():
        assert {word for word, _ in nearest(space, words[0])} <= set(words)


@pytest.mark.parametrize("engine", ["gensim", "numba"])
def test_one_thread_is_deterministic(text, engine):
    first, again, other = (
        train(text, 20, Word2VecSettings(engine=engine, epochs=1), seed).matrix for seed in (1, 1, 2)
    )
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_subsampling_and_noise_are_gensims():
    counts = 100_000 // np.arange(1, 400)
    model = Word2Vec(min_count=1, vector_size=4)
    model.build_vocab_from_freq({f"w{at}": int(count) for at, count in enumerate(counts)})
    kept = [model.wv.get_vecattr(f"w{at}", "sample_int") / 2**32 for at in range(len(counts))]
    np.testing.assert_allclose(skipgram.keep_probabilities(counts)[:-1], kept, atol=1e-6)
    table = skipgram.noise_table(counts)
    np.testing.assert_allclose(np.cumsum(np.bincount(table)) / len(table), model.cum_table / 2**31, atol=2e-4)


@pytest.mark.parametrize("engine", ["gensim", "numba"])
def test_training_continues_from_given_vectors(text, engine):
    """Nothing in the text tells the words of one topic apart, so only the start can give each its own direction."""
    start = np.random.default_rng(0).normal(0, 0.3, (len(text.words), 20)).astype(np.float32)
    given, settings = start.copy(), Word2VecSettings(engine=engine, epochs=2)
    continued, fresh = train(text, 20, settings, start=start), train(text, 20, settings)
    assert np.array_equal(start, given)
    assert np.corrcoef(continued.matrix.ravel(), start.ravel())[0, 1] > 0.4
    assert abs(np.corrcoef(fresh.matrix.ravel(), start.ravel())[0, 1]) < 0.2
    for words in world.TOPICS.values():
        assert nearest(continued, words[0])[0][0] in words


@pytest.mark.parametrize("engine", ["gensim", "numba"])
def test_given_vectors_are_held_for_one_epoch(text, engine, monkeypatch):
    """The text runs dry after its first epoch, so whatever moved the vectors would have moved them in that one."""
    start, epochs, blocks = np.random.default_rng(0).random((len(text.words), 20), np.float32), [], text.blocks

    def only(count):
        def limited(*first):
            epochs.append(1)
            return (block if len(epochs) <= count else block[:0] for block in blocks(*first))

        epochs.clear()
        monkeypatch.setattr(text, "blocks", limited)
        return train(text, 20, Word2VecSettings(engine=engine, epochs=1), start=start).matrix

    assert np.array_equal(only(1), start)
    assert not np.array_equal(only(2), start)


def test_words_windows_and_negatives_are_drawn_as_often_as_they_should_be():
    block = np.tile(np.array([0, 1, 2, END], np.int32), 20_000)
    noise = np.random.default_rng(0).permutation(np.repeat(np.arange(3, dtype=np.int32), [1000, 3000, 6000]))
    ids, targets, reach = skipgram.draw(block, np.array([0.1, 0.5, 1, 1], np.float32), noise, 4, np.uint64(7))
    np.testing.assert_allclose(np.bincount(ids + 1) / 20_000, [1, 0.1, 0.5, 1], atol=0.01)
    np.testing.assert_allclose(np.bincount(reach) / len(reach), [0, 0.25, 0.25, 0.25, 0.25], atol=0.01)
    assert np.array_equal(targets[:, 0], ids)
    for negatives in targets.T[1:]:
        np.testing.assert_allclose(np.bincount(negatives) / len(ids), [0.1, 0.3, 0.6], atol=0.01)


@pytest.mark.parametrize("held", [False, True])
def test_the_kernel_takes_the_gradient_steps_of_skipgram(held):
    random = np.random.default_rng(0)
    inputs, outputs = aligned_zeros(40, 20), aligned_zeros(40, 20)
    inputs[:, :20], outputs[:, :20] = random.normal(0, 0.3, (2, 40, 20))
    sentences, reach, rate = [[3, 1, 4, 5], [9, 2, 6]], 2, np.float32(0.05)
    ids = np.array([word for sentence in sentences for word in (*sentence, END)], np.int32)
    targets = np.array([[word, *random.choice(range(10, 40), 5, replace=False)] for word in ids], np.int32)
    targets[1, 3] = ids[1]
    inputs[6], outputs[2] = inputs[6] * 4, inputs[6] * 4  # a logit too large to learn from

    expected_in, expected_out = inputs.copy(), outputs.copy()
    for sentence in sentences:
        for at, word in enumerate(sentence):
            context = sentence[max(at - reach, 0) : at] + sentence[at + 1 : at + 1 + reach]
            target = targets[list(ids).index(word)]
            before = expected_in[context]
            logits = before @ expected_out[target].T
            step = np.where(abs(logits) < 6, rate * (np.eye(6)[0] - 1 / (1 + np.exp(-logits))), 0)
            step[:, 1:][:, target[1:] == word] = 0
            if not held:
                expected_in[context] += step @ expected_out[target]
            np.add.at(expected_out, target, step.T @ before)

    reaches = np.full(len(ids), reach, np.int32)
    skipgram.kernel(inputs.shape[1], 5)(inputs, outputs, ids, targets, reaches, rate, aligned_zeros(10, 6), held)
    np.testing.assert_allclose(inputs, expected_in, atol=3e-5)
    np.testing.assert_allclose(outputs, expected_out, atol=3e-5)


def test_the_kernel_is_the_same_without_the_wide_registers():
    narrow = os.environ | {"NUMBA_CPU_NAME": "generic"}
    check = f"import sys; sys.path = {sys.path}; from {__name__} import *; assert skipgram.simd.LANES == 8; "
    check += "test_the_kernel_takes_the_gradient_steps_of_skipgram(False)"
    subprocess.run([sys.executable, "-c", check], env=narrow, check=True)


SETTINGS = Word2VecSettings(engine="numba", epochs=2)


@pytest.fixture
def interrupt(text, tmp_path, monkeypatch, caplog):
    """Leaves a checkpoint in tmp_path, of a training that broke off after some blocks."""
    caplog.set_level(logging.INFO, "domainvec")

    def interrupt(blocks, **arguments):
        def some(first):
            yield from itertools.islice(TrainingText.endless(text, first), blocks)
            raise TimeoutError

        with monkeypatch.context() as patch, pytest.raises(TimeoutError):
            patch.setattr(checkpoint, "SECONDS_BETWEEN_SAVES", 0)
            patch.setattr(text, "endless", some)
            train(text, 20, SETTINGS, checkpoints=tmp_path, **arguments)

    return interrupt


@pytest.mark.parametrize("given", [False, True])
def test_a_training_that_breaks_off_twice_resumes_to_the_same_bytes(text, tmp_path, interrupt, caplog, given):
    start = np.random.default_rng(0).random((len(text.words), 20), np.float32) if given else None
    interrupt(4, start=start)
    interrupt(7, start=start)
    resumed = train(text, 20, SETTINGS, start=start, checkpoints=tmp_path)
    assert "Resuming after block 9" in caplog.text and len(text) < 9
    assert resumed.matrix.tobytes() == train(text, 20, SETTINGS, start=start).matrix.tobytes()


@pytest.mark.parametrize("damage", ["cut", "flipped", "empty"])
def test_a_damaged_checkpoint_is_not_used(text, tmp_path, interrupt, caplog, damage):
    interrupt(5)
    saved = (tmp_path / "weights.npz").read_bytes()
    damaged = {"cut": saved[:9000], "flipped": saved[:9000] + b"ruin" + saved[9004:], "empty": b""}
    (tmp_path / "weights.npz").write_bytes(damaged[damage])
    assert np.array_equal(train(text, 20, SETTINGS, checkpoints=tmp_path).matrix, train(text, 20, SETTINGS).matrix)
    assert "The checkpoint is damaged" in caplog.text


def test_a_checkpoint_that_cannot_be_saved_does_not_stop_the_training(text, tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(checkpoint, "SECONDS_BETWEEN_SAVES", 0)
    monkeypatch.setattr(np, "savez", lambda *_, **__: Path("/dev/full").write_bytes(b"weights"))
    assert np.array_equal(train(text, 20, SETTINGS, checkpoints=tmp_path).matrix, train(text, 20, SETTINGS).matrix)
    assert "No checkpoint was saved" in caplog.text
