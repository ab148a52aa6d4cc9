"""A study that is killed in each stage, and meets a full disk, ends with the same numbers."""

import os
import signal
import subprocess
import time

import pytest

from support.project import Project

STAGES = ("read/*", "corpus/*", "train/*", "align/*", "classify/*", "best.log", "report.log")


def start_until(project, log):
    """Start the study on one core, and return as soon as a job of that stage has begun its work."""
    process = project.start("run", "study.yaml", "--cores", 1, start_new_session=True, stdout=subprocess.DEVNULL)
    while True:
        assert process.poll() is None, f"The run ended before {log}"
        if begun := list(project.results.glob(f"logs/{log}")):
            return process, begun[0].stat().st_ctime_ns
        time.sleep(0.002)


def outputs(project):
    found = (path for folder in ("work", "cells", "best", "tables") for path in project.results.glob(f"{folder}/**/*"))
    hidden = ("/.", "summary.txt")
    return [path for path in found if path.is_file() and not any(mark in str(path) for mark in hidden)]


def test_a_study_killed_in_every_stage_resumes_and_gives_the_same_bytes_on_one_core(finished, tmp_path):
    project, done = Project(tmp_path), {}
    for log in STAGES:
        process, begun = start_until(project, log)
        try:
            if log == "classify/*":
                os.killpg(process.pid, signal.SIGSTOP)
                assert "is already running" in project.run(fails=True)
        finally:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()
        for path in outputs(project):
            assert path.read_bytes() == (finished.folder / path.relative_to(tmp_path)).read_bytes(), (log, path)
            if path.stat().st_mtime_ns < begun - 100_000_000:
                done.setdefault(path, path.stat().st_mtime_ns)
    project.run("--cores", 1)
    assert project.read("scores.csv") == finished.read("scores.csv")
    assert len(done) > 40 and {path: path.stat().st_mtime_ns for path in done} == done
    assert not list(tmp_path.rglob(".partial*"))


def test_a_full_disk_is_named_and_leaves_no_partial_file(finished, tmp_path):
    project = Project(tmp_path)
    spaces, target = project.results / "work/spaces", "results/tiny/work/spaces/domain-d8"
    spaces.mkdir(parents=True)
    # One page holds the matrix, but not the words. The small disk exists only for this command.
    small_disk = ["unshare", "--map-root-user", "--mount", "sh", "-c", 'mount -t tmpfs -o size=4k none "$0" && "$@"']
    if subprocess.run(["env", *small_disk, spaces, "true"], capture_output=True).returncode:
        pytest.skip("needs unshare, and leave to mount a private tmpfs")
    script = f'"$0" run study.yaml {target}; echo "status $?, left: [$(ls -A results/tiny/work/spaces)]"'
    command = [*small_disk, spaces, "sh", "-c", script, *project.program]
    output = subprocess.check_output(command, cwd=tmp_path, stderr=subprocess.STDOUT, text=True)
    assert "The disk is full" in output and "Traceback" not in output
    assert "status 1, left: []" in output

    assert "rule corpus" not in project.run(target)
    assert (tmp_path / target / "matrix.f32").read_bytes() == (finished.folder / target / "matrix.f32").read_bytes()
