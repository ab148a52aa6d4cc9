"""The three-line study, and using its results elsewhere."""

import json
import os
import re
import shutil
import socket
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import domainvec
from support import models, world
from support.project import ROOT, Project, planned
from support.server import serve


def test_it_scores_the_model_and_tfidf_alone_and_reports_each_class(three_lines):
    scores = pd.read_csv(three_lines.results / "scores.csv")
    assert list(scores["method"].unique()) == ["tfidf", "blend"] and scores["test_tuned_f1"].min() > 0.7
    assert planned(three_lines.output)["classify"] == 1
    assert {path.name for path in three_lines.results.glob("work/spaces/*")} == {
        "domain-d12",
        "base-d12",
        "adapted-d12",
    }
    assert json.loads(three_lines.read("best/model.json"))["cell"] == "adapted-d12"
    for folder in ("tables", "figures"):
        assert {path.stem for path in (three_lines.results / folder).iterdir()} == {"methods"}
    assert json.loads(three_lines.read("answer.json"))["headline"] in three_lines.output
    assert "&lt;b&gt;sky</th>" in three_lines.read("report.html") and "<b>" not in three_lines.read("report.html")
    survey = json.loads(three_lines.read("neighbors.json"))
    assert list(survey["words"]) == [entry["word"] for entry in survey["shifted"][:3]]
    assert json.loads(three_lines.read("provenance.json"))["base_model"]["name"] == "model"
    assert list(domainvec.neighbors(three_lines.results, "netxa")) == ["domain", "base", "adapted"]


def test_with_rivals_it_judges_each_kind_of_vectors_on_two_trainings(three_lines, tmp_path):
    jobs = three_lines.copy(tmp_path).would_run(rivals=["tfidf", "base", "adapted"])
    assert [jobs[rule] for rule in ("train", "classify", "table1", "table2", "table3")] == [2, 3, 1, 0, 1]


def test_another_table_in_the_folder_reruns_what_starts_from_it(three_lines, tmp_path):
    project = three_lines.copy(tmp_path)
    shutil.rmtree(tmp_path / "model")
    models.write(tmp_path / "model", "unigram")
    jobs = project.would_run()
    assert [jobs[rule] for rule in ("token_table", "train", "classify", "corpus")] == [1, 2, 0, 0]


def test_without_labels_the_export_is_adapted_and_has_a_report(three_lines, tmp_path):
    project = three_lines.copy(tmp_path, task=None)
    assert "domainvec suggest results/tiny" in project.run("all", "results/tiny/vectors/adapted-d12.bin")
    assert project.read("best/vectors.bin", "latin-1") == project.read("vectors/adapted-d12.bin", "latin-1")
    assert "ADAPTED" in project.read("report.html") and not (project.results / "scores.csv").exists()


@pytest.mark.long
def test_the_curves_join_the_report_and_stay(three_lines, tmp_path):
    project = three_lines.copy(tmp_path, runs=1)
    assert planned(project.run("curves"))["train"] == 9
    curves = pd.read_csv(project.results / "curves.csv").groupby(["curve", "method"])["amount"].apply(list)
    assert curves["labels", "adapted"] == curves["labels", "tfidf"] == [17, 42, 84, 168]
    assert curves["text", "domain"] == [900, 2250, 4500, 9000]
    assert "against the amount of text" in project.read("report.html") and project.would_run() == {}


def closed_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return "http://{}:{}".format(*probe.getsockname())


IMAGES = {"id": "a/b", "sha": "0" * 40, "siblings": [{"rfilename": "model.safetensors"}]}


@pytest.mark.parametrize(
    ("answer", "dims", "words"),
    [
        ((401, {}, "{}"), None, "Hugging Face has no such model"),
        ((200, {}, json.dumps(IMAGES)), [8], "has no token table"),
        (None, None, "cannot be reached"),
    ],
)
def test_a_model_that_cannot_be_had_gets_one_sentence(tmp_path, answer, dims, words):
    project = Project(tmp_path, general=None, dims=dims, base_model="a/b")
    with serve(lambda *_: answer) as hub:
        env = os.environ | {"HF_ENDPOINT": hub.url if answer else closed_port(), "HF_HOME": str(tmp_path / "hf")}
        output = project.run("fetch", fails=True, env=env)
    assert words in output.strip().splitlines()[-1] and "Traceback" not in output


def test_the_python_page_runs(three_lines, tmp_path, monkeypatch):
    """Its code uses gensim, torch and spaCy. Only the study at its end is left to other tests."""
    monkeypatch.chdir(tmp_path)
    models.write_sentence_encoder(tmp_path / "intfloat/e5-small-v2")  # a folder wins over the hub
    topics = ["zoo", "net"]
    documents = [f"{text} EBITDA margins" for text in world.documents(0, topics, 300)]
    given = {"documents": documents, "sentences": world.documents(1, topics, 60, words=6), "labels": topics * 30}
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text("utf-8"), re.S)
    for block in blocks[:-1]:
        exec(block.replace("TextClassifier(vectors)", "TextClassifier(vectors, epochs=2)"), given)
    assert domainvec.load("best").predict(["netba netbe"]).tolist() == ["net"]
    row = given["table"]["ebitda"]
    assert row.any()
    np.testing.assert_array_equal(given["nlp"]("EBITDA fell")[0].vector, row)
    np.testing.assert_array_equal(given["embedding"](given["ids"])[0], row)


def test_serving_imports_no_library_that_trains(three_lines):
    command = [sys.executable, "-X", "importtime", *three_lines.program, "predict", "results/tiny/best", "-"]
    done = subprocess.run(command, cwd=three_lines.folder, input="netba", capture_output=True, text=True, check=True)
    imported = set(re.findall(r"^import time:.*\| +([\w.]+)$", done.stderr, re.M))
    assert "netba,net," in done.stdout and "domainvec.serve.classifier" in imported
    assert not imported & {"torch", "gensim", "snakemake", "numba", "sklearn", "pandas", "scipy"}
