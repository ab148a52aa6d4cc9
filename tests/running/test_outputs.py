"""What a finished study holds, and using it."""

import csv
import io
import itertools
import json
import re
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
from gensim.models import KeyedVectors
from sklearn.metrics import f1_score

import domainvec
from domainvec.study.answer import MEMBER_TITLES
from domainvec.study.mistakes import SHOWN
from support import world
from support.project import planned


def test_the_run_ends_with_table_1_and_writes_every_output(finished):
    ending = finished.output[finished.output.index("Table 1:") :]
    assert "INTERPOL (λ = 0.5)" in ending and "results/tiny/report.html" in ending
    assert "demo" not in ending
    tables = [
        f"tables/{name}.{form}" for name in ("table1", "table2", "table3", "claims") for form in ("csv", "md", "tex")
    ]
    for path in ["task.csv", "figures/figure1.png", "figures/figure1.pdf", "best/vectors.bin", *tables]:
        assert (finished.results / path).stat().st_size > 30
    assert finished.read("tables/claims.csv").startswith("claim,dim,measure,difference,low,high,verdict,paper\n")
    assert "2 of 2 runs (100%), 0:00:00 left" in finished.read("logs/classify/domain-d8.log")


def test_scores_have_a_row_per_cell_and_run_and_aliases_repeat_their_cell(finished):
    scores = pd.read_csv(finished.results / "scores.csv")
    counts = {"domain": 2, "general": 2, "concat": 2, "fusion": 4, "interpol": 4, "tfidf": 2, "blend": 2, "best": 2}
    assert scores["method"].value_counts().to_dict() == counts
    for alias, cell in (("`lambda` == 0", "domain"), ("n == 0", "general")):
        assert np.array_equal(scores.query(alias).iloc[:, 4:], scores[scores["method"] == cell].iloc[:, 4:])
    assert scores["test_tuned_f1"].mean() > 0.6  # saying yes to all would give 0.5


def test_provenance_has_the_corpus_cards_and_no_path_of_the_machine(finished):
    facts = json.loads(finished.read("provenance.json"))
    assert facts["corpora"]["general"]["kept"] == {"documents": 600, "words": 18_000}
    assert facts["corpora"]["domain"]["dropped"]["near_duplicates"] == {"documents": 0, "words": 0}
    assert facts["overlap"]["domain"]["sentences"] == 0
    assert facts["stages"]["train"]["jobs"] == 3
    assert str(finished.folder.parent) not in finished.read("provenance.json") + finished.read("report.html")


def test_any_cell_can_be_asked_for_as_a_target(finished, tmp_path):
    project = finished.copy(tmp_path)
    names = ["interpol-d8-l0.0.bin", "interpol-d8-l0.25.txt", "interpol-d8-l1.0.bin", "cca-d8.bin"]
    paths = [f"results/tiny/vectors/{name}" for name in names]
    assert planned(project.run("--cores", 2, *paths)) == {"export": 4, "align": 1}
    domain, mixed, aligned, _ = (
        KeyedVectors.load_word2vec_format(project.folder / path, binary=path.endswith("bin")) for path in paths
    )
    np.testing.assert_allclose(mixed["bug"], 0.75 * domain["bug"] + 0.25 * aligned["bug"], atol=1e-6)
    assert "lawba" in mixed and "lawba" not in domain


@pytest.mark.parametrize(("cell", "words"), [("interpol-d8-l1.5", "is not a cell"), ("blend", "has no word vectors")])
def test_a_wrong_cell_gets_one_sentence(finished, cell, words):
    output = finished.run(f"results/tiny/vectors/{cell}.bin", fails=True)
    assert words in output and "Traceback" not in output


def predicted(project, *arguments, **options):
    command = [*project.program, "predict", *map(str, arguments)]
    output = subprocess.check_output(command, cwd=project.folder, **options).decode()
    csv.field_size_limit(10**7)
    return list(csv.reader(io.StringIO(output)))


def test_predict_gives_every_row_of_a_file_a_row_from_a_moved_folder(finished, tmp_path):
    moved = shutil.copytree(finished.results / "best", tmp_path / "moved")
    texts = ["netba netbe netbi", "", '=unseen, "words"', "zooba " * 100_001, "zooba zoobe zoobi"]
    world.write_csv(tmp_path / "new.csv", [(f"{n:03}", "x", t) for n, t in enumerate(texts)], ("ID", "label", "text"))
    header, *rows = predicted(finished, moved, tmp_path / "new.csv", "--keep", "id", "--keep", "label", "--all")
    assert header == ["id", "input_label", "text", "label", "probability", "p_no", "p_yes"]
    assert [(row[0], row[3]) for row in rows[:2] + rows[3:]] == [
        ("000", "yes"),
        ("001", ""),
        ("003", "no"),
        ("004", "no"),
    ]
    assert rows[2][2] == '\'=unseen, "words"' and rows[0][4] == rows[0][6]
    expected = domainvec.load(finished.results / "best").predict_proba([texts[0], texts[4]])
    np.testing.assert_allclose(np.array([rows[0][5:], rows[4][5:]], float), expected, atol=1e-6)


