"""Each layout of labels gives the clean table's examples, however its file was saved."""

import json
import re

import openpyxl
import pandas as pd
import pyarrow
import pyarrow.parquet
import pytest

from domainvec.errors import InputError
from domainvec.read.files.locate import locate
from domainvec.read.labels.annotations import DEV, NO_ANNOTATION, TEST, TRAIN, part_of
from domainvec.read.labels.prepare import prepare_task
from domainvec.settings import Source, load_study
from domainvec.study.digests import data_digest
from support.files import SAVED, tar, write

ROWS = [
    (f"Train {n} left Gare Saint-Léon {('on time', 'an hour late')[n % 2]}.", ("fine", "late")[n % 2])
    for n in range(40)
]
NUMBERED = [(text, str(int(label == "late"))) for text, label in ROWS]
RECORDS = [{"text": text, "label": label} for text, label in ROWS]


def prepare(path, split="random", **keys):
    return prepare_task([Source(path=str(path), **keys)], split, None, 0)


def examples(path, split="random", **keys):
    task = prepare(path, split, **keys)
    return [(text, task.classes[label]) for text, label in zip(task.texts, task.labels, strict=True)]


def lines(pattern, rows=ROWS):
    return "".join(pattern.format(text=text, label=label, n=n) + "\n" for n, (text, label) in enumerate(rows))


def jsonl(found):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in found)


def choices(*labels, **more):
    return {"result": [{"from_name": "delay", "type": "choices", "value": {"choices": list(labels)}}], **more}


QUALTRICS = "id,Q1,Q2\nNumber,How was it?,On time?\n" + ",".join(['"{""ImportId"":""QID""}"'] * 3) + "\n"
LAYOUTS = {
    "label first.tsv": (lines("{label}\t{text}"), {}),
    "id first.csv": (lines("t{n};{label};{text}"), {}),
    "by number.csv": (lines("{label},{text},{label}"), {"header": False, "text": 2, "label": 3}),
    "by number, unsaid.csv": (lines("{n},{text},{label}"), {"text": 2, "label": 3}),
    "by number, header.csv": ("no,note,verdict\n" + lines("{n},{text},{label}"), {"text": 2, "label": 3}),
    "pandas numbers.csv": ("0,1\n" + lines("{text},{label}"), {"text": 0, "label": 1}),
    "at.txt": (lines("{text}@{label}"), {}),
    "space.txt": (lines("{label} {text}"), {"separator": " ", "header": False, "label": 1, "text": 2}),
    "long separator.dat": ("id +++ text +++ label\n" + lines("{n} +++ {text} +++ {label}"), {"separator": "+++"}),
    "typed tab.txt": (lines("{label}\t{text}"), {"separator": "\\t"}),
    "fasttext.train": (lines("__label__{label} {text}"), {}),
    "fasttext last.txt": (lines("{text} __LABEL__{label}"), {}),
    "json lines.txt": (jsonl(RECORDS), {}),
    "array.json": (json.dumps(RECORDS, indent=1), {}),
    "one line.json": (json.dumps(RECORDS), {}),
    "wrapped.json": (json.dumps({"version": 1, "data": RECORDS}, indent=1), {}),
    "pandas.json": (pd.DataFrame(RECORDS).to_json(), {}),
    "pairs.json": (json.dumps(ROWS), {"text": 1, "label": 2}),
    "doccano.jsonl": (jsonl({"data": text, "label": [label]} for text, label in ROWS), {}),
    "listed.csv": ("text,label\n" + lines("{text},['{label}']"), {}),
    "studio.json": (json.dumps([{"data": {"note": t}, "annotations": [choices(y)]} for t, y in ROWS], indent=1), {}),
    "prodigy.jsonl": (jsonl({"text": t, "accept": [y], "answer": "accept"} for t, y in ROWS), {}),
    "spacy.jsonl": (jsonl({"text": t, "cats": {"fine": 0.0, "late": 0.0, y: 1.0}} for t, y in ROWS), {}),
    "spacy names.jsonl": (jsonl({"text": t, "cats": {"DELAY": y}} for t, y in ROWS), {}),
    "bare pairs.json": (json.dumps(ROWS), {}),
    "argilla.json": (json.dumps([{"fields": {"note": t}, "responses": {"q": [{"value": y}]}} for t, y in ROWS]), {}),
    "qualtrics.csv": (QUALTRICS + lines("R_{n},{text},{label}"), {"text": "Q1", "label": "Q2"}),
    "by question.csv": (QUALTRICS + lines("R_{n},{text},{label}"), {"text": "How was it?", "label": "On time?"}),
    "surveymonkey.csv": ("text,label\nOpen-Ended Response,Response\n" + lines("{text},{label}"), {}),
    "spacy pairs.json": (json.dumps([[t, {"cats": {"fine": False, "late": False, y: True}}] for t, y in ROWS]), {}),
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_every_layout_gives_every_row_however_it_was_saved(tmp_path, name):
    content, keys = LAYOUTS[name]
    for way, save in SAVED.items():
        path = write(tmp_path / way, {name.upper() if way == "capitals" else name: save(content)})
        assert examples(path, **keys) == ROWS, way


def test_a_number_before_a_space_is_a_label(tmp_path):
    for way, save in SAVED.items():
        assert examples(write(tmp_path / way, {"a.train": save(lines("{label} {text}", NUMBERED))})) == NUMBERED


def test_a_separator_within_an_unquoted_text_is_text(tmp_path):
    rows = [(f"Write to a@b.org, {n} times" if n % 3 else text, label) for n, (text, label) in enumerate(ROWS)]
    assert examples(write(tmp_path, {"a.txt": lines("{text}@{label}", rows)})) == rows
    assert examples(write(tmp_path, {"b.csv": lines("{label},{text}", rows)})) == rows


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("a.csv", lines("{label},{text},{label}"), "header: false"),
        ("a.txt", lines("{text}"), "no evident label"),
        ("a.txt", lines("{label} {text}"), 'no header row.*separator: " "'),
        ("a.csv", "note,late\n" + lines("{text},{label}"), "note, late.*header: false"),
        ("a.json", json.dumps(RECORDS)[:-30], "a.json is not whole JSON.*line 1 column"),
        ("a.jsonl", jsonl([{"text": "a", "label": [[0, 1, "PER"]]}]), "has a list as its label"),
    ],
    ids=range(6),
)
def test_an_unclear_layout_names_its_cause_and_the_keys(tmp_path, name, content, words):
    with pytest.raises(InputError, match=words):
        prepare(write(tmp_path, {name: content}))


