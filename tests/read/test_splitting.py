"""Which column a task follows when the study does not say, and what the plan knows of it beforehand."""

import json

import numpy as np
import pytest

from domainvec.errors import InputError
from domainvec.read.files.locate import locate
from domainvec.read.labels import preview as previews
from domainvec.read.labels.prepare import prepare_task, task_from_lists
from domainvec.settings import Source, load_study
from support import world

TEXTS, LABELS = [f"text {n}" for n in range(200)], [n % 2 for n in range(200)]


def part(n):
    return "train" if n < 140 else "Valid" if n < 160 else "test"


def write(folder, **columns):
    rows = [(TEXTS[n], LABELS[n], *(cell(n) for cell in columns.values())) for n in range(200)]
    return world.write_csv(folder / "a.csv", rows, ("text", "label", *columns))


def prepare(path, split=None, **keys):
    return prepare_task([Source(path=str(path), **keys)], split, None, 0)


def is_whole(folds, size):
    return all(len(set(block)) == 1 for block in folds.reshape(-1, size))


@pytest.mark.parametrize("name", ["group", "Document", "PATIENT_ID", "docId", "conversation", "User name"])
def test_a_column_of_sources_is_followed_and_named(tmp_path, name):
    task = prepare(write(tmp_path, **{name: lambda n: n // 8}))
    assert task.card["split"] == "grouped" and is_whole(task.folds, 8) and f'"{name.lower()}"' in task.card["folds"]


def test_split_random_ignores_the_columns_and_says_what_the_figure_covers(tmp_path):
    task = prepare(write(tmp_path, group=lambda n: n // 8, split=part), "random")
    assert task.folds.tolist() == task_from_lists(TEXTS, LABELS).folds.tolist()
    assert "task.group" in task.card["folds"]


def test_a_split_column_comes_before_groups_and_its_empty_cells_train(tmp_path):
    task = prepare(write(tmp_path, group=lambda n: n // 8, Split=lambda n: part(n) if n > 9 else ""))
    assert [rows.tolist() for rows in task.split(0)] == [[*range(140)], [*range(140, 160)], [*range(160, 200)]]


def test_a_split_column_without_a_test_part_tests_on_dev(tmp_path):
    task = prepare(write(tmp_path, split=lambda n: "train" if n < 160 else "dev"))
    assert task.split(0).test.tolist() == list(range(160, 200))


def test_the_larger_of_two_kinds_of_group_is_followed(tmp_path):
    assert is_whole(prepare(write(tmp_path, document=lambda n: n // 2, patient=lambda n: n // 10)).folds, 10)


def test_patients_with_one_label_each_are_groups(tmp_path):
    assert prepare(write(tmp_path, patient=lambda n: n % 20)).card["split"] == "grouped"


def test_a_row_with_no_group_is_its_own(tmp_path):
    task = prepare(write(tmp_path, group=lambda n: n // 8 if n < 80 else ""))
    assert is_whole(task.folds[:80], 8) and len(set(task.folds[80:])) > 5


UNFIT = [
    ("group", lambda n: "ab"[n % 2], "with the label"),
    ("doc_id", lambda n: n, "no two different texts"),
    ("group", lambda n: "", "no two different texts"),
    ("user", lambda n: "ann", "all rows"),
    ("user", lambda n: "ann" if n > 30 else n, "most rows"),
    ("group", lambda n: n % 3, "only 3 different"),
    ("split", lambda n: ("left", "right", "test")[n % 3], "values other than"),
    ("split", lambda n: "train" if n else "test", "too few labelled rows to test"),
    ("split", lambda n: ("train", "test")[n % 2], "lack whole classes"),
    ("split", lambda n: "test", "lack whole classes"),
]


@pytest.mark.parametrize(("name", "cell", "reason"), UNFIT, ids=range(len(UNFIT)))
def test_an_unfit_column_is_passed_over_with_its_reason(tmp_path, name, cell, reason):
    task = prepare(write(tmp_path, **{name: cell}))
    assert task.folds.tolist() == task_from_lists(TEXTS, LABELS).folds.tolist()
    assert f'not by "{name}"' in task.card["folds"] and reason in task.card["folds"]


def test_annotators_of_the_same_texts_are_no_groups(tmp_path):
    rows = [(TEXTS[n], LABELS[n], (n + vote) % 13) for vote in range(3) for n in range(200)]
    task = prepare(world.write_csv(tmp_path / "a.csv", rows, ("text", "label", "user")))
    assert (task.card["split"], task.card["repeated_across_folds"]) == ("random", 0)
    assert "400 near copies" in task.card["folds"]


def test_such_names_may_be_the_text_or_repeated_or_hold_objects(tmp_path):
    records = [{"document": TEXTS[n], "label": n % 2, "user": {"id": n // 8}, "User": []} for n in range(200)]
    (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, records)))
    assert is_whole(prepare(tmp_path / "a.jsonl", text="document").folds, 8)


@pytest.mark.parametrize("count", [3, 4, 9, 10, 25])
def test_any_number_of_groups_gives_runs_that_hold_whole_groups_back(count):
    groups = np.arange(200) // 2 % count
    task = task_from_lists(TEXTS, LABELS, groups=groups)
    splits = [task.split(run) for run in range(task.fold_count)]
    assert sorted(np.concatenate([split.test for split in splits])) == list(range(200))
    assert all(all(map(len, split)) and sum(len(set(groups[rows])) for rows in split) == count for split in splits)


def test_two_groups_fit_on_random_folds_and_say_so():
    task = task_from_lists(TEXTS, LABELS, groups=[n // 100 for n in range(200)])
    assert task.card["split"] == "random" and "only 2 group" in task.card["folds"]


@pytest.mark.parametrize(("groups", "words"), [([1, 2], "200 texts but 2 groups"), ("patient", "Give a list")])
def test_bad_groups_are_named(groups, words):
    with pytest.raises(InputError, match=words):
        task_from_lists(TEXTS, LABELS, groups=groups)


def foreseen(digest="", **keys):
    study = load_study({"name": "x", "domain": "a.csv", "task": "a.csv"} | keys)
    found = previews.preview(study, locate(study, "crawl"), lambda: digest)
    return study.settled(found.split, found.fold_count), found


def test_the_number_of_runs_follows_the_task(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(tmp_path, split=part)
    assert [foreseen(**keys)[0].run_count for keys in ({}, {"runs": 4}, {"split": "random"})] == [1, 4, 10]
    write(tmp_path, group=lambda n: n // 40)
    study, _ = foreseen()
    assert (study.split_kind, study.run_count, study.model_dump()["split"]) == ("grouped", 5, None)


def test_the_plan_knows_how_many_labels_a_score_needs(tmp_path, monkeypatch, caplog):
    monkeypatch.chdir(tmp_path)
    world.write_csv(tmp_path / "a.csv", [*zip(TEXTS[:6], LABELS[:6], strict=True), ("more text", "")])
    assert (foreseen()[1].labels_needed, caplog.text) == (14, "")


def test_the_task_is_read_again_only_when_its_digest_changes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(tmp_path, split=part)
    foreseen()
    monkeypatch.setattr(previews, "_read", lambda *_: previews.Preview("read again"))
    assert [foreseen(digest)[1].split for digest in ("", "new")] == ["given", "read again"]


def test_a_task_that_is_faulty_or_not_downloaded_is_left_to_its_job(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(tmp_path, split=part)
    for task in ({"path": "a.csv", "label": "absent"}, "http://127.0.0.1/later.csv"):
        assert foreseen(task=task)[1] == ("random", 10, 0, 0)
