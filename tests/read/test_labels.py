"""What labels say: none, several to a text, or one from each annotator."""

import json

import numpy as np
import pandas as pd
import pytest

from domainvec.core.label_names import label_matrix
from domainvec.errors import InputError
from domainvec.read.labels.annotations import NO_ANNOTATION, NO_LABEL, NO_TEXT, TIED
from domainvec.read.labels.labelled import read_sentences
from domainvec.read.labels.prepare import prepare_task, task_from_lists
from domainvec.read.labels.values import indicators, values
from domainvec.settings import Source
from support import world
from support.files import write

NAMES = ["cold", "wet", "windy"]
SETS = [["cold"], ["cold", "wet"], ["wet", "windy"], ["windy"], []] * 4
TEXTS = [f"The weather on day {n}" for n in range(len(SETS))]
ROWS = list(zip(TEXTS, SETS, strict=True))
MATRIX = [[int(name in labels) for name in NAMES] for labels in SETS]
NUMBERED = [(text, [str(NAMES.index(name)) for name in labels]) for text, labels in ROWS]
ONE = [(text, [NAMES[n % 2]]) for n, text in enumerate(TEXTS)]


def read(path, split="random", **keys):
    labelled = read_sentences([Source(path=str(path), **keys)], split)
    return [(sentence.text, sorted(sentence.labels)) for sentence in labelled.examples], labelled


def table(folder, rows, *header):
    return world.write_csv(folder / "a.csv", rows, header or ("text", "label"))


def cells(folder, labels):
    return table(folder, zip(TEXTS, labels, strict=True))


def jsonl(folder, records):
    return write(folder, {"a.jsonl": "\n".join(map(json.dumps, records))})


@pytest.mark.parametrize("gap", ["", "NA", "NULL", "null", "#N/A", r"\N", "<NA>", "nan"])
def test_a_missing_value_is_no_class(tmp_path, gap):
    found, notes = read(table(tmp_path, [("a", "None"), ("b", gap), ("c", "N/A")]))
    assert (found, notes.unlabelled, notes.left_out) == ([("a", ["None"]), ("c", ["N/A"])], ["b"], {NO_LABEL: 1})


def test_a_record_may_lack_its_label_or_its_text(tmp_path):
    found, notes = read(jsonl(tmp_path, [{"text": "a"}, {"label": "x"}, {"text": "b", "label": "x"}]))
    assert (found, notes.left_out) == ([("b", ["x"])], {NO_TEXT: 1, NO_LABEL: 1})


def test_a_row_with_no_text_is_left_out_and_counted(tmp_path, caplog):
    assert read(table(tmp_path, [("a", "x"), (" ", "y"), ("", "")]))[1].left_out == {NO_TEXT: 1}
    assert task_from_lists(["a", "", None, "b"], [*"xyyy"]).texts == ["a", "b"]
    assert "2 row" in caplog.text


def test_null_among_lists_is_unlabelled_and_an_empty_list_is_an_example(tmp_path):
    labels = [["x"], [], None, ["y"]]
    path = jsonl(tmp_path, [{"text": text, "label": label} for text, label in zip("abcd", labels, strict=True)])
    assert read(path, multilabel=True)[1].unlabelled == task_from_lists([*"abcd"], labels).unlabelled == ["c"]


def test_zeros_after_the_point_make_no_new_class():
    assert task_from_lists([*"abcdef"], ["1.0E+00", "1.00", "1,0", "1,000", "10", "1.5"]).classes == [
        "1",
        "1,000",
        "1.5",
        "10",
    ]


def test_the_rare_classes_are_named_in_one_warning(tmp_path, caplog):
    labels = [*"ab" * 10, *"ccd"]
    prepare_task([Source(path=str(table(tmp_path, enumerate(labels))))], None, None, 0)
    assert '"d" 1, "c" 2' in caplog.text


LISTS = {
    "numpy": ([str(np.array(labels)) for labels in SETS], ROWS),
    "numpy's strings": ([repr(list(np.array(labels))) for labels in SETS], ROWS),
    "sets": ([repr(set(labels) or {}) for labels in SETS], ROWS),
    "numpy's numbers": ([str(np.flatnonzero(row)) for row in MATRIX], NUMBERED),
    "joined numbers": ([",".join(labels) for _, labels in NUMBERED[:4]] * 4 + ["1", "1", "1", "1"], None),
    "0 and 1": (list(map(str, MATRIX)), NUMBERED),
    "0. and 1.": ([str(np.array(row, float)) for row in MATRIX], NUMBERED),
    "booleans": ([json.dumps(list(map(bool, row))) for row in MATRIX], NUMBERED),
    "objects": ([json.dumps(dict(zip(NAMES, row, strict=True))) for row in MATRIX], ROWS),
}


