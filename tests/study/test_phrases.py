"""The answer warns of a fixed phrase that gives a class away, and of no other."""

import numpy as np
import pytest

from domainvec.study.answer import answer
from support import world
from support.findings import findings, model, task_of

LABELS = np.arange(300) % 3
TEXTS = world.documents(0, ["zoo", "net", "sky"], 300, words=10)
FOOTER = "Filed with the kiosk in Hall 2"


def warnings(has_phrase, phrase=FOOTER, labels=LABELS):
    texts = [f"{text}\n{phrase}" if has else text for text, has in zip(TEXTS, has_phrase, strict=True)]
    probabilities = model(labels, 0.95) if labels.ndim == 1 else labels.astype(float)
    return answer(findings(task_of(labels, texts), probabilities))["warnings"]


@pytest.mark.parametrize("phrase", [FOOTER, "本表由大厅自助终端提交"])
def test_a_phrase_of_nearly_all_of_one_class_is_quoted_whole(phrase):
    has_phrase = (LABELS == 1) & (np.arange(300) >= 30)
    has_phrase[0] = True  # a stray of another class
    [warning] = warnings(has_phrase, phrase)
    assert f"“{phrase}”" in warning and "90% of the examples of “c1”" in warning and "may not hold" in warning


def test_a_label_among_several_is_checked_too():
    labels = np.column_stack([LABELS == 1, np.arange(300) % 7 < 3]).astype(int)
    [warning] = warnings(LABELS == 1, labels=labels)
    assert FOOTER in warning and "“c0”" in warning


@pytest.mark.parametrize(
    "has_phrase",
    [LABELS >= 0, (LABELS == 1) & (np.arange(300) < 180), (LABELS == 1) | (np.arange(300) < 90)],
    ids=["all classes", "part of a class", "many of the others too"],
)
def test_a_phrase_that_does_not_make_a_class_needs_no_warning(has_phrase):
    assert warnings(has_phrase) == []