def test_a_folder_is_a_class_and_may_lie_in_a_part(tmp_path, caplog):
    files = {f"set/{'train' if n < 30 else 'test'}/{y}/{n}.txt": f"{t}\r\n" for n, (t, y) in enumerate(ROWS)}
    files |= {"set/README": "Notes on this set.", "set/train/urls.txt": "none"}
    write(tmp_path, files | {"set.tar": tar(files)})
    for name in ("set", "set.tar"):
        task = prepare(tmp_path / name, "given")
        assert sorted(examples(tmp_path / name)) == sorted(ROWS)
        assert sorted(task.texts[at] for at in task.split(0).test) == sorted(text for text, _ in ROWS[30:])
    assert "Skipped 2" in caplog.text


def test_a_document_that_looks_like_a_table_stays_an_example(tmp_path):
    write(tmp_path, {f"{label}/{n}": text for n, (text, label) in enumerate(ROWS)})
    write(tmp_path, {"late/board": "Lyon TGV\nNice TER\nMetz TGV\n\nPau TER\nCaen TER\nLille TGV"})
    assert prepare(tmp_path).card["classes"] == {"fine": 20, "late": 21}


def test_folders_of_tables_are_no_classes(tmp_path):
    write(
        tmp_path, {"2023/a.txt": lines("{label}\t{text}", ROWS[:20]), "2024/a.txt": lines("{label}\t{text}", ROWS[20:])}
    )
    assert examples(tmp_path) == ROWS


@pytest.mark.parametrize("way", SAVED)
def test_labels_in_a_file_of_their_own_go_line_by_line(tmp_path, way):
    write(tmp_path, {"x.txt": SAVED[way](lines("{text}")), "y.txt": lines("{label}")})
    write(tmp_path, {"plain.txt": lines("{text}"), "y.csv": SAVED[way]("Label\n" + lines("{label}"))})
    assert examples(tmp_path / "x.txt", labels=str(tmp_path / "y.txt")) == ROWS
    assert examples(tmp_path / "plain.txt", labels=str(tmp_path / "y.csv")) == ROWS


def test_files_of_labels_in_an_archive_pair_with_their_texts(tmp_path):
    parts = {"train": ROWS[:30], "test": ROWS[30:]}
    files = {f"a/{p}_{kind}.txt": lines(f"{{{kind}}}", rows) for p, rows in parts.items() for kind in ("text", "label")}
    path = write(tmp_path, {"a.tar": tar(files)})
    assert examples(path, "given", labels="*_label.txt") == ROWS[30:] + ROWS[:30]
    with pytest.raises(InputError, match=r"task\.labels.*_tags\.txt"):
        prepare(path, labels="*_tags.txt")


