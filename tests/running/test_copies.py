"""No result is stale, wherever the results have been and whatever a run left undone."""

import os
import shutil
import subprocess
import time
from pathlib import Path

import pytest

import domainvec
from support.project import Project, planned
from support.stopping import BEGUN, stopped_run

EXPORT = "results/tiny/vectors/domain-d8.txt"
FOLDS = "results/tiny/task.csv"


@pytest.fixture
def project(finished, tmp_path):
    project = finished.copy(tmp_path)
    shutil.rmtree(project.results / "vectors", ignore_errors=True)
    return project


def shown(project):
    return {path.name for path in project.results.glob("[!.]*")} - {"work", "logs", "benchmarks"}


def files(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_copy_of_the_whole_working_folder_with_its_times_reruns_only_what_changes(finished, project):
    os.utime(project.folder / "domain.txt")
    assert project.would_run() == {}
    assert project.would_run(runs=1) == finished.would_run(runs=1) != {}


def lose_times(folder, when):
    """As a copy does that gives each file the time at which it was written. Here the last results come first."""
    paths = sorted(folder.rglob("*"), key=lambda path: -path.lstat().st_mtime)
    for at, path in enumerate(paths):
        os.utime(path, (when + at / 1000,) * 2, follow_symlinks=False)


@pytest.mark.parametrize("ahead", [-10, 6 * 3600], ids=["cp -r", "unzipped in the west"])
def test_a_copy_without_times_or_snakemakes_notes_reruns_only_what_changes(finished, project, ahead):
    shutil.rmtree(project.folder / ".snakemake")
    lose_times(project.folder, time.time() + ahead)
    assert project.would_run() == {}
    assert project.would_run(lambdas=[0]) == finished.would_run(lambdas=[0]) != {}
    assert project.would_run(runs=1) == finished.would_run(runs=1) != {}


def test_after_a_copy_with_tar_asking_for_one_file_removes_no_work(finished, tmp_path):
    project = Project(tmp_path)
    subprocess.run(["sh", "-c", 'tar -cC "$0" . | tar -x', finished.folder], cwd=tmp_path, check=True)
    (project.results / "tables/table1.csv").unlink()
    assert planned(project.run("results/tiny/tables/table1.csv")) == {"table1": 1}
    assert files(project.results / "work/spaces") == files(finished.results / "work/spaces")
    assert project.would_run() == {}


def test_without_its_work_a_study_runs_again(finished, project):
    shutil.rmtree(project.results / "work")
    assert project.would_run() == planned(finished.output)


@pytest.mark.long
def test_what_a_partial_run_left_out_of_date_is_so_in_a_copy_too(project):
    project.settings = project.settings | {"alignment": {"method": "sgd"}}
    project.write()
    project.run("results/tiny/work/alignment/forward-d8.npz")
    due = project.would_run()
    shutil.rmtree(project.folder / ".snakemake")
    lose_times(project.folder, time.time() - 10)
    assert project.would_run() == due and (due["align"], due["classify"]) == (0, 1)


@pytest.mark.long
def test_older_results_that_are_put_back_do_not_pass_for_the_newer_ones(tmp_path):
    project = Project(tmp_path)
    project.run(FOLDS)
    shutil.copytree(project.results, tmp_path / "backup")
    project.write(seed=5)
    project.run(FOLDS)
    newer = project.read("task.csv")
    shutil.rmtree(project.results)
    (tmp_path / "backup").rename(project.results)
    assert project.read("task.csv") != newer
    project.run(FOLDS)
    assert project.read("task.csv") == newer and "outdated" not in shown(project)


@pytest.mark.long
def test_results_without_records_as_of_an_earlier_release_are_kept_before_they_are_replaced(finished, project):
    shutil.rmtree(project.results / "work/jobs")
    (project.results / "task.csv").write_text("edited")
    (project.results / "encoder/notes.txt").write_text("mine")
    project.command("run", project.write(seed=5), FOLDS, "results/tiny/encoder")
    assert [file.read_text() for file in project.results.glob("outdated/*/task.csv")] == ["edited"]
    [kept] = project.results.glob("outdated/*/encoder")
    assert files(kept) == files(finished.results / "encoder") | {Path("notes.txt"): b"mine"}


@pytest.mark.long
def test_a_change_whose_job_failed_is_not_forgotten(project):
    """Snakemake deletes the job's output and its notes on it, and all that comes after it is still there."""
    project.settings = project.settings | {"alignment": {"method": "sgd"}}
    project.write()
    stopped_run(project, "results/tiny/work/alignment/forward-d8.npz", script="align", how="fail", **BEGUN)
    assert project.would_run("results/tiny/scores.csv")["align"] == 1


@pytest.mark.long
def test_deleted_results_come_back(finished, project):
    deleted = ["best/model.json", "scores.csv", "figures/figure1.pdf"]
    for name in deleted:
        (project.results / name).unlink()
    assert planned(project.run()).keys() == {"best", "scores", "figure1", "overview", "provenance", "report"}
    assert all(project.read(name, "latin-1") == finished.read(name, "latin-1") for name in deleted)


@pytest.mark.long
def test_another_target_after_a_change_leaves_the_served_model_and_the_change_is_finished_later(finished, project):
    with (project.folder / "domain.txt").open("a") as notes:
        notes.write("\nzooba netba bug.")
    project.run("index")
    assert files(project.results / "best") == files(finished.results / "best")
    jobs = project.would_run()
    assert jobs["best"] == 1 and not jobs["read"]


@pytest.mark.long
def test_without_its_task_a_study_shows_no_scores_and_loses_none(finished, project):
    (project.results / "tables/my-notes.txt").write_text("mine")
    project.write(task=None)
    output = project.run(EXPORT, "all")
    assert not shown(project) & {"scores.csv", "errors.csv", "task.csv", "cells", "figures"}
    assert {path.stem for path in project.results.glob("tables/*")} == {"table3", "my-notes"}
    assert [path.name for path in project.results.glob("best/[!.]*")] == ["vectors.bin"]
    [kept] = project.results.glob("outdated/*")
    assert str(kept.relative_to(project.folder)) in output
    for name in ("errors.csv", "scores.csv", "tables/table1.tex", "cells/concat-d8.json", "best/model.json"):
        assert (kept / name).read_bytes() == (finished.results / name).read_bytes()

    assert planned(project.run()) == {} and (project.folder / EXPORT).exists()
    assert project.would_run(task=None, export_general_words=3)["export"] == 1


def test_notes_typed_into_a_result_outlive_its_rerun_and_the_run_says_where(finished, project):
    notes = project.read("errors.csv") + "my note\n"
    (project.results / "errors.csv").write_text(notes, encoding="utf-8")
    output = project.run("results/tiny/errors.csv", "--force")
    [kept] = (path for path in project.results.glob("outdated/**/*") if path.is_file())
    assert kept.read_text(encoding="utf-8") == notes and project.read("errors.csv") == finished.read("errors.csv")
    assert str(kept.parent.relative_to(project.folder)) in output


@pytest.mark.long
def test_a_cell_that_leaves_the_grid_stays_while_it_fits_the_study(project):
    cell = project.results / "cells/interpol-d8-l0.5.json"
    project.command("run", project.write("fewer.yaml", lambdas=[0]))
    assert cell.exists() and project.would_run()["classify"] == 0
    project.command("run", project.write("fewer.yaml", lambdas=[0], runs=1))
    assert not cell.exists() and list(project.results.glob(f"outdated/*/cells/{cell.name}"))


def test_an_edit_to_a_result_that_jobs_read_reaches_none_of_them(project):
    (project.results / "scores.csv").write_text("edited")
    assert project.would_run() == {"scores": 1, "overview": 1, "report": 1}


@pytest.mark.long
def test_a_model_that_is_replaced_opens_from_outdated(finished, project):
    project.command("run", project.write(classifier={"epochs": 1}), "results/tiny/best/model.json")
    [kept] = project.results.glob("outdated/*/best")
    old, new = finished.results / "best", project.results / "best"
    assert files(kept) == files(old) != files(new)
    assert (domainvec.load(kept).predict_proba(["a bug"]) == domainvec.load(old).predict_proba(["a bug"])).all()


def test_an_edited_encoder_is_built_again_and_a_model_that_was_put_back_is_left_alone(project):
    (project.results / "best/weights.npz").write_text("older")
    assert project.would_run() == {}
    (project.results / "encoder/domainvec.npz").write_text("older")
    assert project.would_run() == {"encoder": 1, "provenance": 1, "report": 1}


def test_results_become_private_with_their_source_though_no_job_is_due(project):
    def is_public(name):
        return bool((project.results / name).stat().st_mode & 0o004)

    for name in ("task.csv", "errors.csv", "best/model.json"):
        (project.results / name).chmod(0o644)
    (project.results / ".private").unlink(missing_ok=True)
    (project.folder / "labelled.csv").chmod(0o600)
    assert project.would_run() == {}
    assert [*map(is_public, ("task.csv", "errors.csv", "best/model.json"))] == [False, False, True]
