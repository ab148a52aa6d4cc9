"""The command line, and what stops a study before it has cost anything."""

import os
import re
import subprocess
import sys

import pytest
import yaml

from domainvec.running.commands import snakemake_arguments
from domainvec.study.resources import MAX_MB, Need, scanning
from support import world
from support.project import ROOT, Project, planned


@pytest.mark.parametrize(
    ("given", "passed"),
    [
        ("", "--cores all"),
        ("s.yaml tables", "tables --cores all --configfile s.yaml"),
        ("--config seed=1 tables s.yaml -c2", "tables --config seed=1 -c2 --configfile s.yaml"),
        ("--sdm conda results/x/scores.csv", "results/x/scores.csv --sdm conda --cores all"),
        ("--configfile s.json --cores all fetch", "fetch --cores all --configfile s.json"),
        (
            "s.json --config runs=3 ./results/x/a.json",
            "results/x/a.json --config runs=3 --cores all --configfile s.json",
        ),
        ("--profile slurm/config.yaml", "--profile slurm/config.yaml"),
        ("s.yaml --forcerun tables", "--forcerun tables --cores all --configfile s.yaml"),
        ("s.yaml --profile profiles/slurm all", "all --profile profiles/slurm --configfile s.yaml"),
    ],
)
def test_targets_may_stand_anywhere(given, passed):
    assert " ".join(snakemake_arguments(given.split())[1]) == passed


def test_init_writes_a_study_and_a_profile_and_keeps_what_exists(tmp_path):
    project = Project(tmp_path)
    project.command("init")
    assert yaml.safe_load((tmp_path / "study.yaml").read_text())["name"] == "tiny"
    assert yaml.safe_load((tmp_path / "profiles/slurm/config.yaml").read_text())["executor"] == "slurm"


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"lamdas": [0.1]}, '"lambdas"'),
        ({"domain": "nowhere.txt"}, "nowhere.txt"),
        ({"lambdas": [2]}, "lambdas"),
        ({"dims": []}, "dims"),
    ],
)
def test_a_wrong_study_stops_before_any_job(tmp_path, change, words):
    lines = Project(tmp_path, **change).run(fails=True).splitlines()
    assert words in lines[-1] and len(lines) == 1
    assert not (tmp_path / "results").exists()


@pytest.mark.parametrize(("content", "words"), [(None, "x.yaml"), ("a: b: c", "x.yaml, line 1")])
def test_a_study_file_that_cannot_be_read_is_named(tmp_path, content, words):
    if content:
        (tmp_path / "x.yaml").write_text(content)
    [line] = Project(tmp_path).command("run", "x.yaml", fails=True).splitlines()
    assert words in line


@pytest.mark.parametrize(
    ("file", "content", "words"),
    [
        ("labelled.csv", "text,relevant\na,b\n", 'labelled.csv has no column "label"'),
        ("domain.txt", "ganz andere worte hier\n" * 9, "too few to align"),
    ],
)
def test_bad_input_is_the_last_thing_on_the_terminal_and_nothing_was_trained(tmp_path, file, content, words):
    project = Project(tmp_path)
    (tmp_path / file).write_text(content)
    output = project.run("--cores", 1, fails=True)
    assert words in output.splitlines()[-1] and "Traceback" not in output
    assert not (project.results / "logs/train").exists()


def test_the_replications_tables_plan_33_trainings_and_66_classifiers_and_no_blend_or_transformer(tmp_path):
    study = ROOT / "workflow/studies/replication.yaml"
    jobs = planned(Project(tmp_path).command("run", study, "tables", "figures", "-n"))
    assert jobs == {
        **{f"download_{number}": 1 for number in range(1, 5)},
        **{"read": 2, "corpus": 2, "check": 3, "train": 33, "align": 3, "classify": 66 + 1},  # and TF-IDF
        **dict.fromkeys(("folds", "grid", "neighbors", "table1", "table2", "table3", "claims", "figure1"), 1),
    }


def test_the_papers_own_study_can_be_planned_and_a_run_first_asks_for_the_sites(tmp_path):
    project, study = Project(tmp_path), ROOT / "workflow/studies/paper.yaml"
    output = project.command("run", study, "-n")
    assert (planned(output)["train"], planned(output)["crawl"]) == (33, 1) and "supply data/sites.txt" in output
    assert "supply data/sites.txt" in project.command("run", study, fails=True).splitlines()[-1]
    assert not (tmp_path / "results/paper/logs").exists()


def test_without_a_study_snakemake_plans_the_demo_with_every_method_and_no_slow_import(tmp_path):
    command = [sys.executable, "-X", "importtime", "-m", "snakemake", "-n", "--snakefile", ROOT / "Snakefile"]
    done = subprocess.run(command, cwd=tmp_path, text=True, capture_output=True, check=True)
    output, imported = done.stdout, set(re.findall(r"^import time:.*\| +([\w.]+)$", done.stderr, re.M))
    assert "domainvec.study.plan" in imported
    assert not imported & {"torch", "gensim", "numba", "sklearn", "scipy", "matplotlib"}
    assert planned(output)["demo_data"] == 1
    assert all(f"cells/{method}-d{dim}" in output for method in ("concat", "fusion", "interpol") for dim in (32, 64))


def test_make_names_a_python_that_the_pins_do_not_support(tmp_path):
    for name in ("pyproject.toml", "constraints.txt"):
        (tmp_path / name).touch()
    (tmp_path / "sitecustomize.py").write_text("import sys; sys.version_info = (3, 14, 0)")
    command = ["make", "-f", ROOT / "Makefile", f"PYTHON={sys.executable}"]
    made = subprocess.run(command, cwd=tmp_path, env=os.environ | {"PYTHONPATH": "."}, capture_output=True, text=True)
    assert made.returncode and "needs Python 3.11 to 3.13" in made.stdout
    assert not (tmp_path / ".venv").exists()


def test_the_test_cluster_leaves_a_machine_with_its_own_slurm_alone(tmp_path):
    (tmp_path / "slurm.conf").write_text("ClusterName=theirs")
    environment = os.environ | {"SLURM_CONF": str(tmp_path / "slurm.conf")}
    done = subprocess.run([ROOT / "tests/slurm/with-cluster", "true"], env=environment, capture_output=True, text=True)
    assert done.returncode and "has its own Slurm configuration" in done.stderr


def test_memory_and_time_follow_the_input_and_grow_on_a_retry_up_to_a_cap(tmp_path):
    small = scanning([world.write_csv(tmp_path / "small.csv", [])])
    with (tmp_path / "large.txt").open("wb") as sparse:
        sparse.truncate(10**9)
    large = scanning([tmp_path / "large.txt"])
    assert large.mem_mb(1) > 2 * small.mem_mb(1) and large.runtime(1) > 2 * small.runtime(1)
    assert [Need(20_000, 10).mem_mb(attempt) for attempt in (1, 2, 3)] == [20_000, 40_000, MAX_MB]