def test_a_table_of_labels_joins_by_id_or_file_name(tmp_path):
    labels = "".join(reversed(lines("n{n},{label}").splitlines(keepends=True)))
    write(tmp_path, {"x.csv": "id,text\n" + lines("n{n},{text}"), "y.csv": "id,label\n" + labels})
    write(tmp_path, {f"docs/n{n}.txt": text for n, (text, _) in enumerate(ROWS)})
    assert examples(tmp_path / "x.csv", labels=str(tmp_path / "y.csv")) == ROWS
    assert sorted(examples(tmp_path / "docs", labels=str(tmp_path / "y.csv"))) == sorted(ROWS)


def backwards(pattern, rows=ROWS):
    return "".join(reversed(lines(pattern, rows).splitlines(keepends=True)))


def paired(folder, texts, labels, name="y.csv", **keys):
    write(folder, {"x.csv": texts, name: labels})
    return examples(folder / "x.csv", labels=str(folder / name), **keys)


TICKETS = "ticket,text\n" + lines("t{n},{text}")
KEYED = {
    "named": (TICKETS, "ticket,label\n" + backwards("t{n},{label}"), {"id": "ticket"}),
    "shared": (TICKETS, "Ticket;Label\n" + backwards("t{n};{label}"), {}),
    "named in the texts": (TICKETS, "case,label\n" + backwards("t{n},{label}"), {"id": "ticket"}),
    "beside another id": (TICKETS, "id,ticket,label\n" + backwards("job{n},t{n},{label}"), {}),
    "the text": (TICKETS, "text,label\n" + backwards("{text},{label}"), {}),
    "in a text file": (TICKETS, "ticket\tlabel\n" + backwards("t{n}\t{label}"), {"name": "y.txt"}),
    "in JSON": (TICKETS, backwards('{{"ticket": "t{n}", "label": "{label}"}}'), {"name": "y.jsonl"}),
    "also the group": (TICKETS, "ticket,label\n" + backwards("t{n},{label}"), {"split": "grouped", "group": "ticket"}),
    "by number": (lines("t{n},{text}"), backwards("t{n},{label}"), {"header": False, "id": 1, "text": 2, "label": 2}),
    "as floats": ("ticket,text\n" + lines("{n},{text}"), "ticket,label\n" + backwards("{n}.0,{label}"), {}),
    "two columns": (
        "page,place,text\n" + "".join(f"{n // 5},{n % 5},{text}\n" for n, (text, _) in enumerate(ROWS)),
        "page,place,label\n" + "".join(f"{n // 5},{n % 5},{ROWS[n][1]}\n" for n in reversed(range(40))),
        {},
    ),
}


@pytest.mark.parametrize("name", KEYED)
def test_labels_in_another_order_pair_by_the_key_that_both_files_have(tmp_path, name):
    texts, labels, keys = KEYED[name]
    assert paired(tmp_path, texts, labels, **keys) == ROWS


def test_a_key_needs_no_label_for_each_text(tmp_path):
    assert paired(tmp_path, TICKETS, "ticket,label\n" + backwards("t{n},{label}", ROWS[:30])) == ROWS[:30]


UNPAIRED = {
    "two names": ("ref,text\n" + lines("t{n},{text}"), "case,label\n" + backwards("t{n},{label}"), {}, '"case" of'),
    "an index": (",text\n" + lines("{n},{text}"), ",label\n" + backwards("{n},{label}"), {}, "unnamed column"),
    "other keys": ("my_id,text\n" + lines("t{n},{text}"), "my_id,label\n" + lines("{n},{label}"), {}, "no such text"),
    "respelled": (TICKETS, "ticket,label\n" + backwards("T-0{n},{label}"), {}, "Write it as the texts do"),
    "a gap": (TICKETS, "ticket,label\n,late\n" + backwards("t{n},{label}", ROWS[:39]), {}, "line 2 has no ticket"),
    "a typo": (TICKETS, "case,label\n" + lines("t{n},{label}"), {"id": "tiket"}, 'no column "tiket"'),
    "twice": (TICKETS, "ticket,label\nt0,late\n" + lines("t{n},{label}", ROWS[:39]), {}, "a second label"),
}


