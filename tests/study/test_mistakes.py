"""`errors.csv` and the table of cutoffs, on planted probabilities."""

import csv

import numpy as np
import pytest

from domainvec.study.mistakes import cutoffs, write_errors
from support.findings import drawn, findings, task_of


def errors(found, folder):
    write_errors(found, folder / "errors.csv")
    with (folder / "errors.csv").open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))


def small(labels, rows):
    """Every sentence is tested, by one run."""
    return findings(task_of(labels, folds=[0] * len(labels)), np.array(rows), runs=1)


def test_planted_wrong_labels_come_before_surer_mistakes_between_like_classes(tmp_path):
    true = drawn(6, 600)
    rows = 0.55 * np.eye(6)[true] + 0.075
    hard, planted = np.arange(30), np.arange(100, 124)
    rows[hard] = 0.67 * np.eye(6)[(true[hard] + 1) % 6] + 0.27 * np.eye(6)[true[hard]] + 0.01
    given = true.copy()
    given[planted] = (true[planted] + 3) % 6
    found = findings(task_of(given), rows)
    assert {row["text"] for row in errors(found, tmp_path)[:24]} == {found.task.texts[at] for at in planted}


def test_a_mistake_has_the_probabilities_of_the_predicted_and_of_the_given_label(tmp_path):
    [row] = errors(small([0, 1, 2], [[0.1, 0.6, 0.3], [0, 1, 0], [0, 0, 1]]), tmp_path)
    assert list(row.items()) == [
        ("text", "Sentence 0."),
        ("label", "c0"),
        ("predicted", "c1"),
        ("probability", "0.600000"),
        ("label_probability", "0.100000"),
    ]


def test_with_several_labels_the_least_likely_set_comes_first(tmp_path):
    rows = errors(small([[1, 0], [1, 0], [0, 1]], [[0.9, 0.8], [0.3, 0.7], [0.1, 0.9]]), tmp_path)
    assert [list(row.values())[1:] for row in rows] == [
        ['["c0"]', '["c1"]', "0.700000", "0.090000"],
        ['["c0"]', '["c0", "c1"]', "0.800000", "0.180000"],
    ]


ONE_LABEL = [1, 1, 0, 0], [[0.03, 0.97], [0.15, 0.85], [0.15, 0.85], [0.45, 0.55]]
# `predict` prints 0.97, 0.85 (the less sure of two), 0.85 (for no label) and 0.55.
SEVERAL = [[1, 0], [1, 1], [0, 1], [1, 1]], [[0.97, 0.4], [0.99, 0.85], [0.15, 0.1], [0.55, 0.2]]


@pytest.mark.parametrize("planted", [ONE_LABEL, SEVERAL], ids=["one label", "several labels"])
def test_each_cutoff_has_the_share_kept_and_the_share_of_those_that_are_right(planted):
    table = {cutoff: (kept, right) for cutoff, kept, right, *_ in cutoffs(small(*planted))}
    assert table == {
        **dict.fromkeys(["any", "0.50"], ("100.0%", "50.0%")),
        **dict.fromkeys(["0.60", "0.70", "0.80"], ("75.0%", "66.7%")),
        **dict.fromkeys(["0.90", "0.95"], ("25.0%", "100.0%")),
    }
