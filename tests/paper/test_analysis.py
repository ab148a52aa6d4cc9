"""Choosing on dev, intervals and claims, on planted scores."""

import numpy as np
import pytest
from sklearn.metrics import f1_score

from domainvec.paper.cell import Cell
from domainvec.paper.claims import claims
from domainvec.paper.intervals import comparison, corrected_t, over_runs
from domainvec.paper.scores import COLUMNS, Scores
from support import world
from support.findings import drawn, findings, model, task_of
from support.scores import planted


def verdicts(gap, draw):
    random = np.random.default_rng(0)
    return np.array([corrected_t(gap + draw(random)).verdict for _ in range(2000)])


def independent(random):
    return random.normal(0, 0.03, 10)


def overlapping(random):
    """Runs that share training data err together: a correlation of 1/9, for a test fold an eighth its size."""
    return 0.03 * (np.sqrt(1 / 9) * random.normal() + np.sqrt(8 / 9) * random.normal(size=10))


@pytest.mark.parametrize("draw", [independent, overlapping])
def test_equally_good_models_are_rarely_told_apart(draw):
    assert np.mean(verdicts(0, draw) != "undecided") <= 0.07


def test_a_planted_gap_is_found():
    assert np.mean(verdicts(0.05, independent) == "supported") >= 0.8
    assert np.mean(verdicts(-0.05, independent) == "contradicted") >= 0.8


def test_the_interval_on_a_worked_example():
    # The SD is 0.01 × sqrt(10/9), the variance factor 1/10 + 1/8, and t(9) is 2.2622.
    interval = corrected_t(np.array([0.01, 0.03] * 5))
    assert (interval.low, interval.high) == pytest.approx((0.02 - 2.2622 * 0.005, 0.02 + 2.2622 * 0.005), abs=1e-6)


def test_choosing_among_many_equal_cells_on_dev_wins_nothing_on_test():
    means = {"domain-d8": 0.6} | {f"interpol-d8-l0.{n}": 0.6 for n in range(1, 10)}
    found = [claims(scores := planted(means, seed), over_runs(scores))[0] for seed in range(200)]
    assert {claim.name for claim in found} == {"interpol>domain"}
    assert np.mean([claim.interval.verdict != "undecided" for claim in found]) <= 0.07


def test_with_one_run_the_test_sentences_are_resampled_in_pairs():
    task = world.task([("text", "yes" if at % 3 else "no") for at in range(3000)])
    truth = task.labels[task.split(0).test]
    cells, true, labels = {}, {}, {}
    for name, errors in {"domain-d8": 30, "general-d8": 90, "concat-d8": 31}.items():
        predicted = np.where(np.arange(300) < errors, 1 - truth, truth)
        true[name] = f1_score(truth, predicted)
        labels[name] = predicted
        cells[Cell.parse(name)] = {"runs": [dict.fromkeys(COLUMNS, true[name])]}
    scores = Scores.collect(cells, {})
    compare = comparison(scores, lambda cell, *_: labels[str(cell)], task)
    found = {claim.name: claim.interval for claim in claims(scores, compare)}
    wide, narrow = found["domain>general"], found["concat>domain"]
    assert wide.difference == pytest.approx(true["domain-d8"] - true["general-d8"], abs=1e-5)
    assert (wide.low + wide.high) / 2 == pytest.approx(wide.difference, abs=0.005)
    assert wide.high - wide.low == pytest.approx(0.09, abs=0.02)  # 60 of 300 sentences differ
    assert (wide.verdict, narrow.verdict) == ("supported", "undecided")
    assert narrow.low <= narrow.difference <= narrow.high < narrow.low + 0.02  # unpaired, it would be about 0.07


def test_every_claim_of_the_paper_is_tested_with_its_own_difference():
    levels = {"domain": 0.6, "general": 0.5, "concat": 0.55, "fusion-n5": 0.6, "reverse-l0.5": 0.5}
    levels |= {"interpol-l0.5": 0.7, "interpol-l1.0": 0.4}
    scores = planted(
        {
            "-".join([name.split("-")[0], f"d{dim}", *name.split("-")[1:]]): mean - dim / 2000
            for name, mean in levels.items()
            for dim in (100, 300)
        },
        noise=0.01,
    )
    every = claims(scores, over_runs(scores), with_paper=True)
    assert {claim.name for claim in every if claim.rival} == {"reverse>general", "reverse>domain"}
    tested = [claim for claim in every if not claim.rival]
    found = {claim.name: claim for claim in tested if (claim.dim, claim.measure) == (300, "f1")}
    assert len(tested) == 2 * (12 + 13)
    assert {name: claim.interval.verdict for name, claim in found.items() if claim.interval.verdict != "supported"} == {
        "concat>domain": "contradicted",
        "fusion>domain": "undecided",
        "lambda_1>general": "contradicted",
    }
    assert found["interpol>domain"].paper == pytest.approx(0.5778 - 0.5209)
    assert found["d100>d300"].paper == pytest.approx(0.6239 - 0.5778)
    assert found["interpol>reverse"].paper is None