@pytest.mark.parametrize("name", LISTS)
def test_a_list_in_a_cell_needs_the_key_and_gives_its_labels(tmp_path, name):
    written, expected = LISTS[name]
    with pytest.raises(InputError, match=r"task\.multilabel: true"):
        read(cells(tmp_path, written))
    expected = expected or [(text, cell.split(",")) for text, cell in zip(TEXTS, written, strict=True)]
    assert read(cells(tmp_path, written), multilabel=True)[0] == expected


def test_brackets_around_bare_names_are_no_part_of_them(tmp_path):
    assert read(cells(tmp_path, [f"[{', '.join(labels)}]" for labels in SETS]), multilabel=True)[0] == ROWS


def test_the_fence_around_a_copied_table_is_no_example(tmp_path):
    assert read(write(tmp_path, {"a.csv": "```csv\ntext,label\na,x|y\n```"}), multilabel=True)[0] == [("a", ["x", "y"])]


def test_halves_with_a_decimal_comma_are_no_lists(tmp_path):
    assert read(cells(tmp_path, ["1", "1,5", "5", "2"] * 5))[0][1][1] == ["1,5"]


def test_a_tag_for_each_token_is_refused(tmp_path):
    with pytest.raises(InputError, match="lists that repeat a label"):
        read(cells(tmp_path, [str([0, 1] + [0] * n) for n in range(20)]), multilabel=True)


@pytest.mark.parametrize("form", [list, pd.Series, lambda rows: [np.array(row, bool) for row in rows]])
def test_lists_of_0_and_1_in_python_are_a_matrix(form):
    task = task_from_lists(TEXTS, form(MATRIX))
    assert task.labels.tolist() == indicators(form(MATRIX), task.classes)[:, :-1].tolist() == MATRIX
    assert values(form(MATRIX), task.classes) == [0, 1, 2]


@pytest.mark.parametrize("marks", [(0, 1), ("FALSE", "TRUE"), ("", "x"), (0.2, 0.9)], ids=str)
def test_a_list_of_columns_has_one_for_each_label(tmp_path, marks):
    rows = [(text, *(marks[held] for held in row)) for text, row in zip(TEXTS, MATRIX, strict=True)]
    found, notes = read(path := table(tmp_path, rows, "text", *NAMES), label=NAMES)
    assert (found, notes.multilabel) == (ROWS, True)
    with pytest.raises(InputError, match=r"task\.label"):
        read(path)


def test_columns_with_one_mark_in_each_row_are_classes_and_an_empty_row_is_unlabelled(tmp_path):
    rows = [(text, 1 - n % 2, n % 2) for n, text in enumerate(TEXTS)]
    found, notes = read(table(tmp_path, [*rows, ("new", "", "")], "text", *NAMES[:2]), label=NAMES[:2])
    assert (found, notes.multilabel, notes.unlabelled) == (ONE, False, ["new"])


def test_a_stray_value_among_0_and_1_is_named(tmp_path):
    rows = [(text, *row) for text, row in zip(TEXTS, [*MATRIX[1:], [0, 2, 0]], strict=True)]
    with pytest.raises(InputError, match='line 21 has "2"'):
        read(table(tmp_path, rows, "text", *NAMES), label=NAMES)


@pytest.mark.parametrize(("second", "label"), [("tag", "tag"), ("tag.1", "tag"), ("other", ["tag", "other"])])
def test_each_of_several_columns_may_hold_a_label(tmp_path, second, label):
    path = table(tmp_path, [(text, *labels) for text, labels in ROWS], "text", "tag", second)
    assert read(path, label=label, multilabel=True)[0] == ROWS


def test_a_row_for_each_text_and_label_needs_the_key(tmp_path):
    path = table(tmp_path, [(text, name) for text, labels in ROWS for name in labels or [""]])
    with pytest.raises(InputError, match=r'line 3.*"cold, wet".*task\.multilabel'):
        read(path)
    assert read(path, multilabel=True)[0] == ROWS


