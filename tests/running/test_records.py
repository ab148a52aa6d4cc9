"""Results know what made them, wherever they go. Each test has a copy of the finished study, without `.snakemake/`."""

import os
import shutil

import pytest

from support.project import Project, planned

EXPORT = "results/tiny/vectors/domain-d8.txt"


@pytest.fixture
def copy(finished, tmp_path):
    """With file times in the worst order: all that jobs read is newer than what they wrote."""
    project = Project(tmp_path)
    shutil.copytree(finished.results, project.results, copy_function=shutil.copy)
    shutil.rmtree(project.results / "vectors", ignore_errors=True)
    for path in project.results.rglob("*"):
        if "work" not in path.parts:
            os.utime(path, (1e9, 1e9))
    return project


def shown(project):
    return {path.name for path in project.results.glob("[!.]*")} - {"work", "logs", "benchmarks"}


@pytest.mark.long
def test_a_moved_study_reruns_nothing_until_it_changes_and_repeats_its_answer(finished, copy):
    copy.results.rename(copy.folder / "results/moved")
    output = copy.command("run", copy.write(name="moved"))
    assert "Nothing to be done" in output and "Table 1:" in output
    assert not (copy.folder / "results/moved/outdated").exists()
    for change in ({"runs": 1}, {"positive": "yes"}, {"seed": 5}, {"lambdas": [0]}):
        jobs = copy.would_run(name="moved", **change)
        assert jobs["report"] and jobs == finished.would_run(**change), change


@pytest.mark.parametrize(
    ("deleted", "rule"),
    [
        ("best/model.json", "best"),
        ("scores.csv", "scores"),
        ("figures/figure1.pdf", "figure1"),
        ("work/spaces/fusion-d8-n2/matrix.f32", "train"),
    ],
)
@pytest.mark.long
def test_a_deleted_output_comes_back(copy, deleted, rule):
    (copy.results / deleted).unlink()
    jobs = copy.would_run()
    assert jobs[rule] == 1 and not jobs["read"]


def test_without_its_work_folder_a_study_runs_again(finished, copy):
    shutil.rmtree(copy.results / "work")
    assert copy.would_run() == planned(finished.output)


@pytest.mark.long
def test_a_change_that_was_half_carried_out_is_finished_later(copy):
    """The old spaces match their own settings. Only their inputs' records show that they are behind."""
    (copy.folder / "domain.txt").write_text((copy.folder / "domain.txt").read_text().replace("bug", "the", 1))
    assert planned(copy.run("results/tiny/work/corpus/domain")) == {"read": 1, "corpus": 1}
    assert copy.would_run()["train"] == 2 and "report.html" in shown(copy)


@pytest.mark.long
def test_without_its_task_a_study_shows_no_scores_and_loses_none(finished, copy):
    (copy.results / "tables/my-notes.txt").write_text("mine")
    output = copy.command("run", copy.write(task=None), EXPORT, "all")
    assert shown(copy) == {
        "answer.json",
        "best",
        "encoder",
        "neighbors.json",
        "outdated",
        "provenance.json",
        "report.html",
        "tables",
        "vectors",
    }
    assert "nothing was evaluated" in copy.read("report.html")
    assert {path.stem for path in copy.results.glob("tables/*")} == {"table3", "my-notes"}
    assert [path.name for path in copy.results.glob("best/[!.]*")] == ["vectors.bin"]
    [kept] = copy.results.glob("outdated/*")
    assert str(kept.relative_to(copy.folder)) in output
    for name in ("errors.csv", "scores.csv", "tables/table1.tex", "cells/concat-d8.json", "best/vectors.bin"):
        assert (kept / name).read_bytes() == (finished.results / name).read_bytes()

    assert "Nothing to be done" in copy.run() and (copy.folder / EXPORT).exists()
    copy.command("run", copy.write(task=None, export_general_words=3), "results/tiny/neighbors.json")
    assert not (copy.folder / EXPORT).exists()


@pytest.mark.long
def test_results_without_records_are_not_trusted_and_are_kept_whole(finished, copy):
    shutil.rmtree(copy.results / "work/.made")
    shutil.rmtree(copy.results / "work/.receipts")
    files = (path for folder in ("best", "tables", "work") for path in copy.results.glob(f"{folder}/**/[!.]*.*"))
    before = {path.relative_to(copy.results): path.read_bytes() for path in files if path.is_file()}
    assert copy.would_run() == planned(finished.output) and "outdated" not in shown(copy)

    output = copy.command("run", copy.write(seed=5), "results/tiny/task.csv")
    assert "have no record of what made them" in output and shown(copy) == {"task.csv", "outdated"}
    [kept] = copy.results.glob("outdated/*")
    assert len(before) > 20
    assert all((kept / name).read_bytes() == content for name, content in before.items())
    assert (kept / "task.csv").read_text() == finished.read("task.csv") != copy.read("task.csv")
    assert copy.command("neighbors", kept, "bug") == finished.command("neighbors", finished.results, "bug")


def test_notes_typed_into_a_result_outlive_its_rerun_and_the_run_says_where(finished, copy):
    notes = copy.read("errors.csv") + "my note\n"
    (copy.results / "errors.csv").write_text(notes, encoding="utf-8")
    output = copy.run("results/tiny/errors.csv", "--force")
    [kept] = (path for path in copy.results.glob("outdated/**/*") if path.is_file())
    assert kept.read_text(encoding="utf-8") == notes and copy.read("errors.csv") == finished.read("errors.csv")
    assert f"{kept.parent.relative_to(copy.folder)}, from: errors.csv" in output
