"""What a classifier tells of the texts that it learned from."""

import pickle

import pytest

import domainvec
from domainvec.core.texts import Learned
from support import world

SECRET = "The account of Ada Quill is {:05d}"
TEXTS = [*world.documents(1, ["zoo", "net"], 19), SECRET.format(4821)]
GUESSES = [SECRET.format(number) for number in range(10_000)]


@pytest.fixture(scope="module")
def model():
    return domainvec.TextClassifier(runs=1, epochs=1).fit(TEXTS, ["zoo", "net"] * 10)


@pytest.mark.slow
def test_trial_does_not_find_a_number_in_a_known_sentence(model, tmp_path):
    model.save(tmp_path)
    for copy in (domainvec.load(tmp_path), pickle.loads(pickle.dumps(model))._model):
        matches = copy.has_learned(GUESSES)
        assert matches[4821] and matches.sum() > 25


@pytest.mark.slow
def test_a_fitted_classifier_suggests_a_text_that_matches_by_chance(model):
    pool = world.documents(2, ["zoo", "net"], 2000, words=12)
    unlucky = [text for text, match in zip(pool, Learned.of(TEXTS).matches(pool), strict=True) if match]
    assert sorted(model.suggest([TEXTS[0], *unlucky[:2]], 2)) == [1, 2]


@pytest.mark.parametrize("count", [2, 64, 65, 3000])
def test_a_wrong_guess_matches_as_often_however_many_texts_there_are(count):
    learned = Learned.of(f"note {number}" for number in range(count))
    assert 1 / 260 < learned.chance <= 1 / 128
    assert learned.matches(GUESSES).mean() == pytest.approx(learned.chance, rel=0.5)