def test_prodigys_questions_about_a_text_make_one_example(tmp_path):
    answers = ("reject", "accept")
    rows = [{"text": t, "label": name, "answer": answers[name in labels]} for name in NAMES for t, labels in ROWS]
    found, notes = read(jsonl(tmp_path, [*rows, {**rows[4], "text": "half asked"}]), multilabel=True)
    assert (found, notes.unlabelled) == (ROWS, ["half asked"])


@pytest.mark.parametrize("between", ["", ",", " "])
def test_fasttexts_labels_need_no_space_between_them(tmp_path, between):
    lines = (between.join(f"__label__{name}" for name in labels) + f" {text}" for text, labels in ROWS)
    assert read(write(tmp_path, {"a.txt": "\n".join(lines)}), multilabel=True)[0] == ROWS


VOTES = [(text, ["windy" if n < 5 else label, label, label]) for n, (text, [label]) in enumerate(ONE)]


@pytest.mark.parametrize("column", ["annotator", "Rater ID", "who"])
def test_the_rows_of_annotators_make_one_example_by_majority(tmp_path, caplog, column):
    rows = [(text.replace(" ", "\xa0", who), votes[who], who) for who in range(3) for text, votes in VOTES]
    found, notes = read(table(tmp_path, [*rows, ("tie", "cold", 0), ("tie", "wet", 1)], "text", "label", column))
    assert (found, notes.left_out, notes.unlabelled) == (ONE, {TIED: 1}, ["tie"])
    assert "6 sentence" in caplog.text


def test_annotators_may_have_a_column_each_or_share_a_list(tmp_path):
    path = table(tmp_path, [(text, *votes) for text, votes in VOTES], "text", *"abc")
    assert read(path, label=list("abc"))[0] == read(cells(tmp_path, [votes for _, votes in VOTES]))[0] == ONE


@pytest.mark.parametrize(("names", "keys"), [(["rater1", "rater2", "rater3"], {}), ([*"abc"], {"multilabel": False})])
def test_annotators_columns_of_0_and_1_are_no_labels(tmp_path, names, keys):
    path = table(tmp_path, [("a", 1, 1, 0), ("b", 0, 1, 0), ("c", "", 1, "")], "text", *names)
    assert read(path, label=names, **keys)[0] == [("a", ["1"]), ("b", ["0"]), ("c", ["1"])]


def test_each_of_several_labels_has_its_own_majority(tmp_path):
    rows = [("a", "cold", 1), ("a", "cold|wet", 2), ("a", "cold|wet|windy", 3), ("b", "cold", 1), ("b", "wet", 2)]
    found, notes = read(table(tmp_path, rows, "text", "label", "annotator"), multilabel=True)
    assert (found, notes.left_out) == ([("a", ["cold", "wet"])], {TIED: 1})


def test_a_few_texts_under_two_labels_keep_their_rows_and_are_named(tmp_path, caplog):
    path = table(tmp_path, [*((text, label) for text, [label] in ONE), (TEXTS[0], "wet")])
    assert read(path)[0] == [*ONE, (TEXTS[0], ["wet"])]
    assert "1 sentence" in caplog.text


def test_the_test_part_has_no_vote_on_a_training_label(tmp_path):
    header = "text,label,annotator\n"
    write(tmp_path, {"train.csv": f"{header}a,cold,1", "test.csv": f"{header}a,wet,2\na,wet,3"})
    assert read(tmp_path, "given")[0] == [("a", ["wet"]), ("a", ["cold"])]


def test_argillas_discarded_answers_count_for_nothing(tmp_path):
    frame = pd.DataFrame(
        {
            "text": ["a", "b", "c", "d"],
            "sky.responses": [["cold", "wet", "wet"], ["cold", "wet", "wet"], ["wet"], None],
            "sky.responses.status": [["submitted"] * 3, ["submitted", "discarded", "draft"], ["discarded"], None],
        }
    )
    path = write(tmp_path, {"a.parquet": frame.to_parquet()})
    for keys in ({}, {"label": "sky"}, {"label": "sky.responses"}):
        found, notes = read(path, **keys)
        assert (found, notes.left_out) == ([("a", ["wet"]), ("b", ["cold"])], {NO_ANNOTATION: 2})


