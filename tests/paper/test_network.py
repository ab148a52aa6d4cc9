"""Kim's CNN: the fast form against the plain one, long documents, several labels, and manners towards a caller."""

import logging
import os
import random as python_random
import signal
import subprocess
import sys
import tracemalloc
import warnings

import numpy as np
import pytest
import torch
from hypothesis import example, given
from hypothesis import strategies as st

from domainvec import process
from domainvec.core.arrays import Batch
from domainvec.core.layers import Forward
from domainvec.core.texts import Sentences
from domainvec.kernels import cnn_cpu
from domainvec.kernels.cnn_cpu import Step, probabilities
from domainvec.paper.cnn import Batches, default_epochs, fit, run
from domainvec.paper.cnn_torch import FastCNN, KimCNN
from support import steps


@given(st.lists(st.integers(0, 40), min_size=1, max_size=8), st.integers(1, 40), st.booleans(), st.integers(0, 1000))
@example([1], 100, False, 0)
@example([1, 887, 2, 25], 300, True, 1)
@example([13_000, 1, 0], 16, False, 2)
def test_the_fast_form_has_the_plain_forms_probabilities_and_gradients(lengths, dim, multilabel, seed):
    step = steps.step(lengths, multilabel, seed)
    plain, fast = (steps.network(form, dim, seed) for form in (KimCNN, FastCNN))
    plain.training_step(step, 0).backward()
    for name, gradient in fast.descent.gradients(step).items():
        expected = plain.get_parameter(name).grad
        np.testing.assert_allclose(gradient[..., : expected.shape[-1]], expected, atol=1e-5)

    sentences, logits = Sentences([]), plain(step.batch).detach()
    sentences.ids = np.split(step.batch.ids, np.cumsum(lengths)[:-1])
    found = probabilities(fast.weights(), fast.table.numpy(), sentences, np.arange(len(lengths)), multilabel)
    np.testing.assert_allclose(found, logits.sigmoid() if multilabel else logits.softmax(dim=1), atol=1e-5)


NARROW = """
import sys
sys.path = {path}
import numpy as np
from domainvec.kernels.cnn_cpu import Descent
from domainvec.kernels.simd import LANES
from support import steps
assert LANES == 8
np.savez("gradients", **Descent(steps.table(70), dict(np.load("weights.npz"))).gradients(steps.step([1, 40, 0, 2, 9])))
"""


def test_the_fast_form_is_the_same_without_the_wide_registers(tmp_path):
    model, narrow = steps.network(FastCNN, 70), os.environ | {"NUMBA_CPU_NAME": "generic"}
    np.savez(tmp_path / "weights", **model.weights())
    subprocess.run([sys.executable, "-c", NARROW.format(path=sys.path)], env=narrow, cwd=tmp_path, check=True)
    with np.load(tmp_path / "gradients.npz") as found:
        for name, gradient in model.descent.gradients(steps.step([1, 40, 0, 2, 9])).items():
            np.testing.assert_allclose(found[name], gradient[..., : found[name].shape[-1]], atol=1e-6)


@pytest.mark.parametrize("multilabel", [False, True])
def test_both_forms_train_to_the_same_weights(multilabel):
    """Two epochs of 13 steps, the last of them short, against torch's own Adam."""
    sentences, labels = steps.task(610, multilabel)
    trained = []
    for form in (KimCNN, FastCNN):
        model = steps.network(form, 6)
        first, batches = model.weights(), Batches(sentences, np.arange(610), labels, np.random.default_rng(0))
        run(model, batches, 2, lambda _, weights: trained.append(weights))
    for plain, fast in zip(trained[:2], trained[2:], strict=True):
        for name in first:
            assert abs(plain[name] - fast[name]).mean() < abs(plain[name] - first[name]).mean() / 1000


def test_the_plain_form_is_kims_model_in_torchs_own_layers():
    model, ids = steps.network(KimCNN, 6), np.arange(9)
    torch.manual_seed(0)
    layers = [torch.nn.Conv1d(6, 100, width, padding=width - 1) for width in (3, 4, 5)]
    pooled = torch.cat([layer(model.table[ids].T).relu().amax(dim=1) for layer in layers])
    torch.testing.assert_close(model(Batch(ids, np.array([9])))[0], model.output(pooled))


@given(st.lists(st.integers(0, 40), min_size=1, max_size=8), st.integers(1, 40), st.integers(0, 1000))
@example([0, 1, 887, 2, 0, 25, 2510], 300, 1)
def test_the_numpy_form_has_the_plain_forms_logits(lengths, dim, seed):
    batch, model = steps.step(lengths, seed=seed).batch, steps.network(KimCNN, dim, seed)
    table = model.table.numpy()
    network = Forward(model.weights(), lambda words: table[[*map(int, words)]])
    found = network.logits([*map(str, range(len(table)))], batch)
    np.testing.assert_allclose(found, model(batch).detach(), atol=1e-4)