@pytest.mark.parametrize("name", UNPAIRED)
def test_keys_that_disagree_are_never_paired_by_line(tmp_path, name):
    texts, labels, keys, words = UNPAIRED[name]
    with pytest.raises(InputError, match=words):
        paired(tmp_path, texts, labels, **keys)


@pytest.mark.parametrize(
    "labels",
    [
        "day,label\n" + lines("Monday,{label}"),
        "row,label\n" + lines("{n},{label}"),
        "text,label\nTrain 0 left…,fine\n" + lines("{text},{label}", ROWS[1:]),
    ],
    ids=["a shared column", "a count", "a shortened copy"],
)
def test_files_in_the_same_order_pair_by_line(tmp_path, labels):
    assert paired(tmp_path, "no,day,text\n" + lines("{n},Monday,{text}"), labels) == ROWS


def test_a_column_that_pairs_the_files_does_not_decide_the_split(tmp_path):
    write(tmp_path, {"x.csv": TICKETS, "y.csv": "ticket,label\n" + backwards("t{n},{label}")})
    assert prepare(tmp_path / "x.csv", None, labels=str(tmp_path / "y.csv")).card["split"] == "random"


def test_the_answers_of_a_batch_are_read_by_the_key_that_the_refusal_names(tmp_path):
    def reply(n, label):
        said = json.dumps({"delay": label, "confidence": 0.9})
        return {"model": "m", "used": 10 + n % 2, "content": [{"type": "text", "text": said}]}

    batch = [{"id": f"job{n}", "ticket": f"t{n}", "reply": reply(n, label)} for n, (_, label) in enumerate(ROWS)]
    batch[0]["reply"] = {"error": "overloaded"}
    files = (tmp_path, TICKETS, jsonl(reversed(batch)), "y.jsonl")
    with pytest.raises(InputError, match=r"^\S*y\.jsonl, line \d+ .* such as content\.0\.text\.delay "):
        paired(*files, label="reply")
    assert paired(*files, label="reply", label_key="content.0.text.delay") == ROWS[1:]


def test_too_few_labels_for_the_texts_are_refused(tmp_path):
    write(tmp_path, {"x.txt": lines("{text}"), "y.txt": lines("{label}", ROWS[1:])})
    with pytest.raises(InputError, match=r"x\.txt has 40 .*y\.txt has 39"):
        prepare(tmp_path / "x.txt", labels=str(tmp_path / "y.txt"))


def test_a_missing_file_of_labels_is_named(tmp_path):
    with pytest.raises(InputError, match=r"task\.labels.*y\.txt"):
        prepare(write(tmp_path, {"x.txt": lines("{text}")}), labels="y.txt")


def test_the_file_of_labels_lies_in_the_data_dir_and_is_watched(tmp_path):
    write(tmp_path, {"x.txt": lines("{text}"), "y.txt": lines("{label}")})
    keys = {"name": "a", "data_dir": str(tmp_path), "general": "x.txt", "domain": "x.txt"}
    inputs = locate(load_study({**keys, "task": {"path": "x.txt", "labels": "y.txt"}}), tmp_path)
    assert len(prepare_task([Source(**keys) for keys in inputs.dump("task")], "random", None, 0).texts) == 40
    before = data_digest(inputs.watched("task"))
    write(tmp_path, {"y.txt": lines("{label}", ROWS[::-1])})
    assert data_digest(inputs.watched("task")) != before


def test_label_studio_takes_the_majority_and_leaves_out_the_undecided(tmp_path):
    tasks = [{"data": {"text": t}, "annotations": [choices("x"), choices(y), choices(y)]} for t, y in ROWS]
    for annotations in ([], [choices("x", was_cancelled=True)], [choices("fine"), choices("late")]):
        tasks.append({"data": {"text": "Undecided"}, "annotations": annotations})
    path = write(tmp_path, {"a.json": json.dumps(tasks)})
    assert examples(path) == examples(path, label="delay") == ROWS
    assert prepare(path).card["left_out"] == {NO_ANNOTATION: 2, "have annotators who disagree": 1}


def test_prodigys_rejection_of_its_only_label_is_the_other_class(tmp_path):
    found = [{"text": t, "label": "LATE", "answer": "reject" if n < 12 else "accept"} for n, (t, _) in enumerate(ROWS)]
    card = prepare(write(tmp_path, {"a.jsonl": jsonl([*found, {"text": "?", "answer": "ignore"}])})).card
    assert (card["classes"], card["positive"]) == ({"LATE": 28, "not LATE": 12}, "LATE")


