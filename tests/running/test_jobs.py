"""What a job does with its process: a killed training resumes, and a classifier takes a GPU only if it asks."""

import os
from types import SimpleNamespace

import pytest

from support.project import Project
from support.stopping import stopped_run

pytestmark = pytest.mark.long

SPACE = "work/spaces/domain-d8"
SAVE_EVERY_BLOCK = "from domainvec.core import checkpoint; checkpoint.SECONDS_BETWEEN_SAVES = 0"


@pytest.fixture(scope="module")
def training(tmp_path_factory):
    """What is on disk after a kill at the third checkpoint, after resuming, and after an unbroken training."""
    project = Project(tmp_path_factory.mktemp("training"), word2vec={"engine": "numba", "epochs": 50})
    target, matrix = f"results/tiny/{SPACE}", project.results / SPACE / "matrix.f32"

    def state():
        return SimpleNamespace(
            matrix=matrix.read_bytes() if matrix.exists() else None,
            log=project.read("logs/train/domain-d8.log"),
            checkpoint=any(project.results.glob("work/checkpoints/**/weights.npz")),
        )

    stopped_run(project, target, script="train", event="os.rename", text="weights.npz", count=3, setup=SAVE_EVERY_BLOCK)
    killed = state()
    project.run(target)
    resumed = state()
    project.run(target, "--force")
    return SimpleNamespace(killed=killed, resumed=resumed, unbroken=state())


def test_a_killed_training_leaves_a_checkpoint_and_no_vectors(training):
    assert training.killed.checkpoint and training.killed.matrix is None


def test_a_killed_training_resumes_from_its_last_whole_checkpoint(training):
    assert "Resuming after block 1\n" in training.resumed.log


def test_a_resumed_training_has_the_bytes_of_an_unbroken_one(training):
    assert "Resuming" not in training.unbroken.log and training.resumed.matrix == training.unbroken.matrix


def test_a_finished_training_removes_its_checkpoint(training):
    assert not training.resumed.checkpoint


@pytest.mark.parametrize("change", ["seed", "text"])
def test_a_checkpoint_of_another_training_is_not_used(tmp_path, change):
    project = Project(tmp_path, word2vec={"engine": "numba", "epochs": 50})
    target = f"results/tiny/{SPACE}"
    stopped_run(project, target, script="train", event="os.rename", text="weights.npz", count=3, setup=SAVE_EVERY_BLOCK)
    if change == "seed":
        project.write(seed=1)
    else:  # the words and their counts stay the same
        lines = (tmp_path / "domain.txt").read_text().splitlines()
        (tmp_path / "domain.txt").write_text("\n".join(reversed(lines)))
    project.run(target)
    assert "Resuming" not in project.read("logs/train/domain-d8.log")


@pytest.mark.parametrize("resource", ["gpu=1", "gres=gpu:1"])
def test_the_resource_gpu_reaches_a_classifier_job_which_does_without_one(tmp_path, resource):
    project, hidden = Project(tmp_path, runs=2), os.environ | {"CUDA_VISIBLE_DEVICES": ""}
    project.run("results/tiny/cells/domain-d8.json", "--set-resources", f"classify:{resource}", env=hidden)
    assert project.read("logs/classify/domain-d8.log").count("finds no CUDA GPU") == 1


def test_the_trainings_that_take_all_cores_go_before_the_classifiers(tmp_path):
    project = Project(tmp_path, deterministic=None, lambdas=[0.5], repeats=[2], rivals=[])
    project.run("results/tiny/scores.csv", "--cores", 2)
    trained, judged = (
        [file.stat().st_mtime for file in project.results.glob(f"benchmarks/{rule}/*")]
        for rule in ("train", "classify")
    )
    assert len(trained) >= 3 and max(trained) < min(judged)