def test_an_epoch_has_each_sentence_once_and_drops_half_of_the_scores():
    sentences, _ = steps.task(120)
    epoch = list(Batches(sentences, np.arange(110), np.arange(110), np.random.default_rng(0)))
    assert [len(step.labels) for step in epoch] == [50, 50, 10]
    assert sorted(np.concatenate([step.labels for step in epoch])) == list(range(110))
    assert np.array_equal(epoch[0].batch.ids, sentences.batch(epoch[0].labels).ids)
    assert set(epoch[0].dropout.ravel()) == {0, 2} and epoch[0].dropout.mean() == pytest.approx(1, abs=0.03)


def test_a_sentence_scores_the_same_alone_and_in_any_batch(monkeypatch):
    sentences, model = Sentences([["a"], list("abcdefgh" * 9), list("cab"), []]), steps.network(KimCNN, 5)

    def scores(*which):
        return probabilities(model.weights(), model.table.numpy(), sentences, np.array(which))

    alone = np.vstack([scores(at) for at in (3, 1, 0, 2)])
    np.testing.assert_allclose(scores(3, 1, 0, 2), alone, atol=1e-6)
    monkeypatch.setattr(cnn_cpu, "NUMBERS_AT_ONCE", 700)
    np.testing.assert_allclose(scores(3, 1, 0, 2), alone, atol=1e-6)


def test_documents_of_100_000_tokens_need_memory_for_their_ids_alone():
    """As vectors they would take 400 bytes a token, and as scores 1,200."""
    model, step = steps.network(FastCNN, 100), steps.step([100_000] * 5)
    model.descent.take(Step(steps.step([1] * 5).batch, step.labels, step.dropout))  # loads the kernels
    tracemalloc.start()
    model.descent.take(step)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak / len(step.batch.ids) < 20


def test_several_labels_to_a_sentence_are_learnt():
    (sentences, labels), table, epochs = steps.task(400, multilabel=True), steps.table(30), []
    fit(table, sentences, np.arange(300), labels[:300], 3, 40, [0], lambda _, weights: epochs.append(weights))
    found = probabilities(epochs[-1], table, sentences, np.arange(300, 400), multilabel=True)
    assert set(labels[300:].sum(axis=1)) == {0, 1, 2, 3}
    assert np.mean((found > 0.5) == labels[300:]) > 0.97


def test_a_small_task_gets_more_epochs():
    assert [default_epochs(size) for size in (10_343, 1500, 100)] == [8, 50, 750]


def train(after_epoch=lambda *_: None, seed=0):
    sentences, labels = steps.task(60)
    fit(steps.table(4), sentences, np.arange(60), labels, 3, 2, [seed], after_epoch)


def test_a_seed_gives_the_same_bytes():
    filters = []
    for seed in (1, 1, 2):
        train(lambda _, weights: filters.append(weights["filters"].tobytes()), seed)
    assert filters[:2] == filters[2:4] and len(set(filters)) == 4


def test_training_is_silent_and_leaves_the_callers_settings_alone(tmp_path, monkeypatch, recwarn, capfd, caplog):
    (tmp_path / "srun").touch(mode=0o755)  # Lightning has advice about it
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    caplog.set_level(logging.INFO, "pytorch_lightning")

    def settings():
        states = torch.get_rng_state().tolist(), np.random.get_state()[1].tolist(), python_random.getstate()
        return states, list(warnings.filters), logging.getLogger("pytorch_lightning").level

    before = settings()
    train()
    assert settings() == before
    assert not recwarn.list and not caplog.records and capfd.readouterr() == ("", "")


def test_ctrl_c_reaches_the_caller_as_itself():
    handler = signal.getsignal(signal.SIGINT)
    with pytest.raises(KeyboardInterrupt):
        train(lambda *_: signal.raise_signal(signal.SIGINT))
    assert signal.getsignal(signal.SIGINT) == handler


JOB = """
import sys
sys.path = {path}
from domainvec import process
process.become_job(wants_gpu=False)
import numpy as np
from domainvec.paper.cnn import fit
from support import steps
sentences, labels = steps.task(60)
fit(steps.table(4), sentences, np.arange(60), labels, 3, 1, [0], lambda _, weights: print(weights["bias"].tolist()))
import gc
print(gc.isenabled())
"""


def test_a_job_trains_the_same_as_a_caller_and_still_collects_its_garbage():
    biases = []
    train(lambda _, weights: biases.append(str(weights["bias"].tolist())))
    output = subprocess.check_output([sys.executable, "-c", JOB.format(path=sys.path)], text=True)
    assert output.splitlines() == [biases[0], "True"]


@pytest.mark.parametrize(
    ("asks", "present", "device"), [(False, True, "cpu"), (True, True, "cuda"), (True, False, "cpu")]
)
def test_only_a_job_that_asks_for_a_gpu_takes_one(asks, present, device, monkeypatch, caplog):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: present)
    monkeypatch.setattr(process._role, "wants_gpu", asks)
    assert process.device() == device
    assert ("finds no CUDA GPU" in caplog.text) == (not present)