def studio(text, **controls):
    results = [{"from_name": name, "value": value} for name, value in controls.items()]
    return {"data": {"text": text}, "annotations": [{"result": results}]}


def test_a_taxonomy_gives_its_whole_path(tmp_path):
    assert read(jsonl(tmp_path, [studio("a", sky={"taxonomy": [["bad", "wet"]]})]))[0] == [("a", ["bad/wet"])]


def test_of_two_controls_one_must_be_named_even_if_no_task_has_both(tmp_path):
    path = jsonl(tmp_path, [studio("a", sky={"choices": ["wet"]}), studio("b", sea={"choices": ["calm"]})])
    with pytest.raises(InputError, match='no column "label"'):
        read(path)
    assert read(path, label="sea")[0] == [("b", ["calm"])]


DRESSED = ["{}.", '"{}"', "'{}'", "**{}**", "`{}`", "“{}”", "**{}.**", '"{}".', '**"{}"**', "{}。", "```\n{}\n```"]


@pytest.mark.parametrize("form", DRESSED)
def test_a_full_stop_quotes_or_markdown_make_no_new_class(tmp_path, form):
    labels = [form.format(label.title()) if n % 3 else label for n, (_, [label]) in enumerate(ONE)]
    in_a_study = prepare_task([Source(path=str(cells(tmp_path, labels)))], None, None, 0)
    assert in_a_study.card["classes"] == task_from_lists(TEXTS, labels).card["classes"] == {"cold": 10, "wet": 10}
    assert values(labels, in_a_study.classes) == ["cold", "wet"]
    assert indicators(labels, ["cold", "wet"]).tolist() == [[1, 0, 0], [0, 1, 0]] * 10


@pytest.mark.parametrize(
    "labels", ["F F# F++", "2.1 2.10 21", "- -- ---", "* ** *** ****", "B B*", ". .. ...", "NET .NET"]
)
def test_marks_that_tell_classes_apart_are_kept(labels):
    labels = labels.split()
    assert sorted(task_from_lists(TEXTS[: len(labels)], labels).classes) == sorted(labels)


def test_a_label_goes_to_its_exact_class_then_to_its_spelling_then_to_the_last_column():
    matrix = label_matrix([["wet"], ["Wet."], ["COLD", "dark"], []], ["wet", "Wet.", "cold"])
    assert matrix.tolist() == [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 1], [0, 0, 0, 0]]


def test_a_class_that_always_has_its_full_stop_keeps_it():
    assert task_from_lists([*"abc"], ["Misc.", "Misc.", "U.K."]).classes == ["Misc.", "U.K."]


@pytest.mark.parametrize("both", ["cold, wet.", '"cold, wet"', "**cold**, **wet**", '"cold", "wet".'])
def test_several_labels_may_have_a_full_stop_or_quotes(tmp_path, both):
    path = cells(tmp_path, ["cold", "wet", both, "wet"] * 5)
    with pytest.raises(InputError, match=r"task\.multilabel: true"):
        read(path)
    assert prepare_task([Source(path=str(path), multilabel=True)], None, None, 0).card["classes"] == {
        "cold": 10,
        "wet": 15,
    }


ANSWERS = {
    "a confidence": lambda label, n: json.dumps({"label": label, "confidence": 0.5 + n / 100}),
    "a reason and null": lambda label, n: json.dumps({"why": f"It says {n}, at last", "Label": label, "more": None}),
    "a fence": lambda label, n: f"```json\n{json.dumps({'label': label, 'score': n}, indent=1)}\n```",
    "Python's quotes": lambda label, n: repr({"label": label, "sure": n > 3}),
    "a wrapper": lambda label, n: json.dumps({"result": {"labels": [label], "confidence": "high"}}),
    "some bare": lambda label, n: json.dumps({"label": label, "confidence": 0.7}) if n % 3 else label,
}


@pytest.mark.parametrize("name", ANSWERS)
@pytest.mark.parametrize("multilabel", [None, False, True])
def test_an_object_gives_its_label_alone(tmp_path, name, multilabel):
    path = cells(tmp_path, [ANSWERS[name](label, n) for n, (_, [label]) in enumerate(ONE)])
    assert read(path, multilabel=multilabel)[0] == ONE


