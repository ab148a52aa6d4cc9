"""Our rules in a lab's own workflow, written as the docs show it."""

import re
import subprocess
import sys

import pytest

from support.project import ROOT, Project, planned

pytestmark = pytest.mark.long

MAKER = """
rule labels:
    input: "labelled.csv"
    output: {output}
    shell: "{command}"
"""
FOLDS = "results/clinic/task.csv"


def importing(folder, rules=""):
    """Write the docs' workflow with more rules, and give a function that runs it."""
    [example] = re.findall(r"```python\n(from domainvec.running.*?)```", (ROOT / "docs/running.md").read_text(), re.S)
    (folder / "Snakefile").write_text(example + rules)

    def snakemake(*arguments, fails=False):
        command = [sys.executable, "-m", "snakemake", *arguments, "--cores", "1"]
        done = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        assert bool(done.returncode) == fails, done.stdout
        return done.stdout if fails else planned(done.stdout)

    return snakemake


@pytest.mark.parametrize(
    ("task", "output", "command"),
    [("made.csv", "'made.csv'", "cp {input} {output}"), ("made", "directory('made')", "mkdir made; cp {input} made")],
    ids=["file", "folder"],
)
def test_a_study_reads_what_the_importing_workflow_makes_and_then_is_up_to_date(tmp_path, task, output, command):
    Project(tmp_path, name="clinic", task=task)
    snakemake = importing(tmp_path, MAKER.format(output=output, command=command))
    assert snakemake(FOLDS) == {"labels": 1, "domainvec_folds": 1}
    assert snakemake(FOLDS, "--dry-run") == {}


def test_a_file_that_no_rule_makes_is_named(tmp_path):
    Project(tmp_path, name="clinic", task="made.csv")
    output = importing(tmp_path)(fails=True)
    assert "made.csv" in output and "Traceback" not in output


def test_the_workflow_is_a_module(tmp_path):
    project, snakemake = Project(tmp_path, name="clinic"), importing(tmp_path)
    assert snakemake("results/clinic/task.csv") == {"domainvec_folds": 1}
    jobs = snakemake("--dry-run")
    assert (jobs["domainvec_train"], jobs["domainvec_folds"], jobs["archive"]) == (3, 0, 1)

    (tmp_path / ".snakemake").rename(tmp_path / "gone")
    assert snakemake("results/clinic/task.csv", "--dry-run") == {}
    project.write(seed=5)
    assert snakemake("results/clinic/task.csv", "--dry-run") == {"domainvec_folds": 1}


def test_the_importing_workflow_can_read_a_result(tmp_path):
    project = Project(tmp_path, name="clinic")
    snakemake = importing(
        tmp_path, f"rule copy:\n  input: '{FOLDS}'\n  output: 'copy.csv'\n  shell: 'cp {{input}} {{output}}'"
    )
    for seed in (0, 5):
        project.write(seed=seed)
        assert snakemake("copy.csv") == {"domainvec_folds": 1, "copy": 1}
        assert (tmp_path / "copy.csv").read_bytes() == (tmp_path / FOLDS).read_bytes()
    assert snakemake("copy.csv", "--dry-run") == {}


def test_in_a_module_an_edited_result_is_kept_too(tmp_path):
    Project(tmp_path, name="clinic")
    snakemake = importing(tmp_path)
    snakemake(FOLDS)
    (tmp_path / FOLDS).write_text("mine")
    snakemake(FOLDS, "--force")
    assert [file.read_text() for file in tmp_path.glob("results/clinic/outdated/*/task.csv")] == ["mine"]