def test_prodigys_rejection_of_one_label_among_several_is_left_out(tmp_path):
    found = [{**record, "answer": "accept"} for record in RECORDS] + [
        {"text": "a", "label": "late", "answer": "reject"}
    ]
    assert examples(write(tmp_path, {"a.jsonl": jsonl(found)})) == ROWS


def test_a_hidden_test_part_is_left_out_and_dev_takes_its_place(tmp_path):
    parts = {"train": NUMBERED[:30], "validation": NUMBERED[30:], "test": [("Held back", "-1")] * 5}
    for name, rows in parts.items():
        frame = pd.DataFrame([(text, int(label)) for text, label in rows], columns=["sentence", "label"])
        write(tmp_path, {f"shards/{name}-00000-of-00001.parquet": frame.to_parquet()})
        write(tmp_path, {f"tables/{name}.csv": frame.to_csv(index=False)})
    for task in (prepare(tmp_path / "shards", "given"), prepare(tmp_path / "tables", "given", text="sentence")):
        assert task.card["classes"] == {"0": 20, "1": 20}
        assert [task.texts[at] for at in task.split(0).test] == [text for text, _ in ROWS[30:]]


@pytest.mark.parametrize(("kind", "classes"), [("ClassLabel", ["0", "1"]), ("Value", ["-1", "0", "1"])])
def test_minus_one_is_a_class_in_a_column_of_plain_numbers(tmp_path, kind, classes):
    facts = {"huggingface": json.dumps({"info": {"features": {"label": {"_type": kind}}}})}
    table = pyarrow.table({"text": [text for text, _ in ROWS], "label": [n % 3 - 1 for n in range(40)]}, metadata=facts)
    pyarrow.parquet.write_table(table, tmp_path / "train-00000-of-00001.parquet")
    assert prepare(tmp_path).classes == classes


@pytest.mark.parametrize(
    ("path", "part"),
    [
        ("notes.train.conll", TRAIN),
        ("smsTestSet.csv", TEST),
        ("validation-00000-of-00002.parquet", DEV),
        ("train2000items.csv", TRAIN),
        ("news-test/a.txt", TEST),
        ("train/drug test.txt", TRAIN),
        ("latest.csv", None),
        ("train_test.csv", None),
    ],
)
def test_a_part_is_named_anywhere_in_a_path(path, part):
    assert part_of(path.split("/")) == part


def book(path, **sheets):
    workbook = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = workbook.create_sheet(name)
        sheet.sheet_state = "hidden" if name == "hidden" else "visible"
        for row in rows:
            sheet.append(row)
    workbook.save(path)
    return path


def test_a_sheet_that_is_left_out_is_named_with_its_rows(tmp_path, caplog):
    header = ("text", "label")
    path = book(tmp_path / "a.xlsx", hidden=[header, ROWS[0]], May=[header, *ROWS], June=[("text", "tag"), *ROWS[:4]])
    assert examples(path) == ROWS
    assert re.search(r'"hidden" is hidden, so its 2 row.*\n.*"June" has no header .* its 5 row', caplog.text)


def test_excels_escapes_are_characters_and_its_errors_are_gaps(tmp_path):
    rows = [("text", "label"), ("one_x000D_\ntwo", "fine_x000D_"), *ROWS]
    assert examples(book(tmp_path / "a.xlsx", May=rows)) == [("one\ntwo", "fine"), *ROWS]
    assert prepare(book(tmp_path / "b.xlsx", May=[*rows, ("three", "#N/A")])).unlabelled == ["three"]


def test_a_workbook_needs_no_header(tmp_path):
    assert examples(book(tmp_path / "a.xlsx", May=ROWS)) == ROWS


BENCHMARK = {
    "chemprot": ({}, 10_065, 13),
    "fomc": ({"members": "*.xlsx", "text": "sentence"}, 2_480, 3),
    "tweeteval": ({"members": "*/emotion/*_text.txt", "labels": "*/emotion/*_labels.txt"}, 5_052, 4),
    "sst2": ({}, 9_613, 2),
    "senti4sd": ({}, 4_423, 3),
}


@pytest.mark.parametrize("name", BENCHMARK)
def test_public_tasks_load_from_their_archives(shared_data, name):
    keys, size, classes = BENCHMARK[name]
    if not (path := shared_data / f"benchmark/{name}.tar.xz").exists():
        pytest.skip(f"{path} is missing")
    task = prepare(path, "given", **keys)
    assert (len(task.texts), len(task.classes)) == (size, classes)