def test_each_run_picks_its_own_best_and_only_the_export_takes_the_best_mean(tmp_path):
    def runs(dev, test):
        pairs = zip(dev, test, strict=True)
        return {"runs": [{"dev_f1": 0.0, "test_f1": 0.0, "dev_tuned_f1": d, "test_tuned_f1": t} for d, t in pairs]}

    cells = {
        Cell.parse("domain-d8"): runs([0.6, 0.5], [0.1, 0.2]),
        Cell.parse("interpol-d8-l0.5"): runs([0.5, 0.8], [0.3, 0.4]),
        Cell("tfidf"): runs([0.9, 0.9], [0.9, 0.9]),
    }
    Scores.collect(cells, {"interpol-d8-l0.0": "domain-d8"}).write(tmp_path / "scores.csv")
    lines = (tmp_path / "scores.csv").read_text().splitlines()
    assert lines[0] == "method,dim,lambda,n,run,dev_f1,test_f1,dev_tuned_f1,test_tuned_f1"
    assert lines[3] == "interpol,8,0.0,,0,0.000000,0.000000,0.600000,0.100000"
    assert lines[-2:] == [
        "best,,,,0,0.000000,0.000000,0.600000,0.100000",
        "best,,,,1,0.000000,0.000000,0.800000,0.400000",
    ]
    assert Scores.read(tmp_path / "scores.csv").recommended() == Cell.parse("interpol-d8-l0.5")


@pytest.mark.parametrize("trainings", [2, 3, 5, 10])
@pytest.mark.parametrize("noise", [0.004, 0.015])
def test_intervals_hold_their_level_when_runs_share_trainings_of_word2vec(trainings, noise):
    """The first noise is about word2vec's own. The second is half that of a run."""
    random = np.random.default_rng(0)
    draws = (overlapping(random) + random.normal(0, noise, trainings)[np.arange(10) % trainings] for _ in range(2000))
    assert np.mean([corrected_t(draw, trainings).verdict != "undecided" for draw in draws]) <= 0.07


@pytest.mark.parametrize("runs", [2, 3, 10])
def test_the_detectable_gap_is_found_80_percent_of_the_time(runs):
    random = np.random.default_rng(0)
    spread = random.normal(size=runs) / 100
    interval = corrected_t(spread)
    error = spread.std(ddof=1) * np.sqrt(1 / runs + 1 / 8)
    critical = (interval.high - interval.difference) / error
    t = random.normal(interval.detectable / error, 1, 200_000) / np.sqrt(
        random.chisquare(runs - 1, 200_000) / (runs - 1)
    )
    assert np.mean(t > critical) == pytest.approx(0.8, abs=0.004)


def test_no_interval_is_a_point_or_reaches_past_one():
    same, wild = corrected_t(np.zeros(3), sentences=60), corrected_t(np.array([-0.5, 0.6]))
    assert (same.low, same.high, wild.low, wild.high) == (-0.05, 0.05, -1, 1)
    assert corrected_t(np.array([0, 1e-6, 0])).high >= 0.001


def test_with_four_folds_the_interval_allows_for_a_test_half_the_size_of_the_training():
    labels = drawn()
    found = findings(task_of(labels, folds=np.arange(1000) % 4, fold_count=4), model(labels, 0.8), runs=4)
    level, spread = found.level("blend"), found.scores.values[Cell("blend")]["test_tuned_f1"].std(ddof=1)
    assert level.high - level.difference == pytest.approx(3.1824 * spread * (1 / 4 + 1 / 2) ** 0.5, abs=1e-5)  # t(3)


@pytest.mark.parametrize("wrong", [0, 6, 23])  # percentiles alone give a verdict that depends on the row
def test_a_gain_on_one_test_sentence_is_not_called_real(wrong):
    labels = np.tile([[1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 0], [0, 1, 1]], (6, 1))
    other = labels.copy()
    other[wrong, 1] ^= 1
    found = findings(task_of(labels, folds=[0] * 30), labels, {"tfidf": other}, runs=1)
    assert found.gap("blend", "tfidf").verdict == "undecided"
