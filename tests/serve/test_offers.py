"""What a sample shows when it cannot show the precision that was asked for."""

import math

import numpy as np
import pytest
from scipy.stats import binomtest

from domainvec.serve.cutoffs import cannot_show, lowest_cutoff


def drawn(random, size):
    """Each prediction is right with its own probability, so the precision at a cutoff is halfway from there to 1."""
    sure = random.uniform(0.4, 1, size)
    return sure, random.random(size) < sure


def test_an_offer_is_near_the_exact_lower_bound_and_never_above_it():
    cutoff = lowest_cutoff(np.full(30, 0.75), np.arange(30) > 0, 0.95)
    bound = binomtest(29, 30, alternative="greater").proportion_ci(0.9).low
    assert len(cutoff.offers) == 1 and bound - 0.06 < cutoff.offers[0].precision <= bound
    assert "at the cutoff 0.750000, which keeps 100.0%" in cannot_show(cutoff, 0.95)


def test_an_offer_keeps_the_share_that_it_says_and_can_be_asked_for():
    sure, right = drawn(np.random.default_rng(0), 400)
    offers = lowest_cutoff(sure, right, 0.99).offers
    assert len(offers) > 2 and list(offers) == sorted(offers, reverse=True)
    for offer in offers:
        assert offer.share == pytest.approx(np.mean(sure >= offer.cutoff))
        assert lowest_cutoff(sure, right, offer.precision) < math.inf


@pytest.mark.parametrize("size", [60, 400])
def test_in_nine_of_ten_samples_all_the_offers_hold(size):
    random = np.random.default_rng(0)
    found = [lowest_cutoff(*drawn(random, size), 0.995).offers for _ in range(150)]
    assert all(found)
    assert np.mean([any((one.cutoff + 1) / 2 < one.precision for one in offers) for offers in found]) <= 0.1


def test_a_model_that_is_never_right_gets_no_offer():
    cutoff = lowest_cutoff(np.linspace(0.5, 1, 50), np.zeros(50, bool), 0.9)
    assert "can show" not in cannot_show(cutoff, 0.9)
