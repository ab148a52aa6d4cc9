"""What `domainvec suggest` chooses from."""

import pytest

from domainvec import DomainVectors, InputError
from domainvec.running.suggest import suggestions
from support import world

pytestmark = pytest.mark.slow
TEXTS = [text.capitalize() for text in world.documents(0, ["zoo", "net"], 60, words=8)]


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("results")
    DomainVectors(dim=4).fit(TEXTS).save_pretrained(folder / "encoder")
    return folder


def test_a_web_page_gives_its_sentences(results, tmp_path):
    (tmp_path / "page.html").write_text(f"<html><body><p>{' '.join(TEXTS[:10])}</p></body></html>")
    assert sorted(suggestions(results, str(tmp_path), "text", None, 10)) == sorted(TEXTS[:10])


def test_a_row_that_has_a_label_in_the_file_is_not_suggested(results, tmp_path):
    table = world.write_csv(tmp_path / "pool.csv", zip(TEXTS, ["zoo", "", "NA", "net"], strict=False))
    assert sorted(suggestions(results, str(table), "text", None, 2)) == sorted(TEXTS[1:3])


def test_a_study_that_has_not_run_is_named(tmp_path):
    with pytest.raises(InputError, match="has no folder encoder"):
        suggestions(tmp_path, "pool.csv", "text", None, 2)
