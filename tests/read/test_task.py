"""Labelled sentences in every form, their labels and their folds."""

import csv
import json
from collections import Counter

import numpy as np
import openpyxl
import pandas as pd
import pytest

from domainvec.errors import InputError
from domainvec.read.labels.prepare import prepare_task
from domainvec.read.labels.task import Task
from domainvec.settings import Source
from support import world

ODD = ["NA", "null", 'Café; "cream", please', "two\nlines", "=cmd|' /c calc'!A0", "'=quoted", "-5 degrees"]
ROWS = [(text, "no") for text in ODD] + world.labelled(60)


def prepare(path, split="random", positive=None, seed=0, **keys):
    return prepare_task([Source(path=str(path), **keys)], split, positive, seed)


def content(task):
    return task.texts, [task.classes[label] for label in task.labels], task.folds.tolist(), task.card["positive"]


def workbook(path, rows, title=False):
    book = openpyxl.Workbook()
    sheet = book.create_sheet("Labels") if title else book.active
    for row in [*([["My labels"], []] if title else []), ("text", "label"), *rows]:
        sheet.append(row)
    for cell in sheet["A"]:
        cell.data_type = "s" if cell.value else "n"
    book.save(path)


def titled(path):
    body = world.write_csv(path, ROWS).read_text(encoding="utf-8")
    path.write_text(f"Labels for the study, version 2\n\n{body}\n,\n\n", encoding="utf-8")


FORMS = {
    "bom.csv": lambda path: world.write_csv(path, ROWS, encoding="utf-8-sig"),
    "windows.csv": lambda path: world.write_csv(path, ROWS, encoding="cp1252", delimiter=";"),
    "unicode.txt": lambda path: world.write_csv(path, ROWS, encoding="utf-16", delimiter="\t"),
    "unix.csv": lambda path: world.write_csv(path, ROWS, lineterminator="\n", quoting=csv.QUOTE_ALL),
    "header.csv": lambda path: world.write_csv(path, ROWS, ("TEXT", "Label ")),
    "case.csv": lambda path: world.write_csv(
        path, [(t, y if n % 4 else f"{y.title()} ") for n, (t, y) in enumerate(ROWS)]
    ),
    "blank rows.csv": lambda path: world.write_csv(path, [row for pair in ROWS for row in (pair, (), ("", ""))]),
    "columns.csv": lambda path: world.write_csv(path, [(y, 1, t) for t, y in ROWS], ("label", "id", "text")),
    "título.csv": titled,
    "plain.tsv": lambda path: world.write_csv(path, ROWS, delimiter="\t"),
    "plain.xlsx": lambda path: workbook(path, ROWS),
    "second sheet.xlsx": lambda path: workbook(path, ROWS, title=True),
    "plain.jsonl": lambda path: path.write_text("\n".join(json.dumps({"text": t, "label": y}) for t, y in ROWS)),
    "plain.parquet": lambda path: pd.DataFrame(ROWS, columns=["text", "label"]).to_parquet(path),
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_clean_files_task(tmp_path, name):
    clean = prepare(world.write_csv(tmp_path / "clean.csv", ROWS))
    assert list(zip(*content(clean)[:2], strict=True)) == ROWS
    FORMS[name](tmp_path / name)
    assert content(prepare(tmp_path / name)) == content(clean)


def test_a_bio_sentence_is_relevant_if_any_tag_is_not_o(tmp_path):
    rows = world.labelled(60)
    tags = {"yes": "B-Action", "no": "O"}
    sentences = ["\n".join(f"{w} {tags[y] if n == 1 else 'O'}" for n, w in enumerate(t.split())) for t, y in rows]
    (tmp_path / "a.tokens").write_text("\n \n".join(sentences))
    names = {"yes": "relevant", "no": "irrelevant"}
    clean = world.write_csv(tmp_path / "clean.csv", [(text, names[label]) for text, label in rows])
    assert content(prepare(tmp_path / "a.tokens")) == content(prepare(clean))


@pytest.mark.parametrize("texts", [('"Stop" he said', '"unclosed'), ('"We saw it.', "It spread.", 'It was bad."')])
def test_a_quote_in_an_unquoted_tsv_is_text(tmp_path, texts):
    rows = [*((text, "no") for text in texts), *world.labelled(60)]
    (tmp_path / "a.tsv").write_text("\n".join(map("\t".join, [("text", "label"), *rows])))
    assert prepare(tmp_path / "a.tsv").texts == [text for text, _ in rows]


def test_the_saved_task_opens_whole_and_holds_no_formula(tmp_path):
    task = prepare(world.write_csv(tmp_path / "clean.csv", ROWS))
    task.save(tmp_path / "task.csv", tmp_path / "task.json")
    assert content(Task.load(tmp_path / "task.csv", tmp_path / "task.json")) == content(task)
    table = pd.read_csv(tmp_path / "task.csv", keep_default_na=False)
    assert list(table) == ["text", "label", "fold"]
    assert not table["text"].str.startswith(("=", "-")).any()


@pytest.mark.parametrize(
    ("common", "rare", "asked", "positive", "reason"),
    [
        (1, 0, None, "1", "evident"),
        (1.0, 0.0, None, "1", "evident"),
        (True, False, None, "true", "evident"),
        ("Yes", "No", None, "Yes", "evident"),
        ("ham", "spam", None, "spam", "rarer"),
        ("ham", "spam", "HAM", "ham", "as the study says"),
        ("yes", "no", False, "no", "as the study says"),
    ],
)
def test_the_positive_label_is_chosen_and_announced(tmp_path, caplog, common, rare, asked, positive, reason):
    records = [{"text": f"text {n}", "label": rare if n < 10 else common} for n in range(30)]
    (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, records)))
    assert prepare(tmp_path / "a.jsonl", positive=asked).card["positive"] == positive
    assert f'"{positive}"' in caplog.text and reason in caplog.text


