"""The classifier and the teacher on a CUDA GPU."""

import numpy as np
import pytest
import torch

from domainvec import DomainVectors, TextClassifier
from domainvec.classify.tuning import tune
from domainvec.encode.teacher import Teacher
from domainvec.kernels.cnn_cpu import probabilities
from domainvec.paper.cnn import Batches, run
from domainvec.paper.cnn_torch import FastCNN, KimCNN
from domainvec.read.labels.prepare import task_from_lists
from support import models, steps, world
from support.project import Project

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="There is no CUDA GPU")


@pytest.mark.parametrize("multilabel", [False, True])
def test_the_gpu_has_the_cpus_gradients(multilabel):
    step, model = steps.step([1, 887, 2, 25, 0], multilabel), steps.network(KimCNN, 100).to("cuda")
    with torch.backends.cudnn.flags(enabled=True, allow_tf32=False):
        model.training_step(step, 0).backward()
    for name, gradient in steps.network(FastCNN, 100).descent.gradients(step).items():
        found = model.get_parameter(name).grad.cpu()
        np.testing.assert_allclose(found, gradient[..., : found.shape[-1]], atol=1e-4)


def test_the_gpu_learns_the_same_bytes_twice_and_the_cpu_can_use_them():
    (sentences, labels), epochs = steps.task(400), []
    for _ in range(2):
        batches = Batches(sentences, np.arange(300), labels[:300], np.random.default_rng(0))
        run(steps.network(KimCNN, 30), batches, 20, lambda _, weights: epochs.append(weights), "cuda")
    assert all(epochs[19][name].tobytes() == weights.tobytes() for name, weights in epochs[39].items())
    found = probabilities(epochs[-1], steps.table(30), sentences, np.arange(300, 400))
    assert np.mean(found.argmax(axis=1) == labels[300:]) > 0.95


def test_only_a_job_with_the_resource_takes_the_gpu(tmp_path):
    project, target = Project(tmp_path), "results/tiny/cells/domain-d8.json"
    project.run(target)
    assert "Training on cpu" in project.read("logs/classify/domain-d8.log")
    (tmp_path / target).unlink()
    project.run(target, "--set-resources", "classify:gpu=1")
    assert "Training on cuda" in project.read("logs/classify/domain-d8.log")


def test_the_student_learns_on_the_gpu(tmp_path):
    topics, folder = ["zoo", "net"], models.write_sentence_encoder(tmp_path / "model")
    documents = world.documents(0, topics, 200, words=8)
    model = TextClassifier(DomainVectors(folder, dim=8, device="cuda").fit(documents), encoder=True)
    model.fit(world.documents(1, topics, 40, words=6), topics * 20, unlabelled=documents)
    assert model.score(world.documents(2, topics, 40, words=8), topics * 20) > 0.9


def test_the_teacher_is_tuned_to_the_same_bytes_twice(tmp_path):
    teacher = Teacher(models.write_sentence_encoder(tmp_path / "model"), "cuda")
    task = task_from_lists(world.documents(1, ["zoo", "net"], 40, words=6), ["zoo", "net"] * 20)
    first, second = (tune(teacher, task, 0) for _ in range(2))
    assert all(second.weights[name].tobytes() == weights.tobytes() for name, weights in first.weights.items())


def test_the_teacher_reads_on_the_gpu_what_it_reads_on_the_cpu(tmp_path):
    folder, texts = models.write_sentence_encoder(tmp_path / "model"), world.documents(0, ["zoo", "net"], 50, words=9)
    on_gpu = Teacher(folder, "cuda").transformer
    assert on_gpu.model.device.type == "cuda"
    assert (on_gpu(texts) * Teacher(folder).transformer(texts)).sum(axis=1).min() > 0.99
