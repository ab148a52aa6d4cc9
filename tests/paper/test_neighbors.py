"""The words that the report chooses are no function words, in a language that no list knows."""

import itertools

import numpy as np
import pytest

from domainvec.paper.neighbors import _own_words, shifted_words
from domainvec.read.space import Space
from support.world import recipe

WORDS = ["".join(letters) for letters in itertools.product("bdkmpstwxz", "aeiou", "bdkmpstwxz", "aeiou")]
COMMON, RARE_FORMS, CHANGED = range(100), range(400, 420), 2000


@pytest.fixture(scope="module")
def general():
    """Each rare form of a function word lies beside five common ones."""
    random = np.random.default_rng(0)
    matrix = random.normal(size=(len(WORDS), 32))
    matrix[COMMON] = 0.3 * matrix[COMMON] + np.repeat(matrix[RARE_FORMS], 5, axis=0)
    matrix[CHANGED : CHANGED + 20] = 0.3 * matrix[CHANGED : CHANGED + 20] + matrix[CHANGED]
    return Space(WORDS, matrix.astype(np.float32))


@pytest.fixture(scope="module")
def shifted(general):
    """Every function word has moved farther than the word whose meaning changed."""
    matrix = general.matrix.copy()
    matrix[[*COMMON, *RARE_FORMS]] *= -1
    matrix[CHANGED] = matrix[CHANGED + 100]
    spaces = {"domain": Space(WORDS, matrix), "general": general}
    return [
        WORDS.index(entry["word"])
        for entry in shifted_words(recipe("interpol-d32-l0.5", spaces, {"matrix": np.eye(32)}))
    ]


@pytest.mark.parametrize("function_words", [COMMON, RARE_FORMS], ids=["common", "rare"])
def test_no_function_word_is_said_to_mean_something_else(shifted, function_words):
    assert not set(shifted) & set(function_words)


def test_the_word_whose_meaning_changed_comes_first(shifted):
    assert shifted[0] == CHANGED


def test_table_3_chooses_no_function_word_from_a_single_space(general):
    chosen = {WORDS.index(word) for word in _own_words(general, [])}
    assert len(chosen) == 3 and not chosen & {*COMMON, *RARE_FORMS}


def test_a_space_without_words_of_letters_gives_table_3_none():
    assert _own_words(Space(["1", "2"], np.eye(2, dtype=np.float32)), []) == []
