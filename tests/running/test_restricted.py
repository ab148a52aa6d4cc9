"""Machines that allow less: no file locks, no `which`, a read-only home, a read-only working folder."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from support.project import Project

pytestmark = pytest.mark.long

FOLDS = "results/tiny/task.csv"


@pytest.fixture
def project(tmp_path):
    """Root may write anywhere, so its runs give that right up."""
    project = Project(tmp_path)
    if os.geteuid() == 0:
        project.program[:0] = ["setpriv", "--bounding-set=-dac_override"]
        if subprocess.run(["env", *project.program[:2], "true"], capture_output=True).returncode:
            pytest.skip("as root, this needs setpriv")
    return project


@pytest.mark.skipif(not shutil.which("cc"), reason="needs a C compiler")
def test_without_flock_a_run_warns_and_goes_on(tmp_path):
    (tmp_path / "lustre.c").write_text("#include <errno.h>\nint flock(int f, int how) { errno = ENOSYS; return -1; }")
    subprocess.run(["cc", "-shared", "-fPIC", "-o", "lustre.so", "lustre.c"], cwd=tmp_path, check=True)
    output = Project(tmp_path).run(FOLDS, env=os.environ | {"LD_PRELOAD": str(tmp_path / "lustre.so")})
    assert "results/tiny cannot be locked" in output and (tmp_path / FOLDS).exists()


def test_without_which_a_run_just_works(tmp_path):
    (tmp_path / "bin").mkdir()
    programs = {file.name: file for folder in reversed(os.get_exec_path()) for file in Path(folder).glob("*")}
    for name in programs.keys() - {"which"}:
        (tmp_path / "bin" / name).symlink_to(programs[name])
    Project(tmp_path).run(FOLDS, env=os.environ | {"PATH": str(tmp_path / "bin"), "XDG_CACHE_HOME": str(tmp_path)})
    assert (tmp_path / FOLDS).exists()


def test_a_read_only_home_just_works(project):
    home = project.folder / "home"
    home.mkdir(0o555)
    variables = {name: value for name, value in os.environ.items() if not name.startswith("XDG_")}
    project.run(FOLDS, env=variables | {"HOME": str(home)})
    assert (project.folder / FOLDS).exists() and not list(home.iterdir())


@pytest.mark.parametrize(("folder", "command"), [(".", "run study.yaml"), (".", "init"), ("results", "run study.yaml")])
def test_a_read_only_folder_gets_one_sentence(project, folder, command):
    (project.folder / folder).mkdir(exist_ok=True)
    (project.folder / folder).chmod(0o555)
    try:
        output = project.command(*command.split(), fails=True)
    finally:
        (project.folder / folder).chmod(0o755)
    assert output.splitlines()[-1].startswith(f"Cannot write to {project.folder}") and "Traceback" not in output


def test_a_study_of_private_files_writes_nothing_that_others_can_read_but_its_models(tmp_path):
    project = Project(tmp_path)
    (tmp_path / "domain.txt").chmod(0o600)
    project.run("index", FOLDS, umask=0o022)
    files = (path.relative_to(project.results) for path in project.results.rglob("*") if path.is_file())
    readable = {file.parts[0] for file in files if (project.results / file).stat().st_mode & 0o044}
    assert (project.results / "index/index.json").exists() and "encoder" in readable
    assert not readable & {"index", "task.csv", "logs"}
    assert not any(folder.stat().st_mode & 0o077 for folder in (project.results / "work", tmp_path / ".snakemake"))
