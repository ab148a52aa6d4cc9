"""Snakemake's own flags, given to Snakemake itself, reach the results."""

import os
import subprocess
import sys
import time
import zipfile

import pytest

from support import models
from support.project import ROOT, Project, planned
from support.stopping import stopped_run

TABLE1 = "results/tiny/tables/table1.csv"
FOLDS = "results/tiny/task.csv"


def snakemake(project, *arguments):
    command = [sys.executable, "-m", "snakemake", *arguments, "--cores", "1", "--configfile", "study.yaml"]
    done = subprocess.run([*command, "-s", ROOT / "Snakefile"], cwd=project.folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout + done.stderr


@pytest.fixture
def project(finished, tmp_path):
    return finished.copy(tmp_path)


def test_force_mends_a_damaged_table(finished, project):
    (project.folder / TABLE1).write_text("damaged")
    assert planned(snakemake(project, TABLE1, "--force")) == {"table1": 1}
    assert project.read("tables/table1.csv") == finished.read("tables/table1.csv")


@pytest.mark.long
def test_force_mends_a_damaged_model(finished, project):
    (project.results / "best/model.json").write_text("damaged")
    assert planned(snakemake(project, "results/tiny/best/model.json", "--force")) == {"best": 1}
    assert project.read("best/model.json") == finished.read("best/model.json")


@pytest.mark.long
def test_forceall_on_one_target_leaves_the_other_work(finished, project):
    assert planned(snakemake(project, FOLDS, "--forceall")) == {"folds": 1}
    space = "work/spaces/fusion-d8-n2/matrix.f32"
    assert project.read(space, "latin-1") == finished.read(space, "latin-1")


def test_summary_lists_the_results_and_delete_all_output_leaves_only_the_models(project):
    listed = {line.split("\t")[0] for line in snakemake(project, "--summary").splitlines()}
    assert {TABLE1, FOLDS, "results/tiny/figures/figure1.png", "results/tiny/report.html"} < listed
    snakemake(project, "--delete-all-output")
    left = {path.relative_to(project.results).parts[0] for path in project.results.rglob("[!.]*") if path.is_file()}
    assert left == {"best", "encoder", "logs", "benchmarks", "work"}


@pytest.mark.long
def test_the_report_has_the_tables_the_figure_and_the_page_with_their_captions(project):
    snakemake(project, "--report", "report.zip")
    with zipfile.ZipFile(project.folder / "report.zip") as archive:
        names = {name.rpartition("/")[2] for name in archive.namelist() if "/data/" in name}
        page = archive.read("report/report.html").decode()
    assert {"table1.csv", "table2.csv", "table3.csv", "figure1.png", "report.html"} <= names
    assert all(caption in page for caption in ("Table 1: dev", "Table 2: dev", "Table 3: the", "Figure 1: dev"))


@pytest.mark.long
@pytest.mark.parametrize("how", ["fail", "die"])
def test_with_keep_incomplete_a_failed_jobs_half_is_no_result(finished, tmp_path, how):
    project = Project(tmp_path)
    point = {"event": "open", "text": "unlabelled.jsonl', 'w"}  # task.csv is written by then
    stopped_run(project, FOLDS, "--keep-incomplete", script="folds", how=how, **point)
    assert not (project.folder / FOLDS).exists()
    assert planned(project.run(FOLDS)) == {"folds": 1} and project.read("task.csv") == finished.read("task.csv")


def test_a_task_from_the_future_is_read_and_then_is_up_to_date(tmp_path):
    project = Project(tmp_path)
    os.utime(tmp_path / "labelled.csv", (time.time() + 6 * 3600,) * 2)
    assert planned(project.run(FOLDS)) == {"folds": 1}
    assert project.would_run(FOLDS) == {}
    os.utime(tmp_path / "labelled.csv")
    assert project.would_run(FOLDS) == {}


@pytest.mark.long
def test_touch_adopts_results_whose_settings_have_changed(project):
    project.settings = project.settings | {"word2vec": {"epochs": 2}}
    project.write()
    snakemake(project, "--touch")
    assert project.would_run() == {}


def test_a_table_that_would_be_empty_is_refused_with_its_reason(finished):
    output = finished.command("run", finished.write("changed.yaml", repeats=[]), "table2", "-n", fails=True)
    assert "lists no repeats" in output and "Traceback" not in output


@pytest.mark.long
def test_a_base_model_from_the_future_is_read_too(tmp_path):
    project, table = Project(tmp_path, base_model="model"), "results/tiny/work/token_table"
    models.write(tmp_path / "model")
    os.utime(tmp_path / "model", (time.time() + 6 * 3600,) * 2)
    assert planned(project.run(table)) == {"token_table": 1} and project.would_run(table) == {}
