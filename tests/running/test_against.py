"""`evaluate --against`, on planted models whose every answer is written in the text."""

import json
import re
from pathlib import Path

import numpy as np
import pyarrow.parquet
import pytest
from sklearn.metrics import f1_score

from domainvec import InputError
from domainvec.core.texts import Learned, fingerprints
from domainvec.running import evaluate as command
from domainvec.serve.classifier import Classifier, Predictions
from domainvec.settings import Source
from support import world
from support.project import ROOT


class Planted(Classifier):
    """It answers with the word at its `place` in the text, which joins several labels by a plus."""

    def __init__(self, place, classes, learned=(), **decision):
        super().__init__({"classes": [*classes], "decision": decision}, Learned(np.unique(fingerprints(learned))))
        self.place = place

    def _predict(self, batch):
        said = np.array([np.isin(self.classes_, text.split()[self.place].split("+")) for text in batch], np.int64)
        labels = said if self.multilabel else said.argmax(axis=1)
        return Predictions(said, np.ones(len(batch)), said * 1.0, labels, np.zeros(len(batch), bool))


def rows_of(truth, new, old):
    cells = enumerate(zip(truth, new, old, strict=True))
    return [(f"{first} {second} row{at}", label) for at, (label, first, second) in cells]


@pytest.fixture
def compare(tmp_path, monkeypatch):
    def run(new, old, rows):
        monkeypatch.setattr(command, "load_classifier", {Path("new"): new, Path("old"): old}.get)
        file = rows if isinstance(rows, Path) else world.write_csv(tmp_path / "a.csv", rows)
        return command.evaluate(Path("new"), Source(path=str(file)), against=Path("old"))

    return run


def both_scores(output):
    return [float(score) for score in re.search(r": (\d\.\d+) on .*old has (\d\.\d+)", output, re.S).groups()]


def test_a_small_steady_gain_is_found_because_the_interval_is_paired(compare):
    """Both are wrong on the same 150 rows, so each score's own interval is wider than the gap."""
    truth = "abc" * 150
    new, old = (("bca" * 150)[:wrong] + truth[wrong:] for wrong in (150, 162))
    output = compare(Planted(0, "abc"), Planted(1, "abc"), rows_of(truth, new, old))
    assert both_scores(output) == [0.667, 0.64] and float(re.search(r"interval (\S+)", output)[1]) < 0.64
    assert "The difference is +0.027" in output and "So new is better." in output
    assert "So new is worse." in compare(Planted(1, "abc"), Planted(0, "abc"), rows_of(truth, new, old))


def test_a_gain_on_two_rows_decides_nothing(compare):
    truth = "abc" * 20
    output = compare(Planted(0, "abc"), Planted(1, "abc"), rows_of(truth, truth, "bc" + truth[2:]))
    assert "cannot tell the two apart" in output and "Accuracy: 1.000 against 0.967" in output


def test_the_rows_that_either_model_learned_from_count_for_neither(compare):
    rows = rows_of("ab" * 15, "ba" * 5 + "ab" * 10, "ab" * 5 + "ba" * 5 + "ab" * 5)
    texts = [text for text, _ in rows]
    output = compare(Planted(0, "ab", texts[10:20]), Planted(1, "ab", texts[:10]), rows)
    assert "on 10 sentences" in output and both_scores(output) == [1, 1] and "the same label" in output
    assert "since new learned from them" in output and "since old learned from them" in output
    assert "there is no score" in compare(Planted(0, "ab", texts[:15]), Planted(1, "ab", texts[15:]), rows)


def test_both_means_are_over_the_same_classes(compare):
    """Only the old model knows "z", which no row has. The file alone has "y"."""
    truth, new, old = [*"abcy" * 10], [*"abca" * 10], [*"abzb" * 10]
    output = compare(Planted(0, "abc"), Planted(1, "zba"), rows_of(truth, new, old))
    expected = [f1_score(truth, said, labels=[*"abcyz"], average="macro", zero_division=0) for said in (new, old)]
    assert both_scores(output) == pytest.approx(expected, abs=5e-4) and "over 5 classes" in output.splitlines()[0]
    assert 'new does not know "y".' in output and 'old does not know "c", "y".' in output
    assert re.search(r"^c +10 +1.000 +1.000 +1.000 +0.000$", output, re.M)


def test_a_new_class_does_not_hide_a_loss_on_the_others(compare):
    truth = "abc" * 100
    output = compare(Planted(0, "abc"), Planted(1, "ab"), rows_of(truth, "bac" * 10 + truth[30:], "aba" * 100))
    assert "So new is better." in output and "So on those classes new is worse." in output
    assert "On the 200 sentences whose classes both know, macro F1 is 0.900 against 1.000." in output


@pytest.mark.parametrize(("positive", "measure"), [(0, "binary"), (1, "macro")])
def test_two_classes_are_compared_by_the_positive_one_if_the_models_agree_on_it(compare, positive, measure):
    truth, new, old = [*"aaab" * 10], [*"aabb" * 10], [*"abbb" * 10]
    output = compare(Planted(0, "ab", positive=1), Planted(1, "ba", positive=positive), rows_of(truth, new, old))
    options = {"pos_label": "b"} if measure == "binary" else {"average": "macro"}
    assert both_scores(output) == pytest.approx([f1_score(truth, said, **options) for said in (new, old)], abs=5e-4)


@pytest.mark.parametrize("decision", [{"thresholds": [0.5] * 2}, {}], ids=["several", "one"])
def test_a_model_with_several_labels_to_a_text_is_compared_label_by_label(compare, decision):
    rows = rows_of(["a|b", "a", "b"] * 20, ["a+b", "a", "b"] * 20, "aab" * 20)
    output = compare(Planted(0, "ab", thresholds=[0.5] * 2), Planted(1, "ab", **decision), rows)
    assert both_scores(output) == [1, 0.833] and "So new is better." in output


def test_one_model_may_know_the_classes_by_number_and_the_other_by_name(compare, tmp_path):
    facts = {"info": {"features": {"label": {"_type": "ClassLabel", "names": ["b", "a"]}}}}
    table = pyarrow.table({"text": ["b 0", "a 1"], "label": [0, 1]}, metadata={"huggingface": json.dumps(facts)})
    pyarrow.parquet.write_table(table, tmp_path / "a.parquet")
    assert both_scores(compare(Planted(0, "ab"), Planted(1, "01"), tmp_path / "a.parquet")) == [1, 1]


def test_a_model_of_another_task_is_refused(compare):
    with pytest.raises(InputError, match=r'no label that old knows\. It knows "x", "y"'):
        compare(Planted(0, "ab"), Planted(1, "xy"), rows_of("ab", "ab", "xy"))


def test_a_stored_student_is_compared_with_a_blend_of_format_2(tmp_path):
    new, old = ROOT / "tests/formats/4/student", ROOT / "tests/formats/2/best"
    topics = ["net", "zoo", "sky"]
    file = world.write_csv(tmp_path / "a.csv", zip(world.documents(9, topics, 30, words=3), topics * 10, strict=True))
    output, alone = (command.evaluate(new, Source(path=str(file)), against=other) for other in (old, None))
    assert output.split(" (")[0].split(",")[0] == alone.split(" (")[0].split(",")[0]
    assert f"{old} cannot tell which sentences it learned from" in output
