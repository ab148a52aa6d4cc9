"""What the page and the terminal's summary hold, and in which order, on planted probabilities."""

import numpy as np
import pytest
from lxml import html

from domainvec.evaluation.answer import answer, too_few_labels
from domainvec.report.mistakes import LONGEST
from domainvec.report.page import page, summary
from support.findings import SURVEY, drawn, facts_of, findings, model, page_of, task_of

AWKWARD = "<script>alert(1)</script> & <b>bold</b>"


@pytest.fixture(scope="module")
def found():
    """Its first two sentences are its worst mistakes, and its last class has one example."""
    labels = np.append(drawn(2, 299), 2)
    rows = model(labels, 0.9)
    rows[:2] = np.eye(3)[1 - labels[:2]]
    texts = [AWKWARD, "长" * 5000, *(f"Sentence {at}." for at in range(2, 300))]
    return findings(task_of(labels, texts), rows, {"adapted-d8": rows})


@pytest.fixture(scope="module")
def shown(found):
    return page_of(found)


def test_the_page_begins_with_the_answer_and_then_its_mistakes(found, shown):
    said, text = answer(found), shown.body.text_content()
    places = [text.index(part) for part in (said["headline"], *said["sentences"], AWKWARD, said["details"][0])]
    assert places == sorted(places)


def test_the_summary_follows_the_order_of_the_page(found):
    said = answer(found)
    text = summary(said, found, facts_of(found.task.card))
    places = [text.index(part) for part in (said["headline"], *said["sentences"], *said["warnings"], *said["details"])]
    assert places[0] == 0 and places == sorted(places)


def test_markup_in_a_mistake_stays_text(shown):
    assert AWKWARD in shown.text_content() and not shown.xpath("//script | //b")


def test_a_long_mistake_is_shortened(shown):
    assert 0 < shown.text_content().count("长") <= LONGEST


def test_the_page_has_the_table_of_cutoffs(shown):
    assert shown.xpath("//table[.//th = 'Kept' and .//th = 'Right']//td")


@pytest.mark.parametrize("word", ["CONCAT", "FUSION", "INTERPOL", "paper's"])
def test_a_three_line_study_hears_nothing_of(word, found, shown):
    assert word not in shown.text_content() + summary(answer(found), found, facts_of(found.task.card))


def test_the_page_of_a_study_that_measured_nothing_gives_no_verdict():
    found = findings(task_of(drawn()), model(drawn()[::-1], 1), {"general-d8": np.eye(2)[[1] * 1000]})
    text = page_of(found, general="wiki.txt").text_content()
    assert "decides no claim" in text and "supported" not in text and "contradicted" not in text


def test_a_study_with_too_few_labels_has_a_page_with_its_answer():
    card = task_of([0, 1, 2], labels_needed=37).card
    said = too_few_labels(card, "mine")
    assert html.fromstring(page(said, None, SURVEY, facts_of(card))).findtext(".//h1") == said["headline"]
