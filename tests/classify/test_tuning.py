"""What a tuning and a pool cost."""

import numpy as np
import pytest

from domainvec.classify import committee, tuning, tuning_network
from domainvec.core.arrays import Batch
from domainvec.encode.quantising import Pooled
from domainvec.encode.teacher import Teacher
from domainvec.read.labels.prepare import task_from_lists
from domainvec.serve.splitter import token_ids
from domainvec.serve.transformer import Transformer
from support import models, students, world
from support.students import LABELS, TEXTS, TOPICS

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return models.write_sentence_encoder(tmp_path_factory.mktemp("teacher") / "model", layers=3)


@pytest.fixture(autouse=True)
def one_tuned_layer(monkeypatch):
    monkeypatch.setattr(tuning_network, "TUNED_LAYERS", 1)


def test_the_upper_layers_give_the_whole_transformers_vectors_without_the_lower_ones(folder):
    public = Pooled(Transformer(folder).model)
    windows = [np.arange(5, 5 + length) for length in range(1, 20)]
    expected = tuning_network.read(public, Batch.of(windows))
    upper = tuning_network.UpperLayers(tuning_network.LowerLayers(public, Batch.of(windows[:2])))
    upper.lower.read(windows)
    for layer in public.model[0].auto_model.encoder.layer[:2]:
        layer.register_forward_pre_hook(lambda *_: pytest.fail("A lower layer ran again."))
    np.testing.assert_allclose(tuning_network.read(upper, Batch.of(windows)), expected, atol=1e-3)


def test_only_the_upper_layers_learn_and_they_learn_the_same_where_the_lower_ones_must_run(folder, monkeypatch):
    task = task_from_lists(TEXTS[:6], LABELS[:6])
    recalled = tuning.tune(Teacher(folder), task, 0)
    assert {name.split("layer.")[1][0] for name in recalled.weights} == {"2"}
    monkeypatch.setattr(tuning_network._Recalled, "forward", lambda *_, **__: None)
    run_again = tuning.tune(Teacher(folder), task, 0)
    assert run_again.weights.keys() == recalled.weights.keys()
    np.testing.assert_allclose(run_again.classes, recalled.classes, atol=0.02)


@pytest.mark.parametrize(("labels", "peak"), [(50, 1.5e-4), (200, 3e-4), (400, 3e-4)])
def test_a_tuning_on_few_labels_takes_smaller_steps(folder, monkeypatch, labels, peak):
    rates = []
    monkeypatch.setattr(
        tuning, "take_steps", lambda _, step, count, *__: rates.extend(step(at).rate for at in range(count))
    )
    texts = [f"{TEXTS[at % len(TEXTS)]} {at}" for at in range(labels)]
    tuning.tune(Teacher(folder), task_from_lists(texts, [LABELS[at % len(TEXTS)] for at in range(labels)]), 0)
    assert max(rates) == pytest.approx(peak, rel=0.05)


def test_a_trial_teacher_is_tested_only_on_classes_that_it_saw(folder, monkeypatch):
    monkeypatch.setattr(tuning, "take_steps", lambda *_: None)
    task = task_from_lists(TEXTS, [f"class {at // 2}" for at in range(len(TEXTS))])
    is_held_out = task.folds < 4
    tuned = tuning.tune(Teacher(folder), task, 0)
    assert set(task.labels[tuned.held_out]) == set(task.labels[is_held_out]) & set(task.labels[~is_held_out])
    assert 0 < len(tuned.held_logits) == len(tuned.held_out) < is_held_out.sum()


def test_a_tuning_on_long_texts_reads_about_as_many_tokens_as_one_on_short_texts():
    def tokens(size):
        batches = tuning._batches(np.full(200, size), tuning.WITH_FEW, 1, np.random.default_rng(0))
        return size * sum(map(len, batches))

    assert tokens(128) == pytest.approx(tokens(32), rel=0.1)


@pytest.mark.parametrize("words", [10, 200])
def test_a_pool_keeps_to_its_budget_of_tokens(words, monkeypatch):
    monkeypatch.setattr(committee, "FEWEST_TOKENS", 20_000)
    task, encoder = task_from_lists(TEXTS, LABELS), students.vectors()._fitted.pairs
    unlabelled = dict.fromkeys(world.documents(5, TOPICS, 2000, words), 0)
    pool = committee.draw_pool(task, np.arange(len(TEXTS)), unlabelled, encoder, 0)
    tokens = sum(len(ids) + committee.AROUND for ids in token_ids(encoder.tokeniser, pool.texts[len(TEXTS) :]))
    assert 19_000 < tokens <= 20_000
