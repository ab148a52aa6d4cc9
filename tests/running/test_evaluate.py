"""`evaluate` scores a model over all of a file's classes, and only on sentences that it did not learn from."""

import re
import shutil

import pytest
from sklearn.metrics import f1_score

import domainvec
from domainvec.running.evaluate import evaluate
from domainvec.settings import Source
from support import world
from support.project import ROOT

LEARNED = world.labelled()  # the tiny study's task
NEW = list(zip(world.documents(9, ["net", "zoo"], 40, words=12), ["yes", "no"] * 20, strict=True))


def evaluated(best, folder, rows):
    return evaluate(best, Source(path=str(world.write_csv(folder / "new.csv", rows))))


def test_rows_that_the_model_learned_from_change_no_score(finished, tmp_path):
    wrong = [(text, "no" if label == "yes" else "yes") for text, label in LEARNED[:30]]
    alone, mixed = (evaluated(finished.results / "best", tmp_path, rows) for rows in (NEW, wrong + NEW))
    assert "on 40 sentences" in alone and re.sub("Left out.*\n", "", mixed) == alone


def test_evaluate_says_how_many_rows_it_left_out(finished, tmp_path):
    assert "Left out 30 of 70" in evaluated(finished.results / "best", tmp_path, LEARNED[:30] + NEW)


def test_the_studys_own_task_gets_no_score(finished, tmp_path):
    output = evaluated(finished.results / "best", tmp_path, LEARNED)
    assert "150 of 150" in output and not re.search(r"\d\.\d", output)


def test_an_export_of_format_2_says_that_it_cannot_know_what_it_learned(tmp_path):
    rows = zip(world.documents(9, ["net", "zoo"], 40), ["net", "zoo"] * 20, strict=True)
    output = evaluated(ROOT / "tests/formats/2/best", tmp_path, rows)
    assert "on 40 sentences" in output and "cannot tell which sentences it learned from" in output


def test_an_export_with_whole_hashes_knows_no_new_row(tmp_path):
    rows = zip(world.documents(9, ["net", "zoo"], 2000, words=12), ["net", "zoo"] * 1000, strict=True)
    assert "on 2,000 sentences" in evaluated(ROOT / "tests/formats/3/best", tmp_path, rows)


def test_chance_matches_are_not_called_learned(finished, tmp_path):
    rows = list(zip(world.documents(9, ["net", "zoo"], 2000, words=12), ["yes", "no"] * 1000, strict=True))
    assert "on 2,000 sentences" in evaluated(finished.results / "best", tmp_path, rows)

    moved = shutil.copytree(finished.results / "best", tmp_path / "best")
    output = evaluated(moved, tmp_path, rows)
    assert re.search(r"on 1,9[789]\d sentences", output) and "learned" not in output
    assert "learned from them" in evaluated(moved, tmp_path, LEARNED[:30] + rows)


@pytest.mark.parametrize("lacking", [[], ["law"], ["law", "art"]], ids=len)
def test_the_mean_is_over_the_classes_that_the_model_lacks_too(tmp_path, lacking):
    best, topics = ROOT / "tests/formats/2/best", ["net", "zoo", "sky", *lacking]
    texts, labels = world.documents(9, topics, 10 * len(topics), words=12), topics * 10
    expected = f1_score(labels, domainvec.load(best).predict(texts), average="macro")
    first = evaluated(best, tmp_path, zip(texts, labels, strict=True)).splitlines()[0]
    assert first.startswith(f"Macro F1: {expected:.3f} ") and f"over {len(topics)} classes" in first


def test_a_model_of_two_classes_also_gets_the_mean_over_a_file_of_three(finished, tmp_path):
    best = finished.results / "best"
    texts, labels = world.documents(9, ["net", "zoo", "law"], 30), ["yes", "no", "maybe"] * 10
    expected = f1_score(labels, domainvec.load(best).predict(texts), average="macro")
    first = evaluated(best, tmp_path, zip(texts, labels, strict=True)).splitlines()[0]
    assert first.startswith('F1 of "yes"') and f"Macro F1: {expected:.3f} over 3 classes" in first


def test_a_stored_models_two_classes_of_one_spelling_stay_apart(tmp_path):
    card = shutil.copytree(ROOT / "tests/formats/2/best", tmp_path / "best") / "model.json"
    card.write_text(card.read_text().replace('"zoo"', '"Net."'))
    rows = zip(world.documents(9, ["net", "zoo"], 20), ["net", "Net."] * 10, strict=True)
    assert "Accuracy: 1.000" in evaluated(card.parent, tmp_path, rows)
