"""What the page and the terminal's summary hold, and in which order, on planted probabilities."""

import re

import numpy as np
import pytest
from lxml import html

from domainvec.paper.cell import Cell
from domainvec.study.answer import answer, too_few_labels, without_task
from domainvec.study.mistakes import LONGEST
from domainvec.study.page import Report
from support.findings import SURVEY, drawn, facts_of, findings, model, page_of, report_of, task_of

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
    text = report_of(found).summary()
    places = [text.index(part) for part in (said["headline"], *said["sentences"], *said["warnings"], *said["details"])]
    assert places[0] == 0 and places == sorted(places)


NAMES = re.compile(r"ADAPTED|BASE|DOMAIN|DISTILLED|\bpaper")
NEAR = [("fault", 0.5)]
THREE_SPACES = {
    "cell": "adapted-d8",
    "words": {"bug": dict.fromkeys(("domain", "base", "adapted"), NEAR)},
    "shifted": [],
}


def test_a_study_that_compares_no_methods_names_none_until_its_reader_asks():
    labels = drawn(2, 200)
    found = findings(task_of(labels), model(labels, 0.9), vectors=False, shares=("cnn", "distilled"))
    report = Report(answer(found), facts_of(found.task.card), THREE_SPACES, found)
    page = html.fromstring(report.page())
    assert not NAMES.search(report.summary())
    assert not NAMES.search(" ".join(page.xpath("//body//text()[not(ancestor::details[not(@open)])]")))
    explained = [line.split()[0] for line in page.xpath("//details/ul/li/text()")]
    assert explained == ["DOMAIN", "BASE", "ADAPTED"]


def test_without_a_task_only_the_page_names_the_word_vectors():
    report = Report(without_task(Cell.parse("adapted-d8"), "mine"), facts_of(None), THREE_SPACES)
    page = html.fromstring(report.page())
    assert not NAMES.search(report.summary() + page.find(".//header").text_content())
    assert "ADAPTED (dim = 8)" in page.text_content() and page.xpath("//details[@open]//table")


def test_the_page_says_what_made_it(found):
    report = report_of(found)
    report.facts.update(commit="abc123", cpu="Xeon", command="domainvec run a.yaml")
    text = html.fromstring(report.page()).text_content()
    assert "domainvec run a.yaml, at domainvec's commit abc123" in text and "Xeon;" in text


def test_markup_in_a_mistake_stays_text(shown):
    assert AWKWARD in shown.text_content() and not shown.xpath("//script | //b")


def test_markup_in_a_class_a_word_or_the_name_of_a_file_stays_text():
    labels = np.arange(300) // 10 % 9
    task = task_of(labels, classes={f"{AWKWARD}{number}": 30 for number in range(9)})
    task.card["sources"] = [{"name": AWKWARD, "bytes": 1, "sha256": "0"}]
    found = findings(task, model(labels, 0.8), vectors=False)
    shifted = [{"word": AWKWARD, "cosine": 0.1, "domain": [AWKWARD], "general": []}]
    survey = {"cell": "domain-d8", "words": {AWKWARD: {"domain": [(AWKWARD, 0.5)]}}, "shifted": shifted}
    shown = html.fromstring(Report(answer(found), facts_of(task.card), survey, found).page())
    captions = [figure.findtext("figcaption") for figure in shown.iter("figure") if AWKWARD in figure.text_content()]
    assert {"The commonest", "Frequent words", "Nearest neighbours,", "Each class.", "Inputs."} <= {
        " ".join(caption.split()[:2]) for caption in captions
    }
    assert not shown.xpath("//script | //b")


def test_the_papers_scores_stand_beside_the_studys():
    labels = drawn(2, 200)
    found = findings(task_of(labels), model(labels, 0.9), {"domain-d100": np.eye(2)[labels]}, vectors=False)
    report = report_of(found)
    report.facts["config"]["compare_with_paper"] = True
    entries = html.fromstring(report.page()).xpath("//figure[contains(figcaption, 'beside')]//td/text()")
    assert entries == ["100", "DOMAIN", "1.0000", "0.5934", "1.0000", "0.5685"]


def test_a_long_mistake_is_shortened(shown):
    assert 0 < shown.text_content().count("长") <= LONGEST


def test_the_page_has_the_table_of_cutoffs(shown):
    assert shown.xpath("//table[.//th = 'Kept' and .//th = 'Right']//td")


def test_a_study_that_judged_no_vectors_hears_nothing_of_them_or_of_the_paper():
    found = findings(task_of(drawn()), model(drawn(), 0.9), vectors=False)
    text = page_of(found).body.text_content() + report_of(found).summary()
    assert not re.findall(r"DOMAIN|FUSION|Table \d|paper's|\bgap\b|claim", text)


@pytest.mark.parametrize("count", [3, 12, 40])
def test_the_confusion_matrix_names_its_classes_and_keeps_those_that_are_confused(count):
    labels = np.tile(np.arange(count).repeat(10), 2)
    predicted = np.where(labels == count - 1, 0, labels)
    [matrix] = page_of(findings(task_of(labels), np.eye(count)[predicted])).find_class("matrix")
    columns = matrix.xpath("thead//th/text()")
    assert columns == matrix.xpath("tbody//th/text()") and len(columns) == min(count, 25)
    assert matrix.xpath(f"string(tbody/tr[th = 'c{count - 1}']/td[{columns.index('c0') + 1}])") == "20"


def test_the_page_of_a_study_that_measured_nothing_gives_no_verdict():
    found = findings(task_of(drawn()), model(drawn()[::-1], 1), {"general-d8": np.eye(2)[[1] * 1000]})
    text = page_of(found, general="wiki.txt").text_content()
    assert "supported" not in text and "contradicted" not in text


def test_a_study_with_too_few_labels_has_a_page_with_its_answer():
    card = task_of([0, 1, 2], labels_needed=37).card
    said = too_few_labels(card, "mine")
    assert html.fromstring(Report(said, facts_of(card), SURVEY).page()).findtext(".//h1") == said["headline"]
