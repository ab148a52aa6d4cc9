"""`evaluate` scores a model only on sentences that it did not learn from."""

import re
import shutil

from domainvec.running.evaluate import evaluate
from domainvec.study import Source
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
