"""The classes' names count as far as the labelled texts bear them out."""

import numpy as np
import pytest

from domainvec.classify.blend import BlendSettings, train_blend
from domainvec.classify.class_names import as_examples, directions, in_words, trust
from domainvec.classify.tuning import tune
from domainvec.core.arrays import unit
from domainvec.encode.fitted import FittedVectors
from domainvec.read.labels.prepare import task_from_lists
from domainvec.read.space import Space
from support import students

CLASSES = 30


def planted(each, seed=0):
    """Give names, and so many texts of each class, which lie around their class's name."""
    random = np.random.default_rng(seed)
    names = random.normal(size=(CLASSES, 100))
    has = np.eye(CLASSES).repeat(each, axis=0)
    return directions(names), unit(has @ names + 1.5 * random.normal(size=(len(has), 100))), has


def test_names_are_spelled_as_words():
    assert in_words(["card_lost", "CardLost", "ATM fee", "_", "7"]) == ["card lost", "Card Lost", "ATM fee", "_", "7"]


@pytest.mark.parametrize("each", [1, 20])
def test_good_names_are_trusted_and_codes_and_swapped_names_are_not(each):
    names, texts, has = planted(each)
    assert trust(names, texts, has).min() > 0.9
    assert trust(planted(each, seed=1)[0], texts, has).max() < 0.5
    assert trust(np.roll(names, 1, axis=0), texts, has).max() < 0.5


def test_a_few_wrong_names_lose_their_say_and_the_others_keep_theirs():
    names, texts, has = planted(3)
    names[:6] = np.roll(names[:6], 1, axis=0)
    good, _ = as_examples(trust(names, texts, has), multilabel=False)
    assert good.tolist() == list(range(6, CLASSES))


def test_the_name_of_a_class_without_examples_has_no_trust():
    names, texts, has = planted(3)
    assert trust(names, texts[3:], has[3:])[0] == 0


def test_a_name_is_an_example_of_its_own_label_alone():
    good, labels = as_examples(np.array([0.9, 0.1, 0.8]), multilabel=True)
    assert (good.tolist(), labels.tolist()) == ([0, 2], [[1, 0, 0], [0, 0, 1]])


@pytest.mark.slow
def test_good_names_help_the_blend_and_wrong_ones_change_nothing():
    random = np.random.default_rng(0)
    names = [f"{first}{second}name" for first in "abcdef" for second in "abcde"]
    words = [f"{name[:2]}{letter}" for letter in "uvwxyz" for name in names]
    centres = random.normal(size=(CLASSES, 60))
    rows = np.vstack([centres, np.tile(centres, (6, 1)) + 1.7 * random.normal(size=(len(words), 60))])
    vectors = FittedVectors("domain-d60", Space([*names, *words], rows.astype(np.float32)), {})

    def accuracy(classes):
        blend = train_blend(vectors, task_from_lists(words[:CLASSES], classes), BlendSettings(epochs=4))
        return np.mean(blend.model().predict(words[CLASSES:]) == classes * 5)

    with_codes = accuracy([f"{number:02}" for number in range(CLASSES)])
    assert accuracy(names) > with_codes + 0.15
    assert accuracy([*names[1:], names[0]]) == pytest.approx(with_codes, abs=0.05)


@pytest.mark.slow
def test_the_teacher_starts_from_a_name_only_if_it_is_trusted(monkeypatch):
    teacher = students.vectors()._teacher()
    names = ["netba", "skyba", "zooba"]
    task = task_from_lists(["zoodi the", "netdi the", "skydi the"], names)

    def own_logits(trusted):
        monkeypatch.setattr("domainvec.classify.tuning.trust", lambda *_: np.full(3, trusted, np.float32))
        logits = tune(teacher, task, 0).applied(teacher, "cpu").logits(task.classes)
        return np.diag(logits) - logits.mean(axis=1)

    assert (own_logits(1) > own_logits(0) + 0.5).all()
