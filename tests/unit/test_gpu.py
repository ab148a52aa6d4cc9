"""The classifier on a CUDA GPU."""

import numpy as np
import pytest
import torch

from domainvec.classify.cnn import KimCNN
from domainvec.classify.embedding import Batch
from domainvec.classify.exported import Model, export
from domainvec.classify.training import Judge
from domainvec.grid import Cell
from domainvec.stored import read_json
from domainvec.vectors.combine import Recipe
from support import world

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="There is no CUDA GPU")


def recipe():
    return Recipe(Cell("domain", 8), {"domain": world.space(0, noise=0.3)}, {})


def test_the_gpu_has_the_cpus_logits_and_gradients():
    random, lengths = np.random.default_rng(0), np.array([1, 887, 2, 25, 0])
    batch = Batch(random.integers(300, size=lengths.sum()), lengths)
    table, results = random.normal(0, 0.5, (300, 100)).astype(np.float32), []
    for device in ("cpu", "cuda"):
        torch.manual_seed(0)
        model = KimCNN(table, 3).to(device).eval()
        with torch.backends.cudnn.flags(enabled=True, allow_tf32=False):
            model.training_step((batch, np.array([0, 1, 2, 0, 1])), 0).backward()
            results.append([value.cpu() for value in (model(batch).detach(), *(p.grad for p in model.parameters()))])
    torch.testing.assert_close(*results, atol=1e-4, rtol=0)


def test_a_cell_learns_on_the_gpu_and_scores_the_same_twice():
    judge = Judge(world.task(world.labelled(600)), recipe(), epochs=10)
    torch.cuda.reset_peak_memory_stats()
    cell = judge.score(2)
    assert torch.cuda.max_memory_allocated() > torch.cuda.memory_allocated()
    assert min(run["test_f1"] for run in cell["runs"]) > 0.7
    assert judge.score(2) == cell


def test_a_model_from_the_gpu_predicts_on_the_cpu(tmp_path):
    task = world.task(world.labelled(300))
    files = (tmp_path / name for name in ("vectors.bin", "weights.npz", "model.json"))
    export(Judge(task, recipe(), epochs=10), recipe(), 0, *files)
    stored = read_json(tmp_path / "model.json")["fold_0_probabilities"]
    predicted = Model.load(tmp_path).predict([task.texts[at] for at in task.split(0).test])
    for (_, label, probability), row in zip(predicted, stored, strict=True):
        assert probability == pytest.approx(row[task.classes.index(label)], abs=1e-5)