def test_a_confidence_beside_0_and_1_is_no_label(tmp_path):
    path = jsonl(tmp_path, [{"text": text, "label": {"label": n, "confidence": 0.9}} for n, text in enumerate("ab")])
    assert read(path)[0] == [("a", ["0"]), ("b", ["1"])]


def test_among_scores_for_each_class_label_is_one_of_them(tmp_path):
    path = jsonl(tmp_path, [{"text": text, "label": {"label": n, "cork": 1 - n}} for n, text in enumerate("ab")])
    assert read(path)[0] == [("a", ["cork"]), ("b", ["label"])]


@pytest.mark.parametrize("multilabel", [None, True])
@pytest.mark.parametrize("names", [("cold", "wet"), (False, True)])
def test_an_object_with_no_evident_label_is_refused_with_the_key_to_name(tmp_path, names, multilabel):
    path = cells(tmp_path, [json.dumps({"confidence": 0.5 + n / 100, "sky": names[n % 2]}) for n in range(20)])
    with pytest.raises(InputError, match=r"a\.csv, line 2 has an object.*label_key.* such as sky ") as refusal:
        read(path, multilabel=multilabel)
    assert "multilabel" not in str(refusal.value)
    with pytest.raises(InputError, match=r'No label.*"sea".*keys are: sky '):
        read(path, label_key="sea")
    expected = [(text, [str(names[n % 2]).lower()]) for n, text in enumerate(TEXTS)]
    assert read(path, label_key="sky", multilabel=multilabel)[0] == expected


def test_an_answer_that_was_cut_off_is_named(tmp_path):
    with pytest.raises(InputError, match=r"line 21 has an object that is not whole JSON"):
        read(cells(tmp_path, ['{"label": "wet"}'] * 19 + ['{"label": "co']))


def test_answers_in_json_are_no_classes_in_python():
    with pytest.raises(InputError, match="JSON object"):
        task_from_lists(TEXTS, [ANSWERS["a confidence"](label, n) for n, (_, [label]) in enumerate(ONE)])


LEVELS = [("wet", "rain"), ("wet", "sleet"), ("dry", "sun"), ("Dry.", "Sun"), ("dry", "")] * 3 + [
    ("wet", "other"),
    ("dry", "other"),
    ("other", "other"),
    ("wet", "rain"),
    ("", ""),
]


@pytest.mark.parametrize("multilabel", [None, False])
def test_a_category_and_its_subcategory_name_one_class(tmp_path, multilabel):
    path = table(tmp_path, [(text, *levels) for text, levels in zip(TEXTS, LEVELS, strict=True)], "text", "kind", "sub")
    task = prepare_task([Source(path=str(path), label=["kind", "sub"], multilabel=multilabel)], None, None, 0)
    others = {"dry/other": 1, "other/other": 1, "wet/other": 1}
    assert task.card["classes"] == {"dry": 3, "dry/sun": 6, "wet/rain": 4, "wet/sleet": 3, **others}
    assert (task.multilabel, task.unlabelled) == (False, TEXTS[-1:])
    assert read(path, label=["kind", "sub"], multilabel=True)[0][0] == (TEXTS[0], ["rain", "wet"])


def test_columns_that_vary_freely_are_several_labels_unless_the_study_wants_one(tmp_path):
    rows = [(text, NAMES[n % 3], ("day", "night")[n % 2]) for n, text in enumerate(TEXTS)]
    path = table(tmp_path, rows, "text", "sky", "time")
    assert read(path, label=["sky", "time"])[0][0] == (TEXTS[0], ["cold", "day"])
    assert read(path, label=["sky", "time"], multilabel=False)[0][0] == (TEXTS[0], ["cold/day"])


def test_a_column_with_one_value_is_a_label_and_no_level(tmp_path):
    rows = [(text, NAMES[n % 3], ("night", "")[n % 2]) for n, text in enumerate(TEXTS)]
    found, _ = read(table(tmp_path, rows, "text", "sky", "time"), label=["sky", "time"])
    assert found[0] == (TEXTS[0], ["cold", "night"])


def test_votes_that_all_tie_are_not_called_missing(tmp_path):
    path = table(tmp_path, [("a", "cold", "wet"), ("b", "wet", "cold")], "text", "rater1", "rater2")
    with pytest.raises(InputError, match="read as votes, and no text has a majority"):
        read(path, label=["rater1", "rater2"])
