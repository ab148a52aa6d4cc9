"""A study whose classifier is the student."""

import csv
import json
import re

import numpy as np
import pandas as pd
import pytest

import domainvec
from domainvec.read.labels.prepare import task_from_lists
from domainvec.read.labels.task import Task
from domainvec.settings import load_study
from domainvec.study.plan import Plan, usual_runs
from support import models, world
from support.project import Project, planned

# Each text has a word of its own, by which it can be traced. A task and a student sort "Yes" and "no" differently.
ROWS = [(f"{text} x{at}x", label.replace("y", "Y")) for at, (text, label) in enumerate(world.labelled())]
DOMAIN = [*world.documents(2, ["zoo", "net", "sky", "art"], 200, words=8), *(text for text, _ in ROWS)]
STUDY = {"name": "mine", "base_model": "model", "domain": "notes.txt", "task": "labelled.csv"}


@pytest.mark.parametrize(
    ("keys", "folds", "parts"),
    [
        ({}, 10, [[0, 1, 2, 3], [4, 5, 6], [7, 8, 9]]),
        ({"runs": 3}, 10, [[0, 1, 2, 3]]),
        ({"split": "given"}, 10, [[0, 1]]),
        ({"split": "grouped"}, 3, [[0], [1], [2]]),
    ],
)
def test_each_fold_of_a_run_is_held_out_by_one_student(keys, folds, parts):
    study = load_study(STUDY | keys).settled(keys.get("split", "random"), folds)
    assert list(Plan(study, teacher=True).held_out.values()) == [[], *parts]


def test_only_a_practitioners_student_with_many_labels_has_fewer_runs():
    def runs(labels, **keys):
        return usual_runs(load_study(STUDY | keys), True, labels, 10)

    assert [runs(3000), runs(200), runs(3000, tune=False), runs(3000, rivals=["tfidf"])] == [3, 10, 10, 10]


def test_a_task_without_some_folds_keeps_the_other_rows_and_their_copies_together():
    task = task_from_lists(*zip(*ROWS, *ROWS[:20], strict=True))
    rest = task.without([0, 1, 2])
    assert rest.texts == [text for text, fold in zip(task.texts, task.folds, strict=True) if fold > 2]
    assert [rest.texts[at] for at in rest.copies] == rest.texts
    assert sorted(set(rest.folds)) == [*range(rest.fold_count)] == [*range(7)]


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """Its domain text has the labelled texts too, and so do the task's rows without a label."""
    unset = dict.fromkeys(("general", "dims", "lambdas", "repeats", "neighbors"))
    project = Project(tmp_path_factory.mktemp("student"), base_model="model", **unset)
    models.write_sentence_encoder(project.folder / "model")
    (project.folder / "domain.txt").write_text("\n".join(DOMAIN))
    world.write_csv(project.folder / "labelled.csv", [*ROWS, *((f"RT {text}", "") for text, _ in ROWS[::3])])
    project.output = project.run("--cores", 1)
    return project


@pytest.mark.long
def test_best_is_the_student_and_the_answer_gives_its_own_score(project):
    assert [planned(project.output)[rule] for rule in ("tune", "student", "best")] == [2, 1, 1]
    assert json.loads(project.read("best/model.json"))["format"] == 4
    assert (project.results / "best/vectors.bin").exists()
    assert domainvec.load(project.results / "best").predict(["netba netbe skyba"]).tolist() == ["Yes"]
    assert set(pd.read_csv(project.results / "scores.csv")["method"]) == {"tfidf", "blend", "student", "cascade"}
    first = pd.read_csv(project.results / "tables/methods.csv").iloc[0]
    answer = json.loads(project.read("answer.json"))
    assert first["method"] == "student" and f"{first['test_tuned_f1']:.3f}" in answer["sentences"][0]
    assert " ".join(answer["details"]).count("texts a second") == 2
    assert "<mark>" in project.read("report.html")


@pytest.mark.long
def test_best_is_built_and_announced_before_the_models_that_are_only_scored(project):
    done = re.findall(r"(\w+) is done", project.output)
    assert {"blend", "classify", "tune", "student"} <= set(done[done.index("best") :])  # the last `tune` is scored
    assert re.search(r"best is done.*\n.* results/tiny/best/ is ready to use", project.output)
    built, scored = ((project.results / "work" / name).stat().st_mtime for name in ("best.built", "student/0"))
    assert built < scored


@pytest.mark.long
def test_no_held_out_text_reaches_a_scored_student_even_as_a_crop(project):
    task = Task.load(project.results / "task.csv", project.results / "work/task.json")
    marks = np.array([text.split()[-1] for text in task.texts])
    scored, exported = (
        set(" ".join(json.loads(project.read(f"work/student/{part}/pool.json"))).split()) for part in ("0", "all")
    )
    assert set(marks) & scored == set(marks[task.folds > 2]) and set(marks) <= exported


@pytest.mark.long
def test_no_held_out_label_reaches_a_scored_student(project, tmp_path):
    """The labels are turned in the folds' own file, since other labels in the user's would give other folds."""
    other = project.copy(tmp_path)
    table = other.results / "task.csv"
    header, *rows = csv.reader(table.read_text().splitlines())
    turned = {"Yes": "no", "no": "Yes"}
    world.write_csv(
        table, [(text, turned[label] if int(fold) <= 2 else label, fold) for text, label, fold in rows], header
    )
    other.run("results/tiny/task.csv", "--touch")
    target = "results/tiny/work/student/0"
    jobs = planned(other.run(target, "--forcerun", "tune"))
    assert (jobs["folds"], jobs["tune"]) == (0, 1)
    for kind in ("student", "cascade"):
        before, after = (domainvec.load(each.folder / target / kind).predictions(DOMAIN) for each in (project, other))
        np.testing.assert_array_equal(after.probabilities, before.probabilities)
        np.testing.assert_array_equal(after.labels, before.labels)


@pytest.mark.long
def test_the_cascade_and_the_blend_take_the_students_place_without_a_new_tuning(project, tmp_path):
    other = project.copy(tmp_path, export_encoder=True)
    absent_rules = "--set-resources", "label:gpu=1", "teach:mem_mb=1"  # a user's profile may name these
    assert planned(other.run(*absent_rules))["tune"] == 0
    assert "cascade" in domainvec.load(other.results / "best").card
    assert pd.read_csv(other.results / "tables/methods.csv")["method"][0] == "cascade"
    other.write(export_encoder=None, tune=False)
    other.run()
    assert {path.name for path in (other.results / "best").rglob("*")} == {
        "model.json",
        "weights.npz",
        "vectors.bin",
        "requirements.txt",
    }
    assert set(pd.read_csv(other.results / "scores.csv")["method"]) == {"tfidf", "blend"}
