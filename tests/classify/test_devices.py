"""What training and reading would do on a GPU, as far as a CPU can show it. test_gpu.py needs a real one."""

import os
from contextlib import nullcontext
from types import SimpleNamespace

import numpy as np
import pytest
import torch

from domainvec import process
from domainvec.classify.tuning import tune
from domainvec.encode.teacher import Teacher
from domainvec.paper.cnn import Batches, run
from domainvec.read.labels.prepare import task_from_lists
from domainvec.serve.transformer import Transformer
from support import models, steps, world

pytestmark = pytest.mark.slow
TEXTS, LABELS = world.documents(1, ["zoo", "net"], 20, words=6), ["zoo", "net"] * 10


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return models.write_sentence_encoder(tmp_path_factory.mktemp("teacher") / "model")


def attentions():
    names = "cudnn", "flash", "mem_efficient", "math"
    return {name for name in names if getattr(torch.backends.cuda, f"{name}_sdp_enabled")()}


def settings():
    return (
        torch.are_deterministic_algorithms_enabled(),
        torch.is_deterministic_algorithms_warn_only_enabled(),
        torch.backends.cudnn.benchmark,
        os.environ.get("CUBLAS_WORKSPACE_CONFIG"),
    )


def test_the_teacher_is_tuned_and_then_reads_with_plain_attention_alone(folder):
    seen, before = set(), attentions()

    def note(module, _):
        if (
            type(module).__name__ == "BertSelfAttention" and not torch.is_inference_mode_enabled()
        ):  # which only loading uses
            seen.add((torch.is_grad_enabled(), *sorted(attentions())))

    with torch.nn.modules.module.register_module_forward_pre_hook(note):
        tune(Teacher(folder), task_from_lists(TEXTS, LABELS), 0)
    assert seen == {(True, "math"), (False, "math")}
    assert attentions() == before


def test_a_tuning_on_the_cpu_leaves_the_seeds_of_the_gpus_alone(folder, monkeypatch):
    seeds = []
    monkeypatch.setattr(torch.cuda, "manual_seed_all", seeds.append)
    tune(Teacher(folder), task_from_lists(TEXTS, LABELS), 0)
    assert seeds == []


@pytest.mark.parametrize("workspace", [None, ":16:8"])
def test_a_training_on_a_gpu_is_repeatable_and_gives_the_callers_settings_back(workspace, monkeypatch):
    import pytorch_lightning as pl

    from domainvec.paper.cnn_torch import KimCNN

    trainer = pl.Trainer
    monkeypatch.setattr(pl, "Trainer", lambda **options: trainer(**options | {"accelerator": "cpu"}))
    monkeypatch.setattr(torch.cuda, "device", nullcontext)
    monkeypatch.setattr(torch.backends.cudnn, "benchmark", True)
    monkeypatch.setenv("CUBLAS_WORKSPACE_CONFIG", workspace or "")
    if not workspace:
        monkeypatch.delenv("CUBLAS_WORKSPACE_CONFIG")
    (sentences, labels), during = steps.task(20), []
    batches = Batches(sentences, np.arange(20), labels, np.random.default_rng(0))
    run(steps.network(KimCNN, 4), batches, 1, lambda *_: during.append(settings()), "cuda")
    assert during == [(True, True, False, ":4096:8")]
    assert settings() == (False, False, True, workspace)


@pytest.mark.parametrize("is_native", [False, True])
def test_a_gpu_tunes_in_bfloat16_only_if_it_does_not_emulate_that(is_native, monkeypatch):
    from domainvec.classify import tuning_network

    def body(*_):
        return torch.ones(1, 2)

    asked = []
    body.parameters = lambda: iter([SimpleNamespace(device=torch.device("cuda"))])
    monkeypatch.setattr(tuning_network, "padded", lambda *_: ())
    monkeypatch.setattr(
        torch.cuda, "is_bf16_supported", lambda including_emulation=True: is_native or including_emulation
    )
    monkeypatch.setattr(torch, "autocast", lambda *arguments: nullcontext(asked.append(arguments)))
    tuning_network.vectors_of(body, [np.arange(3)])
    assert asked == [("cuda", torch.bfloat16, is_native)]


def test_a_teacher_saved_in_bfloat16_reads_in_single_precision_on_a_gpu(folder, tmp_path, monkeypatch):
    """In single precision, torch has no attention from cuDNN."""
    import sentence_transformers

    half = Transformer(folder)
    half.model.bfloat16()
    half.save(tmp_path)
    load = sentence_transformers.SentenceTransformer
    monkeypatch.setattr(
        sentence_transformers, "SentenceTransformer", lambda path, device, **rest: load(path, device="cpu", **rest)
    )
    assert {weights.dtype for weights in Transformer(tmp_path, "cuda").model.parameters()} == {torch.float32}


@pytest.mark.parametrize("resources", [{"gpu": 1}, {"gpu_model": "a100"}, {"gres": "gpu"}, {"gres": "gpu:a100:2"}])
def test_each_way_to_ask_slurm_for_a_gpu_counts(resources):
    assert process.asks_for_gpu(resources)


@pytest.mark.parametrize("resources", [{}, {"gpu": 0}, {"gres": "gpu:0"}, {"gres": "scratch:10G"}])
def test_other_resources_ask_for_no_gpu(resources):
    assert not process.asks_for_gpu(resources)
