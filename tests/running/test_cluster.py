"""The tiny study through real Slurm. `make test-cluster` starts the cluster."""

import re
import subprocess

import pytest

from support.project import Project

pytestmark = pytest.mark.cluster

# The test cluster has no accounting, and its jobs take seconds.
OPTIONS = "--slurm-no-account --slurm-status-command squeue --slurm-init-seconds-before-status-checks 2"
QUICK = "--seconds-between-status-checks 2 --cores 2"


def test_slurm_gives_the_local_scores(finished, tmp_path):
    project = Project(tmp_path)
    project.command("init")
    output = project.run("--profile", "profiles/slurm", *OPTIONS.split(), *QUICK.split())
    [log] = tmp_path.glob(".snakemake/log/*")
    assert project.read("scores.csv") == finished.read("scores.csv")
    assert "on the cluster" in output and "Table 1:" in output

    local = set(re.findall(r"^localrule (\w+):", log.read_text(), re.M))
    assert local == {
        "folds",
        "check",
        "scores",
        "grid",
        "table1",
        "table2",
        "figure1",
        "claims",
        "table3",
        "overview",
        "provenance",
        "report",
        "all",
    }
    jobs = subprocess.check_output(["squeue", "--noheader", "--states", "all", "--format", "%T %m %l"], text=True)
    states = [line.split()[0] for line in jobs.splitlines()]
    assert states == ["COMPLETED"] * 13, jobs  # 2 texts, 3 spaces with the alignment, 6 judges, the blend, the rest
    assert "UNLIMITED" not in jobs
    assert project.would_run() == {}
