"""How many phrases a text must share with another to count as its copy."""

import numpy as np
import pytest

from domainvec.read.text.cleaning import task_copies
from domainvec.read.text.copies import quotes
from support import world


def words(start, stop):
    return " ".join(f"w{number}" for number in range(start, stop))


def test_a_document_copies_a_sentence_with_more_than_half_of_its_phrases(tmp_path):
    sentence = words(0, 13)  # it has six phrases of eight words
    corpus = world.read(tmp_path, [f"{words(0, 7 + shared)} {words(50, 90)}" for shared in (1, 3, 4, 6)])
    assert task_copies(corpus, np.arange(4), [sentence]).toarray().ravel().tolist() == [False, False, True, True]


def test_each_document_keeps_its_row_in_a_corpus_of_several_batches(tmp_path):
    lines = [words(100, 3100)] * 90
    lines[1] = lines[77] = words(0, 13)
    found = task_copies(world.read(tmp_path, lines), np.arange(90), [words(20, 33), words(0, 13)])
    assert np.argwhere(found.toarray()).tolist() == [[1, 1], [77, 1]]


@pytest.mark.parametrize(("shared", "is_quote"), [(2, False), (3, True)])
def test_a_quote_has_half_of_the_shorter_texts_phrases(shared, is_quote):
    short = words(0, 10)  # it has six phrases of five words
    long = f"{words(0, 4 + shared)} {words(50, 90)}"
    assert quotes([short], [long])[0, 0] == quotes([long], [short])[0, 0] == is_quote
