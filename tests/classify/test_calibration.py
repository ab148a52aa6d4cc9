"""The blend's shares, probabilities and decision, on planted logits."""

import numpy as np
import pytest

from domainvec.classify.trainer import HeldOut, calibrate, class_shares
from domainvec.core.decision import Decision, mixed
from domainvec.paper.measures import score


def planted(truth, strength, seed=0):
    """The true log-likelihoods of a noisy look at the label."""
    classes = truth.max() + 1
    return strength * (
        strength * np.eye(classes)[truth] + np.random.default_rng(seed).normal(size=(len(truth), classes))
    )


def fitted(logits, truth, count=None, positive=None):
    """On the first `count` texts, with a default weight of 0.5 for each member."""
    held = HeldOut({name: rows[:count] for name, rows in logits.items()}, truth[:count], np.ones(len(truth[:count])))
    sizes = class_shares(truth, truth.max() + 1, np.ones(len(truth)))
    mix = calibrate(held, dict.fromkeys(logits, 0.5), sizes, len(truth), positive)
    return mix, mixed(mix, logits, False), Decision(**mix["decision"])


@pytest.mark.parametrize(("classes", "positive"), [(2, 1), (20, None)])
def test_with_classes_of_one_size_the_label_is_the_likeliest_class(classes, positive):
    truth = np.arange(2000) % classes
    logits = planted(truth, 1.5) + np.random.default_rng(1).normal(size=classes)  # a member that leans
    _, probabilities, decision = fitted({"cnn": logits}, truth, 10 * classes, positive)
    assert np.array_equal(decision.labels(probabilities), probabilities.argmax(axis=1))


@pytest.mark.parametrize("distortion", [0.25, 8])
def test_the_mean_probability_is_the_share_that_is_right_however_shy_or_bold_the_members_are(distortion):
    truth = np.arange(6000) % 10
    _, probabilities, _ = fitted({"cnn": distortion * planted(truth, 2.5)}, truth, 400)
    assert probabilities.max(axis=1).mean() == pytest.approx(np.mean(probabilities.argmax(axis=1) == truth), abs=0.04)


def test_a_member_that_knows_nothing_gets_next_to_no_share():
    truth = np.arange(2000) % 2
    mix, _, _ = fitted({"cnn": 3 * planted(np.roll(np.sort(truth), 1), 2, seed=1), "tfidf": planted(truth, 2)}, truth)
    assert mix["shares"]["tfidf"] > 0.9


def test_few_labels_move_the_shares_less_from_their_defaults_than_many():
    truth = np.arange(2000) % 2
    logits = {"cnn": planted(np.sort(truth), 1, seed=1), "tfidf": planted(truth, 1)}
    none, few, many = (fitted(logits, truth, count)[0]["shares"]["tfidf"] for count in (0, 20, 2000))
    assert none == pytest.approx(0.5) and none < few < many - 0.1


@pytest.mark.parametrize(("classes", "positive"), [(2, 1), (4, None)])
def test_rare_classes_get_a_higher_f1_than_with_the_likeliest_class(classes, positive):
    truth = np.tile([0] * 12 + [*range(classes)], 400)
    _, probabilities, decision = fitted({"cnn": planted(truth, 1)}, truth, 600, positive)
    assert score(decision, truth, probabilities) > score(Decision(positive), truth, probabilities) + 0.02


@pytest.mark.parametrize(("classes", "positive"), [(2, 1), (4, None)])
def test_a_perfect_member_stays_perfect(classes, positive):
    truth = np.tile([0] * 6 + [*range(classes)], 20)
    _, probabilities, decision = fitted({"cnn": planted(truth, 12) / 30}, truth, 20, positive)
    assert score(decision, truth, probabilities) == 1


@pytest.mark.parametrize("positive", [0, 1])
def test_a_rare_class_whose_new_texts_get_low_logits_is_found_as_often_as_it_occurs(positive):
    """A member that has learned its few examples by heart leans away from the class."""
    truth = np.where(np.arange(4000) % 10, 1 - positive, positive)
    logits = planted(truth, 0.8) - 1.5 * np.eye(2)[positive]
    held = HeldOut({"cnn": logits[:200]}, truth[:200], np.ones(200))
    mix = calibrate(held, {"cnn": 1}, class_shares(truth[:200], 2, np.ones(200)), 200, positive)
    probabilities = mixed(mix, {"cnn": logits}, False)
    assert np.mean(Decision(**mix["decision"]).labels(probabilities) == positive) >= 0.09
    assert probabilities[:, positive].mean() == pytest.approx(0.1, abs=0.02)


def test_a_class_with_one_example_that_no_member_knows_takes_few_labels_from_the_others():
    truth = np.tile([0] * 120 + [1] * 50 + [2] * 29 + [3], 20)
    logits = planted(truth, 1.2)
    logits[:, 3] = np.random.default_rng(1).normal(-1, 1, len(truth))
    held = HeldOut({"cnn": logits[:200]}, truth[:200], np.ones(200))
    mix = calibrate(held, {"cnn": 1}, class_shares(truth[:200], 4, np.ones(200)), 200, None)
    probabilities, decision = mixed(mix, {"cnn": logits}, False), Decision(**mix["decision"])
    assert np.mean(decision.labels(probabilities) == 3) < 0.02
    assert score(decision, truth, probabilities) > score(Decision(), truth, probabilities)


def test_one_example_of_a_distinct_class_is_found_beside_forty_of_each_other_class():
    """No held-out text has that class, and the member is shy of it."""
    truth = np.arange(80) % 2
    held = HeldOut({"cnn": 4 * np.eye(3)[truth] - [0, 0, 2]}, truth, np.ones(80))
    mix = calibrate(held, {"cnn": 1}, class_shares(np.append(truth, 2), 3, np.ones(81)), 81, None)
    probabilities = mixed(mix, {"cnn": np.array([[0, 0, -1.0]])}, False)
    assert probabilities[0, 2] < probabilities.max() / 4
    assert Decision(**mix["decision"]).labels(probabilities).tolist() == [2]
