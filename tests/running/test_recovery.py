"""A study that is killed, fails or meets a full disk loses nothing, and ends with the same numbers."""

import subprocess
from types import SimpleNamespace

import pytest

import domainvec
from domainvec.study.lock import StudyLock
from support.project import Project, planned
from support.stopping import BEGUN, INSTALLING, WRITTEN, stopped_run

pytestmark = pytest.mark.long

# A job that writes a folder, one that writes two files, and the export.
STOPS = {"train": WRITTEN, "classify": WRITTEN, "best": INSTALLING}
BEST = "results/tiny/best/vectors.bin"


def outputs(project):
    """The bytes and the time of each result."""
    found = (
        path for folder in ("cells", "encoder", "best", "tables") for path in project.results.glob(f"{folder}/**/*")
    )
    files = (path for path in found if path.is_file() and "/." not in str(path.relative_to(project.results)))
    return {path.relative_to(project.results): (path.read_bytes(), path.stat().st_mtime_ns) for path in files}


@pytest.fixture(scope="module")
def killed(finished, tmp_path_factory):
    """A study on one core that was killed in each of `STOPS`, with what each kill left, and then finished."""
    project, left = Project(tmp_path_factory.mktemp("killed")), []
    for script, point in STOPS.items():
        stopped_run(project, BEST, "--cores", 1, script=script, **point)
        left.append(outputs(project))
    output = project.run(BEST, "results/tiny/scores.csv", "--cores", 1)
    return SimpleNamespace(project=project, left=left, output=output, unbroken=finished)


def test_a_kill_leaves_no_partial_result(killed):
    whole = killed.unbroken.results
    for state in killed.left:
        assert [name for name, (content, _) in state.items() if content != (whole / name).read_bytes()] == []


def test_no_finished_job_is_repeated_after_a_kill(killed):
    end = outputs(killed.project)
    assert not planned(killed.output).keys() & {"read", "corpus", "train", "align"}
    assert len(killed.left[-1]) >= 10 and killed.left[-1].items() <= end.items()


def test_a_killed_study_ends_with_the_scores_of_an_unbroken_one_on_more_cores(killed):
    assert killed.project.read("scores.csv") == killed.unbroken.read("scores.csv")


def test_the_next_run_clears_what_killed_jobs_were_writing(killed):
    assert "best" in planned(killed.output) and not list(killed.project.folder.rglob(".partial*"))


def test_a_second_start_of_a_running_study_is_refused(tmp_path):
    project = Project(tmp_path)
    lock = StudyLock(project.results)
    lock.start()
    with lock.file:
        assert "is already running" in project.run(fails=True)


@pytest.mark.parametrize(
    ("how", "point"),
    [("kill", INSTALLING), ("interrupt", BEGUN), ("fail", INSTALLING)],
    ids=["kill", "interrupt", "fail"],
)
def test_a_rerun_that_stops_in_the_job_best_leaves_the_old_model(finished, tmp_path, how, point):
    project = finished.copy(tmp_path)
    stopped_run(project, BEST, "--force", script="best", how=how, **point)
    old, kept = (domainvec.load(study.results / "best") for study in (finished, project))
    assert (kept.predict_proba(["a bug"]) == old.predict_proba(["a bug"])).all()
    assert project.would_run()["best"] == 1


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
    assert "disk is full" in output and "status 1, left: []" in output
    assert "Traceback" not in output and output.count("corpus is done") == 1
    assert (tmp_path / "matrix.f32").read_bytes() == (
        finished.results / "work/spaces/domain-d8/matrix.f32"
    ).read_bytes()
