"""Tasks with rare classes, rows with no label, and too few labels for a score."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from domainvec.read.labels.prepare import prepare_task, task_from_lists
from domainvec.settings import Source
from support import world


def with_counts(*counts):
    labels = [f"class {number}" for number, count in enumerate(counts) for _ in range(count)]
    return task_from_lists([f"text {n}" for n in range(len(labels))], labels)


@pytest.mark.parametrize("counts", [(1, 1), (3, 2, 1), (5,) * 20, (95, 13, 1)], ids=str)
def test_folds_spread_each_class_evenly(counts):
    task = with_counts(*counts)
    table = np.array([np.bincount(task.folds[task.labels == n], minlength=10) for n in range(len(counts))])
    assert np.ptp(table, axis=1).max() <= 1 and table.sum(axis=0).astype(bool).sum() == min(10, sum(counts))


def test_no_run_holds_back_both_examples_of_a_class():
    task = with_counts(*[2] * 30)
    assert all(len(set(task.labels[task.split(run).train])) == 30 for run in range(10))


NEEDED = [((10, 10), 0), ((500, 3), 7), ((1, 1), 18), ((90, 90, 1), 0), ((5,) * 9, 0), ((5,) * 8, 6), ((1,) * 77, 26)]


@pytest.mark.parametrize(("counts", "needed"), NEEDED, ids=range(len(NEEDED)))
def test_the_card_says_how_many_more_labels_give_a_score(counts, needed):
    assert with_counts(*counts).card["labels_needed"] == needed


def test_copies_do_not_count_toward_a_score():
    assert task_from_lists([f"text {n % 8}" for n in range(40)], [0, 1] * 20).card["labels_needed"] == 12


@pytest.mark.parametrize("split", ["random", "grouped", "given", None])
def test_a_class_that_training_could_lack_does_not_block(tmp_path, caplog, split):
    rows = [(f"text {n}", n % 2, n % 25, "train" if n < 80 else "test") for n in range(100)]
    path = world.write_csv(
        tmp_path / "a.csv", [*rows, ("odd", "rare", "one", "test")], ("text", "label", "group", "split")
    )
    task = prepare_task([Source(path=str(path))], split, None, 0)
    assert (task.card["classes"]["rare"], task.card["labels_needed"], task.card["split"]) == (1, 0, split or "given")
    assert '"rare"' in caplog.text and "line 102" in caplog.text


def test_a_given_split_with_nothing_to_tune_on_has_no_score(tmp_path):
    rows = [(f"text {n}", n % 2, "train" if n < 2 else "test") for n in range(40)]
    path = world.write_csv(tmp_path / "a.csv", rows, ("text", "label", "split"))
    assert prepare_task([Source(path=str(path))], "given", None, 0).card["labels_needed"] == 2


def test_rows_with_no_label_are_unlabelled_text(tmp_path):
    path = world.write_csv(tmp_path / "a.csv", [("one", "a"), ("zwölf\nmore", ""), ("two", "b"), ("three", " ")])
    task = prepare_task([Source(path=str(path))], None, None, 0)
    assert (task.texts, task.classes, task.card["unlabelled"]) == (["one", "two"], ["a", "b"], 2)
    task.save_unlabelled(tmp_path / "u.jsonl")
    assert [json.loads(line) for line in (tmp_path / "u.jsonl").open()] == [{"text": "zwölf\nmore"}, {"text": "three"}]
    assert len(prepare_task([Source(path=str(path), multilabel=True)], None, None, 0).texts) == 4


@pytest.mark.parametrize("gap", [None, np.nan, "", pd.NA])
def test_a_gap_in_a_list_of_labels_is_unlabelled_text(gap):
    task = task_from_lists(["a", "b", "c", "d"], ["x", gap, "y", "y"], groups=[1, 1, 2, 3])
    assert (task.texts, task.unlabelled, task.classes, task.fold_count) == (["a", "c", "d"], ["b"], ["x", "y"], 3)


@pytest.mark.parametrize("form", [np.array, sparse.csr_array, sparse.coo_matrix, pd.DataFrame])
def test_a_matrix_keeps_every_column_in_its_place(form):
    matrix = np.random.default_rng(0).integers(2, size=(40, 12))
    matrix[:, [1, 11]] = 0
    task = task_from_lists([f"text {n}" for n in range(40)], form(matrix))
    assert (task.classes, task.labels.tolist()) == ([str(n) for n in range(12)], matrix.tolist())