def test_two_ways_to_store_an_accent_are_one_label(tmp_path):
    rows = [(f"text {n}", ("s\xfbr", "su\u0302r", "faux")[n % 3]) for n in range(30)]
    assert sorted(prepare(world.write_csv(tmp_path / "a.csv", rows)).card["classes"].values()) == [10, 20]


def test_more_than_two_classes_are_scored_by_macro_f1(tmp_path):
    task = prepare(world.write_csv(tmp_path / "a.csv", [(f"text {n}", n % 3) for n in range(30)]))
    assert (task.classes, task.positive) == (["0", "1", "2"], None)


def test_each_sentence_is_tested_exactly_once_over_ten_runs(tmp_path):
    task = prepare(world.write_csv(tmp_path / "a.csv", [(f"text {n}", n % 5 == 0) for n in range(200)]))
    splits = [task.split(run) for run in range(10)]
    assert sorted(np.concatenate([split.test for split in splits])) == list(range(200))
    for run, split in enumerate(splits):
        assert sorted(np.concatenate(split)) == list(range(200))
        assert [len(part) for part in split] == [160, 20, 20]
        assert list(split.dev) == list(splits[(run + 1) % 10].test)
        assert task.labels[split.test].sum() == 4


def test_a_group_stays_in_one_fold(tmp_path):
    rows = [(*row, f"p{n % 25}") for n, row in enumerate(world.labelled())]
    task = prepare(world.write_csv(tmp_path / "a.csv", rows, ("text", "label", "patient")), "grouped", group="patient")
    assert len({(row[2], fold) for row, fold in zip(rows, task.folds, strict=True)}) == 25
    assert len(set(task.folds)) == 10


def test_a_given_split_follows_a_column_or_the_folders(tmp_path):
    rows = world.labelled(90)
    parts = {"train": rows[:50], "Validation": rows[50:70], "test_1": rows[70:]}
    column = [(*row, name) for name, part in parts.items() for row in part]
    world.write_csv(tmp_path / "a.csv", column, ("text", "label", "part"))
    for name, part in parts.items():
        (tmp_path / "data" / name).mkdir(parents=True)
        world.write_csv(tmp_path / "data" / name / "a.csv", part)
    for source in (Source(path=str(tmp_path / "a.csv"), split="part"), Source(path=str(tmp_path / "data"))):
        task = prepare_task([source], "given", None, 0)
        found = [[task.texts[at] for at in part] for part in task.split(3)]
        assert found == [[text for text, _ in part] for part in parts.values()]


def test_a_folder_above_all_the_files_does_not_decide_a_given_split(tmp_path):
    rows, folder = world.labelled(90), tmp_path / "dev/project"
    folder.mkdir(parents=True)
    world.write_csv(folder / "train.csv", rows[:70])
    world.write_csv(folder / "test.csv", rows[70:])
    task = prepare(folder, "given")
    assert [task.texts[at] for at in task.split(0).test] == [text for text, _ in rows[70:]]


def test_sentences_repeated_across_folds_are_counted_in_a_warning(tmp_path, caplog):
    rows = [(f"text {n}", n % 2, "train" if n < 20 else "dev" if n < 30 else "test") for n in range(40)]
    rows += [("Text  1", 1, "test"), ("text 2", 0, "train")]
    task = prepare(world.write_csv(tmp_path / "a.csv", rows, ("text", "label", "split")), "given")
    assert task.card["repeated_across_folds"] == 2
    assert "2 sentences" in caplog.text


GOOD = "".join(f"text {n},{n % 2}\n" for n in range(30))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("text,relevant\n" + GOOD, r'no column "label" \(it has: text, relevant\)\. Set task\.label'),
        ("text,label,Label\n" + GOOD, '2 columns named "label"'),
        ("text,label\na,\nb,\n", "no labelled sentences"),
        ("text,label\nyes, and no,1\n" + GOOD, "line 2 has 3 cells"),
        ('text,label\na,1\n"open,1\n' + GOOD, "line 3.*quote"),
        ("text,label\n" + GOOD.replace(",0", ",1"), 'only the label "1"'),
        ("text,label\n", "holds no labelled sentences"),
        ("\x00\x01\x02\x03" * 50, "is not a text file"),
    ],
    ids=range(8),
)
def test_bad_labelled_data_is_named(tmp_path, text, words):
    (tmp_path / "bad.csv").write_text(text)
    with pytest.raises(InputError, match=rf"bad\.csv.*{words}"):
        prepare(tmp_path / "bad.csv")


def test_an_unknown_positive_label_is_refused(tmp_path):
    with pytest.raises(InputError, match="Choose no or yes"):
        prepare(world.write_csv(tmp_path / "a.csv", ROWS), positive="relevant")


def test_malwaretextdb_parses_whole_with_its_official_split(shared_data):
    members = "*/MalwareTextDB-2.0/data/*/tokenized/*.tokens"
    task = prepare(shared_data / "malwaretextdb-2.0.tar.xz", "given", members=members)
    assert len(task.texts) == 12_929
    assert Counter(content(task)[1])["relevant"] == 2_539
    assert all(len(part) > 1000 for part in task.split(0))
