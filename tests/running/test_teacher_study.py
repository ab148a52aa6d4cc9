"""A study with a teacher, and the same model from Python."""

import json
import shutil
from types import SimpleNamespace

import numpy as np
import pytest

import domainvec
from domainvec import DomainVectors, TextClassifier
from domainvec.encode.hub import place, teacher_of
from domainvec.study.training import TrainingInputs
from support import models, world
from support.project import Project

WIDTH = 12  # the teacher's, since `dim` also sets the width of a text's vector, and `dims` does not
DOMAIN = [*world.documents(2, ["zoo", "net", "sky", "art"], 300), *(text for text, _ in world.labelled())]
ROWS = [*world.labelled(), *((text, None) for text in world.documents(6, ["law"], 20, words=6))]


@pytest.fixture(scope="module")
def taught(tmp_path_factory):
    """Its domain text has the labelled texts too, and its task has rows without a label."""
    unset = dict.fromkeys(("general", "lambdas", "repeats", "neighbors"))
    project = Project(tmp_path_factory.mktemp("taught"), teacher="model", tune=False, dims=[WIDTH], **unset)
    models.write_static_encoder(project.folder / "model")
    (project.folder / "domain.txt").write_text("\n".join(DOMAIN))
    world.write_csv(project.folder / "labelled.csv", ROWS)
    project.run("--cores", 2)
    return project


@pytest.mark.parametrize("vectors", ["the study's", "fitted in Python"])
def test_a_study_and_text_classifier_give_the_same_model(taught, vectors, monkeypatch):
    monkeypatch.chdir(taught.folder)
    if vectors == "the study's":
        fitted = DomainVectors.from_pretrained(taught.results / "encoder")
    else:
        fitted = DomainVectors(teacher="model", dim=WIDTH).fit(DOMAIN)
    model = TextClassifier(fitted, runs=2, epochs=12).fit(*zip(*ROWS, strict=True))
    exported = domainvec.load(taught.results / "best")
    new = world.documents(4, ["zoo", "net", "law"], 30, 5)
    assert set(exported.members.arrays) == {"cnn", "mean", "tfidf", "distilled"}
    np.testing.assert_allclose(model.predict_proba(new), exported.predict_proba(new), atol=1e-4)


def test_distilled_can_be_scored_alone(taught, tmp_path):
    project = taught.copy(tmp_path)
    project.run("results/tiny/cells/distilled.json")
    assert np.mean([run["test_f1"] for run in json.loads(project.read("cells/distilled.json"))["runs"]]) > 0.6


def test_the_classifiers_table_learns_from_the_rows_without_a_label(taught):
    before = DomainVectors.from_pretrained(taught.results / "encoder")._fitted.pairs
    after = domainvec.load(taught.results / "best").members.pairs
    assert len(after.pairs) > len(before.pairs)


class Inputs(dict):
    __getattr__ = dict.__getitem__


def test_a_model_that_is_scored_gets_tables_without_the_texts_that_it_holds_out(taught):
    work = taught.results / "work"
    files = Inputs(table=taught.results / "task.csv", card=work / "task.json", unlabelled=work / "unlabelled.jsonl")
    files |= {"teacher": taught.folder / "model", "distilled": work / "distilled", "domain": work / "corpus/domain"}
    cell = f"domain-d{WIDTH}"
    files[f"{cell}:domain"] = work / "spaces" / cell
    given = TrainingInputs(files, SimpleNamespace(cell=cell, settings={"domain": {}}, cap=0, seed=0, runs=2, epochs=1))
    clean = given.tables.for_run(given.task.split(0).train)[0]
    assert not np.array_equal(given.vectors().pairs(DOMAIN), clean(DOMAIN))
    for vectors in (given.vectors_of_run(0), given.vectors(held_out=[0, 1])):
        np.testing.assert_array_equal(vectors.pairs(DOMAIN), clean(DOMAIN))


def test_the_provenance_names_the_teacher(taught):
    assert json.loads(taught.read("provenance.json"))["teacher"] == {"name": "model", "revision": None}


def test_another_teacher_in_the_folder_reruns_the_distillation_and_no_word2vec(taught, tmp_path):
    project = taught.copy(tmp_path)
    shutil.rmtree(tmp_path / "model")
    models.write_sentence_encoder(tmp_path / "model")
    jobs = project.would_run()
    assert [jobs[rule] for rule in ("teacher", "blend", "encoder", "train")] == [1, 1, 1, 0]


@pytest.fixture
def folders(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    models.write_static_encoder(tmp_path / "encoder")
    models.write(tmp_path / "table")


@pytest.mark.usefixtures("folders")
@pytest.mark.parametrize(
    ("base_model", "named", "teacher"),
    [
        ("encoder", "auto", "encoder"),
        ("table", "auto", None),
        ("table", "encoder", "encoder"),
        ("encoder", None, None),
        (None, "auto", None),
    ],
)
def test_the_teacher_is_the_base_model_if_that_is_a_sentence_encoder(base_model, named, teacher):
    found = teacher_of(base_model and place(base_model, None), named)
    assert (found and found.folder.name) == teacher


@pytest.mark.parametrize("target", ["vectors", "results/tiny/best", "results/tiny/best/model.json"])
def test_a_study_that_turns_to_another_kind_of_model_exports_it_for_any_target(taught, target):
    assert taught.would_run(target, tune=True)["best"] == 1
