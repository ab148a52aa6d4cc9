"""A study that is killed in each stage, and meets a full disk, ends with the same numbers."""

import os
import signal
import subprocess
import time

import pytest

from support.project import Project

STAGES = {"read", "corpus", "train", "align", "classify", "best", "report"}


def next_stage(project, process, among):
    """Wait until a job of one of these stages opens its log, and give the stage and the time."""
    while True:
        assert process.poll() is None, f"The run ended before {among}"
        for stage in among:
            for log in [*project.results.glob(f"logs/{stage}/*"), *project.results.glob(f"logs/{stage}.log")]:
                return stage, log.stat().st_ctime_ns
        time.sleep(0.002)


def outputs(project):
    found = (path for folder in ("work", "cells", "best", "tables") for path in project.results.glob(f"{folder}/**/*"))
    return {path.relative_to(project.results): path for path in found if path.is_file() and "/." not in str(path)}


def test_a_study_killed_in_every_stage_resumes_and_gives_the_same_bytes_on_one_core(finished, tmp_path):
    project, waiting, done = Project(tmp_path), set(STAGES), {}
    while waiting:
        process = project.start("run", "study.yaml", "--cores", 1, start_new_session=True, stdout=subprocess.DEVNULL)
        try:
            stage, begun = next_stage(project, process, waiting)
            os.killpg(process.pid, signal.SIGSTOP)
            if stage == "classify":
                assert "is already running" in project.run(fails=True)
        finally:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()
        waiting.remove(stage)
        for name, path in outputs(project).items():
            assert path.read_bytes() == (finished.results / name).read_bytes(), (stage, name)
            if path.stat().st_mtime_ns < begun - 100_000_000:
                done.setdefault(path, path.stat().st_mtime_ns)
    project.run("--cores", 1)
    assert project.read("scores.csv") == finished.read("scores.csv")
    assert len(done) > 40 and {path: path.stat().st_mtime_ns for path in done} == done
    assert not list(tmp_path.rglob(".partial*"))


# Room for the log and the matrix, but not for the words beside it.
FILL_AND_FREE = """
space=results/tiny/work/spaces/domain-d8
"$0" run study.yaml results/tiny/work/corpus/domain
head -c 8192 /dev/zero >results/room; cat /dev/zero >results/filler; rm results/room
"$0" run study.yaml $space; echo "status $?, left: [$(find results -name '*.f32')]"
rm results/filler
"$0" run study.yaml $space && cp $space/matrix.f32 .
"""


def test_a_full_disk_is_named_and_leaves_no_partial_file(finished, tmp_path):
    project = Project(tmp_path)
    (tmp_path / "results").mkdir()
    small_disk = ["unshare", "--map-root-user", "--mount", "sh", "-c"]  # it exists only for one command
    mount = "mount -t tmpfs -o size=1m none results || exit 1"
    if subprocess.run(["env", *small_disk, mount], cwd=tmp_path, capture_output=True).returncode:
        pytest.skip("needs unshare, and leave to mount a private tmpfs")
    command = [*small_disk, mount + FILL_AND_FREE, *project.program]
    output = subprocess.check_output(command, cwd=tmp_path, stderr=subprocess.STDOUT, text=True)
    assert "The disk is full. Make room, and run the same command again.\nstatus 1, left: []" in output
    assert "Traceback" not in output and output.count("corpus is done") == 1
    assert (tmp_path / "matrix.f32").read_bytes() == (
        finished.results / "work/spaces/domain-d8/matrix.f32"
    ).read_bytes()
