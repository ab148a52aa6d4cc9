"""The recipes of docs/serving.md, and the same answers from the graph alone."""

import json
import os
import re
import runpy
import select
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnxruntime
import polars as pl
import pytest
from fastapi.testclient import TestClient
from scipy.special import softmax
from tokenizers import Tokenizer

import domainvec
from domainvec.serve.splitter import Splitter
from support import models, students, world
from support.project import ROOT
from support.students import NEW, TOPICS

PAGE = (ROOT / "docs/serving.md").read_text("utf-8")
ODD = ["", "  ", "???", "zooba", "[PAD] netba", "\x1b[31mzooba\x1b[0m netbe", "Привет 🙂", "skyba " * 3000]
ODD += [models.full_width(text) for text in (*NEW[:3], "Zooba 42")]
ONLINE = {name: value for name, value in os.environ.items() if name not in ("PYTHONPATH", "no_proxy", "PIP_CONSTRAINT")}
COMMAND = [str(Path(sys.executable).with_name("domainvec")), "predict"]


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", PAGE, re.S)


@pytest.fixture
def best(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return domainvec.load(shutil.copytree(students.saved("student"), tmp_path / "best"))


@pytest.mark.parametrize("texts", [[*NEW, *ODD], ["", ""]], ids=["padded", "no token at all"])
def test_the_three_files_alone_give_pythons_answers(best, texts):
    encoded = Tokenizer.from_file("best/tokenizer.json").encode_batch(texts)
    inputs = {"input_ids": [one.ids for one in encoded], "attention_mask": [one.attention_mask for one in encoded]}
    session = onnxruntime.InferenceSession("best/model.onnx")
    logits, labels = session.run(None, {name: np.array(rows, np.int64) for name, rows in inputs.items()})
    names = json.loads(Path("best/config.json").read_bytes())["id2label"]
    np.testing.assert_allclose(softmax(logits, axis=1), best.predict_proba(texts), atol=1e-5)
    assert [names.get(str(label)) for label in labels] == best.predict(texts).tolist()
    assert [label is None for label in best.predict(texts)] == [not text.strip() for text in texts]


def test_tokie_reads_a_saved_students_texts(best):
    assert Splitter(Path("best/tokenizer.json").read_text("utf-8"))._word_piece


def test_the_http_service_answers(best):
    Path("service.py").write_text(blocks("python")[0])
    answers = TestClient(runpy.run_path("service.py")["app"]).post("/labels", json=[*NEW[:3], ""]).json()
    assert [answer["label"] for answer in answers] == [*TOPICS, None]
    assert answers[0]["probability"] == pytest.approx(best.predict_proba(NEW[:1]).max())


def test_the_polars_job_labels_each_row(best):
    pl.DataFrame({"id": range(4), "text": [*NEW[:3], None]}).write_parquet("texts.parquet")
    exec(blocks("python")[1], {})
    assert pl.read_parquet("labelled.parquet")["label"].to_list() == [*TOPICS, None]


@pytest.mark.install
@pytest.mark.skipif(not shutil.which("npm"), reason="Node is not installed")
def test_node_gives_pythons_probabilities_on_a_thousand_texts(best):
    Path("package.json").write_text("{}")
    subprocess.run(next(block for block in blocks("sh") if "npm" in block).split(), check=True, env=ONLINE)
    Path("classify.mjs").write_text(blocks("js")[0])
    texts = [*world.documents(5, [*world.TOPICS], 1000, words=7), *ODD]
    answers = [*map(json.loads, subprocess.check_output(["node", "classify.mjs", *texts]).splitlines())]
    probabilities = [[one["probabilities"][name] for name in best.classes_] for one in answers]
    np.testing.assert_allclose(probabilities, best.predict_proba(texts), atol=1e-3)
    assert [one["label"] for one in answers] == best.predict(texts).tolist()


def assert_pipeline_gives_the_likeliest(best, *program):
    texts = [*NEW, *filter(str.strip, ODD)]
    answers = json.loads(subprocess.check_output([*program, *texts]))
    probabilities = best.predict_proba(texts)
    np.testing.assert_allclose([one["score"] for one in answers], probabilities.max(axis=1), atol=1e-3)
    assert [one["label"] for one in answers[: len(NEW)]] == best.predict(NEW).tolist()


@pytest.mark.install
@pytest.mark.skipif(not shutil.which("npm"), reason="Node is not installed")
def test_transformers_js_opens_a_student(best):
    Path("package.json").write_text("{}")
    subprocess.run(["npm", "install", "--ignore-scripts", "@huggingface/transformers"], check=True, env=ONLINE)
    Path("classify.mjs").write_text(blocks("js")[1])
    assert_pipeline_gives_the_likeliest(best, "node", "classify.mjs")


@pytest.mark.install
def test_optimum_opens_a_student(best):
    """Its older transformers goes into a folder of its own, and torch comes from this environment."""
    older = "optimum-onnx==0.1.0", "optimum~=2.1.0", "transformers<4.58", "huggingface-hub<1", "tokenizers<0.23"
    install = sys.executable, "-m", "pip", "install", "--no-deps", "--target", "."
    subprocess.run([*install, *older], check=True, env=ONLINE)
    Path("classify.py").write_text(blocks("python")[2])
    assert_pipeline_gives_the_likeliest(best, sys.executable, "classify.py")


@pytest.mark.parametrize(
    ("options", "line"), [([], "{}"), (["--keep", "id"], '{{"id": 7, "text": "{}"}}')], ids=["lines", "records"]
)
def test_predict_on_a_pipe_answers_each_line_as_it_comes(options, line):
    command = [*COMMAND, students.saved("cascade"), "-", "--jsonl", *options]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as child:
        for text, topic in zip(NEW[:3], TOPICS, strict=True):
            child.stdin.write(f"{line.format(text)}\n".encode())
            assert select.select([child.stdout], [], [], 60)[0], "no answer came"
            assert json.loads(child.stdout.readline())["label"] == topic
    assert child.returncode == 0


def test_standard_input_takes_an_encoding_and_a_wrong_one_is_named():
    def piped(*options):
        lines = "да\n\nнет".encode("koi8-r")  # noqa: RUF001
        return subprocess.run([*COMMAND, students.saved("student"), "-", *options], input=lines, capture_output=True)

    rows = piped("--jsonl", "--encoding", "koi8-r").stdout.splitlines()
    assert [json.loads(row)["text"] for row in rows] == ["да", "", "нет"]
    assert b"give that with --encoding" in piped().stderr


def test_a_cascade_is_served_without_a_library_that_trains():
    code = "import sys, domainvec; m = domainvec.load(sys.argv[1]); m._cascade['bound'] = 99; m.predict(['zooba'])"
    command = [sys.executable, "-c", f"{code}; print(*sys.modules)", students.saved("cascade")]
    imported = set(subprocess.check_output(command, text=True).split())
    assert "onnxruntime" in imported and not imported & {"torch", "onnx", "numba", "sklearn", "scipy", "pandas"}