def test_predict_reads_standard_input_in_the_given_encoding(finished):
    rows = predicted(
        finished, "results/tiny/best", "-", "--encoding", "cp1251", input="нет zooba zoobe zoobi\n\n".encode("cp1251")
    )
    assert [row[:2] for row in rows] == [["text", "label"], ["нет zooba zoobe zoobi", "no"], ["", ""]] and len(
        rows[0]
    ) == 3


def test_evaluate_scores_the_export_on_new_labels(finished, tmp_path):
    texts, labels = zip(*world.labelled(300, seed=9), strict=True)
    world.write_csv(tmp_path / "new.csv", zip(texts, map(str.upper, labels), strict=True), ("text", "gold"))
    expected = f1_score(labels, domainvec.load(finished.results / "best").predict(texts), pos_label="yes")
    output = finished.command("evaluate", "results/tiny/best", tmp_path / "new.csv", "--label", "gold")
    assert output.startswith(f'F1 of "yes": {expected:.3f} on 300 sentences (95% interval') and expected > 0.75
    world.write_csv(tmp_path / "new.csv", [("netba", "yes"), ("zooba", "maybe")])
    output = finished.command("evaluate", "results/tiny/best", tmp_path / "new.csv")
    assert "Accuracy: 0.500" in output and '"maybe"' in output


def test_the_answer_names_the_members_of_the_export(finished):
    shares = json.loads(finished.read("best/model.json"))["shares"]
    answer = finished.read("answer.json")
    assert {name for name in ("cnn", "mean") if MEMBER_TITLES[name] in answer} == set(shares) - {"tfidf"}
    assert json.loads(answer)["details"][0] in finished.output


def test_errors_csv_has_just_the_blends_mistakes(finished):
    errors, task = (pd.read_csv(finished.results / name) for name in ("errors.csv", "task.csv"))
    runs = json.loads(finished.read("cells/blend.json"))["runs"]
    tested = task.query("fold < 2").sort_values("fold", kind="stable")
    said = [["no", "yes"][int(label)] for run in runs for label in run["tuned_f1"]["test_predictions"].split()]
    assert set(errors["text"]) == set(tested["text"][tested["label"] != said]) != set()


def test_the_page_holds_no_labelled_sentence_but_the_first_few_mistakes(finished):
    errors, task = (pd.read_csv(finished.results / name) for name in ("errors.csv", "task.csv"))
    page = re.sub("</?mark>", "", finished.read("report.html"))
    assert {text for text in task["text"] if text in page} == set(errors["text"][:SHOWN])


def test_the_summary_and_answer_json_hold_no_labelled_sentence(finished):
    said = finished.output + finished.read("answer.json")
    assert not any(text in said for text in pd.read_csv(finished.results / "task.csv")["text"])


def test_predict_refuses_a_number_as_text_and_vectors_of_another_model(finished, tmp_path):
    with pytest.raises(domainvec.InputError, match="Text 2 is 7"):
        list(domainvec.predict(finished.results / "best", ["fine", 7]))
    folder = shutil.copytree(finished.results / "best", tmp_path / "best")
    (folder / "vectors.bin").write_bytes((folder / "vectors.bin").read_bytes()[:-4] + bytes(4))
    with pytest.raises(domainvec.InputError, match="not the file that the model was saved with"):
        domainvec.predict(folder, ["fine"])


def test_predict_streams(finished):
    endless = itertools.repeat("netba netbe")
    assert next(domainvec.predict(finished.results / "best", endless))[0] == "netba netbe"


def test_neighbors_shows_a_word_in_the_three_spaces(finished):
    found = domainvec.neighbors(finished.results, "LAWba", 3)
    assert found["domain"] == []
    assert [word in world.TOPICS["law"] for word, _ in found["general"]] == [True] * 3
    output = finished.command("neighbors", "results/tiny", "lawba")
    assert "(not in vocabulary)" in output and found["interpol"][0][0] in output


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["predict", "results/tiny/best", "missing.txt"], "There is no file missing.txt."),
        (["predict", "results/tiny/best", "labelled.csv", "--text", "body"], 'has no column "body"'),
        (["predict", "results/tiny", "labelled.csv"], "Give results/NAME/best"),
        (["evaluate", "results/tiny/best", "labelled.csv", "--label", "y"], "--label"),
        (["neighbors", "results", "bug"], "Give results/NAME"),
    ],
)
def test_a_wrong_command_gets_one_sentence(finished, arguments, words):
    [line] = finished.command(*arguments, fails=True).splitlines()
    assert words in line
