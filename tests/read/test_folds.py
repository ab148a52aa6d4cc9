"""Several labels to a sentence, repeated sentences, and tasks from lists."""

import json

import numpy as np
import pytest
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold

from domainvec.errors import InputError
from domainvec.read.labels.prepare import prepare_task, task_from_lists
from domainvec.read.labels.task import Task
from domainvec.settings import Source
from support import world

SETS = [["C#"], ["sql", "C#"], ["C#", "web apps"], ["sql"], []] * 12
TEXTS = [f"question {n}" for n in range(len(SETS))]
MATRIX = [[int(name in labels) for name in ("C#", "sql", "web apps")] for labels in SETS]


def prepare(path, split="random", **keys):
    return prepare_task([Source(path=str(path), **keys)], split, None, 0)


def several(path, joiner):
    cells = [joiner(labels) for labels in SETS]
    if path.suffix == ".jsonl":
        path.write_text("\n".join(json.dumps({"text": t, "label": y}) for t, y in zip(TEXTS, cells, strict=True)))
        return path
    return world.write_csv(path, zip(TEXTS, cells, strict=True))


JOINED = {"a.jsonl": list, "bar.csv": "|".join, "comma.csv": ", ".join, "semi.csv": ";".join, "pandas.csv": repr}


@pytest.mark.parametrize("name", JOINED)
def test_several_labels_need_the_key_and_give_a_matrix(tmp_path, name):
    path = several(tmp_path / name, JOINED[name])
    with pytest.raises(InputError, match=r"has several labels.*task\.multilabel: true"):
        prepare(path)
    task = prepare(path, multilabel=True)
    assert (task.multilabel, task.positive, task.card["classes"]) == (True, None, {"C#": 36, "sql": 24, "web apps": 12})
    assert task.labels.dtype == np.int64 and task.labels.tolist() == MATRIX
    assert all(task.labels[task.folds == fold].any(axis=0).all() for fold in range(10))


def test_a_multilabel_task_opens_as_it_was_saved(tmp_path):
    task = task_from_lists(TEXTS, [[f"={name}|," for name in labels] for labels in SETS])
    task.save(tmp_path / "task.csv", tmp_path / "task.json")
    loaded = Task.load(tmp_path / "task.csv", tmp_path / "task.json")
    assert (loaded.multilabel, loaded.classes, loaded.labels.tolist()) == (True, task.classes, MATRIX)


def test_doccanos_order_of_labels_does_not_matter(tmp_path):
    rows = [(f"text {n}", ("a#b", "b#a", "c")[n % 3]) for n in range(30)]
    path = world.write_csv(tmp_path / "a.csv", rows)
    assert prepare(path, multilabel=True).card["classes"] == {"a": 20, "b": 20, "c": 10}
    assert prepare(path, multilabel=False).classes == ["a#b", "b#a", "c"]


@pytest.mark.parametrize("names", [("C", "C#"), ("yes, fully", "yes, partly"), ("1", "1,5"), ("[none]", "a|b")])
def test_a_mark_in_a_name_makes_no_list(tmp_path, names):
    task = prepare(world.write_csv(tmp_path / "a.csv", [(f"text {n}", names[n % 2]) for n in range(20)]))
    assert (task.classes, task.multilabel) == (list(names), False)


def test_identical_sentences_share_a_fold(tmp_path):
    rows = [(f"Text {n % 50}!" if n < 50 else f"text  {n % 50} !", n % 2) for n in range(120)]
    task = prepare(world.write_csv(tmp_path / "a.csv", rows))
    assert (task.card["distinct"], task.card["repeated_across_folds"]) == (50, 0)
    assert task.folds[:70].tolist() == task.folds[50:].tolist() and len(set(task.folds)) == 10


def test_groups_that_share_a_sentence_share_a_fold(tmp_path, caplog):
    rows = [(f"text {n}", n // 40 % 2, n % 40) for n in range(160)]
    linked = [(f"text {n}", 0, n + 20) for n in range(8)]
    task = prepare(world.write_csv(tmp_path / "a.csv", rows + linked, ("text", "label", "group")), "grouped")
    assert task.folds[:8].tolist() == task.folds[20:28].tolist() == task.folds[160:].tolist()

    footers = [("FileFormat regards", 0, n) for n in range(40)]
    task = prepare(world.write_csv(tmp_path / "a.csv", rows + footers, ("text", "label", "group")), "grouped")
    assert task.card["repeated_across_folds"] == 40 and "40 sentences" in caplog.text


def test_without_repeats_the_folds_are_scikit_learns(tmp_path):
    rows = [(f"text {n}", "cab"[n * n % 7 % 3], f"p{n % 23}") for n in range(150)]
    path, (_, labels, groups) = (
        world.write_csv(tmp_path / "a.csv", rows, ("text", "label", "group")),
        zip(*rows, strict=True),
    )
    splits = {
        "random": StratifiedKFold(10, shuffle=True, random_state=0).split(labels, labels),
        "grouped": StratifiedGroupKFold(10, shuffle=True, random_state=0).split(labels, labels, groups),
    }
    for name, theirs in splits.items():
        task = prepare(path, name)
        assert [task.split(run).test.tolist() for run in range(10)] == [test.tolist() for _, test in theirs]


def test_a_long_document_is_an_example(tmp_path):
    task = prepare(world.write_csv(tmp_path / "a.csv", [("word " * 40_000, "no"), *world.labelled(60)]))
    assert len(task.texts[0].split()) == 40_000


def test_relevant_is_the_positive_label_even_where_it_is_the_commoner():
    assert task_from_lists(TEXTS, ["relevant"] * 45 + ["irrelevant"] * 15).card["positive"] == "relevant"


def test_lists_give_the_task_that_a_file_gives(tmp_path):
    texts, labels = zip(*world.labelled(), strict=True)
    ours, theirs = (
        task_from_lists(texts, np.array(labels)),
        prepare(world.write_csv(tmp_path / "a.csv", world.labelled())),
    )
    assert (ours.texts, ours.classes, ours.positive) == (theirs.texts, theirs.classes, theirs.positive)
    assert np.array_equal(ours.labels, theirs.labels) and np.array_equal(ours.folds, theirs.folds)
    assert (
        task_from_lists(TEXTS, SETS).labels.tolist()
        == task_from_lists(TEXTS, np.array(MATRIX)).labels.tolist()
        == MATRIX
    )


@pytest.mark.parametrize(
    ("texts", "labels", "words"),
    [
        (["a", "b"], [1], "2 texts but 1 labels"),
        (["a", 5], [1, 0], "Text 2 is 5"),
        (["a", "b"], [1, float("nan")], 'only the label "1"'),
        ([], [], "has no labels"),
    ],
)
def test_bad_lists_are_named(texts, labels, words):
    with pytest.raises(InputError, match=words):
        task_from_lists(texts, labels)
