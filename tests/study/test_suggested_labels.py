"""The answer promises no score from labels that `suggest` chose."""

import csv
import io

import pandas as pd
import pytest

from domainvec import DomainVectors
from domainvec.read.labels.prepare import prepare_task
from domainvec.read.labels.task import Task
from domainvec.running.suggest import write_suggestions
from domainvec.settings import Source
from domainvec.study.answer import answer
from support import world
from support.findings import findings, model
from support.project import ROOT

TEXTS = world.documents(0, ["zoo", "net"], 1000, words=10)
LABELS = dict(zip(TEXTS, ["zoo", "net"] * 500, strict=True))


@pytest.fixture(scope="module")
def filled(tmp_path_factory):
    """What `suggest` wrote, with its labels filled in."""
    folder = tmp_path_factory.mktemp("results")
    DomainVectors(dim=8).fit(TEXTS).save_pretrained(folder / "encoder")
    (folder / "pool.txt").write_text("\n".join(TEXTS[:200]))
    write_suggestions(folder, Source(path=str(folder / "pool.txt")), 80, stream := io.StringIO())
    rows = csv.DictReader(io.StringIO(stream.getvalue().removeprefix("\ufeff")))
    return pd.DataFrame([row | {"label": LABELS[row["text"]]} for row in rows])


def said(folder, split=None):
    prepare_task([Source(path=f"{folder}/rows-*")], split, None, 0).save(folder / "task.csv", folder / "task.json")
    task = Task.load(folder / "task.csv", folder / "task.json")
    return " ".join(answer(findings(task, model(task.labels, 0.9)))["sentences"])


def write_random(path, count):
    world.write_csv(path, list(LABELS.items())[200 : 200 + count])


@pytest.mark.parametrize(
    ("way", "name"), [("to_csv", "rows-1.csv"), ("to_excel", "rows-1.xlsx"), ("to_csv", "rows-1.csv.zip")]
)
def test_the_figure_is_called_too_low_with_the_way_to_a_fair_one(filled, tmp_path, way, name):
    getattr(filled, way)(tmp_path / name, index=False)
    text = said(tmp_path)
    assert "expect" not in text and "figure holds" not in text
    assert "likely too low" in text and "random sample" in text and "domainvec evaluate" in text


@pytest.mark.parametrize(("others", "promised"), [(80, False), (800, True)])
def test_a_few_suggested_rows_among_many_leave_the_promise(filled, tmp_path, others, promised):
    filled.to_csv(tmp_path / "rows-1.csv", index=False)
    write_random(tmp_path / "rows-2.csv", others)
    assert ("expect" in said(tmp_path)) == promised


def test_a_given_test_part_of_random_rows_gives_a_fair_score(filled, tmp_path):
    filled.to_csv(tmp_path / "rows-train.csv", index=False)
    write_random(tmp_path / "rows-test.csv", 80)
    assert "expect" in said(tmp_path, "given")


def test_a_column_of_towns_is_not_taken_for_suggestions(filled, tmp_path):
    filled.assign(place=["St. Louis, Missouri", "N/A"] * 40).to_csv(tmp_path / "rows-1.csv", index=False)
    assert "expect" in said(tmp_path)


@pytest.mark.parametrize(("version", "suggested"), [(1, False), (2, True)])
def test_a_stored_task_opens(version, suggested):
    folder = ROOT / f"tests/formats/task-{version}"
    task = Task.load(folder / "task.csv", folder / "task.json")
    assert (task.labels.tolist(), task.card["suggested"]) == ([1, 0] * 3, suggested)
