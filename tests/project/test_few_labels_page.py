"""docs/few-labels.md, followed from top to bottom with a tiny sentence encoder."""

import csv
import io
import json
import os
import re
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import platformdirs
import pytest
import yaml

import domainvec
from support import models, world
from support.files import write
from support.project import ROOT, planned

pytestmark = pytest.mark.long

PAGE = (ROOT / "docs/few-labels.md").read_text("utf-8")
TOPICS = list(world.TOPICS)
TEXTS = world.documents(0, TOPICS, 80, words=12)
NEW = world.documents(1, TOPICS, 20, words=12)


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", PAGE, re.S)


def topic(text):
    return next(name for name in TOPICS if name in text)


def rows(table):
    return list(csv.DictReader(io.StringIO(table)))


@pytest.fixture(scope="module")
def walk(tmp_path_factory):
    folder = tmp_path_factory.mktemp("few")
    study, task = blocks("yaml")
    learn, suggest, suggest_more, train, predict = blocks("sh")
    notes = {f"notes/{n}.txt": "\n".join(TEXTS[n::4]) for n in range(4)}
    write(folder, {"study.yaml": study, "new.txt": "\n".join(NEW), **notes})
    models.write_sentence_encoder(folder / yaml.safe_load(study)["base_model"])  # a folder wins over the hub

    # The teacher's cache starts empty, but no kernel is compiled again.
    cache, kernels = folder / "cache/domainvec", Path(platformdirs.user_cache_dir("domainvec"), "kernels")
    cache.mkdir(parents=True)
    kernels.mkdir(parents=True, exist_ok=True)
    (cache / "kernels").symlink_to(kernels)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    env = os.environ | {"PATH": path, "XDG_CACHE_HOME": str(cache.parent)}

    def shell(command):
        done = subprocess.run(["bash", "-c", command], cwd=folder, env=env, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done

    def run(command):
        done = shell(command)
        return SimpleNamespace(jobs=planned(done.stdout + done.stderr), read=set(cache.glob("teachers/*/*")))

    first = run(learn)
    shell(suggest)
    suggested = rows((folder / "labels-1.csv").read_text("utf-8-sig"))
    world.write_csv(folder / "labels-1.csv", [(row["text"], topic(row["text"])) for row in suggested])
    (folder / "study.yaml").write_text(study + task)
    shell(suggest_more)
    more = rows((folder / "labels-2.csv").read_text("utf-8-sig"))
    (folder / "labels-2.csv").unlink()  # left unfilled, its texts would be new ones for the teacher
    second = run(train)
    predicted = rows(shell(predict).stdout)
    return SimpleNamespace(
        folder=folder, first=first, second=second, suggested=suggested, more=more, predicted=predicted
    )


def test_suggest_writes_texts_of_the_folder_with_empty_labels(walk):
    assert len({row["text"] for row in walk.suggested} & set(TEXTS)) == 30
    assert {row["label"] for row in walk.suggested} == {""}


def test_the_second_round_does_not_run_the_teacher_again(walk):
    assert (walk.first.jobs["teacher"], walk.second.jobs["teacher"], walk.second.jobs["best"]) == (1, 0, 1)
    assert walk.second.read == walk.first.read != set()


def test_no_suggested_text_has_a_label(walk):
    assert len({row["text"] for row in walk.more} - {row["text"] for row in walk.suggested}) == 30


def test_the_answer_says_that_there_is_no_score_and_how_many_labels_would_give_one(walk):
    results = walk.folder / "results/clinic"
    answer, task = (json.loads((results / name).read_bytes()) for name in ("answer.json", "work/task.json"))
    assert "no score" in answer["headline"] and not (results / "scores.csv").exists()
    assert task["labels_needed"] > 0 and f"{task['labels_needed']} more label" in " ".join(answer["sentences"])


def test_the_served_classifier_labels_new_text(walk):
    assert [(row["text"], row["label"]) for row in walk.predicted] == [(text, topic(text)) for text in NEW]


def test_the_same_in_python_labels_new_text(walk, monkeypatch):
    monkeypatch.chdir(walk.folder)
    monkeypatch.setenv("XDG_CACHE_HOME", str(walk.folder / "cache"))
    [code] = blocks("python")
    exec(code, {"texts": TEXTS, "input": topic})
    assert domainvec.load("best").predict(NEW).tolist() == [*map(topic, NEW)]
