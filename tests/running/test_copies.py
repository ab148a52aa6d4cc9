"""No result is stale, wherever the results have been and whatever a run left undone."""

import os
import shutil

import pytest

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


@pytest.mark.parametrize("lost", [".snakemake", "results/tiny/work", "the times"])
def test_results_that_snakemake_cannot_vouch_for_are_all_made_again(finished, project, lost):
    if lost == "the times":
        for path in project.results.rglob("*"):
            os.utime(path, (2e9, 2e9))
    else:
        shutil.rmtree(project.folder / lost)
    assert project.would_run() == planned(finished.output)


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
def test_a_part_of_a_copied_study_runs_again_and_the_rest_stays_until_it_is_asked_for(finished, project):
    shutil.rmtree(project.folder / ".snakemake")
    assert planned(project.run(FOLDS)) == {"folds": 1}
    assert files(project.results / "best") == files(finished.results / "best")
    assert project.would_run() + planned("Plan: folds 1.") == planned(finished.output)


@pytest.mark.long
def test_results_of_release_0_2_lose_neither_an_edit_nor_an_added_file(project):
    """It kept its receipts in work/, and left nothing in .snakemake/ that vouches for its work."""
    (project.results / ".receipts").rename(project.results / "work/.receipts")
    shutil.rmtree(project.results / "work/records")
    (project.results / "task.csv").write_text("edited")
    (project.results / "encoder/notes.txt").write_text("mine")
    project.command("run", project.write(seed=5), FOLDS, "results/tiny/encoder")
    assert list(files(project.results / "outdated").values()) == [b"edited"]
    assert project.read("encoder/notes.txt") == "mine"


@pytest.mark.long
def test_a_change_whose_job_failed_is_not_forgotten(project):
    """Snakemake deletes the job's output and its notes on it, and all that comes after it is still there."""
    project.settings = project.settings | {"alignment": {"method": "sgd"}}
    project.write()
    stopped_run(project, "results/tiny/work/alignment/forward-d8.npz", script="align", how="fail", **BEGUN)
    assert project.would_run("results/tiny/scores.csv")["align"] == 1


@pytest.mark.long
def test_deleted_results_come_back_without_a_rerun(finished, project):
    deleted = ["best/model.json", "scores.csv", "figures/figure1.pdf"]
    for name in deleted:
        (project.results / name).unlink()
    assert planned(project.run("results/tiny/scores.csv")) == {} and "scores.csv" in shown(project)
    assert planned(project.run()) == {}
    assert all(project.read(name, "latin-1") == finished.read(name, "latin-1") for name in deleted)


@pytest.mark.long
def test_another_target_after_a_change_leaves_the_served_model_and_the_change_is_finished_later(finished, project):
    with (project.folder / "domain.txt").open("a") as notes:
        notes.write("\nzooba netba bug.")
    project.run("index")
    assert files(project.results / "best") == files(finished.results / "best") and "outdated" not in shown(project)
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
