"""What a job does with its process: a killed training resumes, and a classifier takes a GPU only if it asks."""

import os
import signal
import subprocess
import time

from support.project import ROOT, Project

SPACE = "work/spaces/domain-d8"
# Minutes between checkpoints would make this test a long one.
IMPATIENT = """
import runpy, sys
runpy.run_path({offline!r})
if sys.orig_argv[-1].endswith("train.py"):
    from domainvec.vectors import checkpoint
    checkpoint.SECONDS_BETWEEN_SAVES = 0.05
"""


def test_a_killed_training_resumes_to_the_bytes_of_an_unbroken_one(tmp_path):
    project = Project(tmp_path, word2vec={"engine": "numba", "epochs": 2000})
    (tmp_path / "sitecustomize.py").write_text(IMPATIENT.format(offline=str(ROOT / "tests/offline/sitecustomize.py")))
    checkpoints, matrix = project.results / f"{SPACE}.checkpoint", project.results / SPACE / "matrix.f32"
    target, env = f"results/tiny/{SPACE}", os.environ | {"PYTHONPATH": str(tmp_path)}
    process = project.start("run", "study.yaml", target, env=env, start_new_session=True, stdout=subprocess.DEVNULL)
    try:
        while not (checkpoints / "weights.npz").exists():
            assert process.poll() is None, "The training saved no checkpoint"
            time.sleep(0.01)
        time.sleep(0.2)
    finally:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()
    assert not matrix.exists()

    project.run(target)
    assert "Resuming after block" in project.read("logs/train/domain-d8.log")
    assert not checkpoints.exists()
    resumed = matrix.read_bytes()
    project.run(target, "--force")
    assert "Resuming" not in project.read("logs/train/domain-d8.log")
    assert matrix.read_bytes() == resumed


def test_the_resource_gpu_reaches_a_classifier_job_which_does_without_one(tmp_path):
    project, hidden = Project(tmp_path, runs=2), os.environ | {"CUDA_VISIBLE_DEVICES": ""}
    project.run("results/tiny/cells/domain-d8.json", "--set-resources", "classify:gpu=1", env=hidden)
    assert project.read("logs/classify/domain-d8.log").count("finds no CUDA GPU") == 1
