"""The measures, the one loop that scores every learner, and what may be chosen on which fold."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import f1_score

from domainvec.core.texts import embed
from domainvec.paper.equations import align
from domainvec.paper.judging import score_cell
from domainvec.paper.measures import MEASURES, best_threshold, f1
from domainvec.paper.scores import Scores
from support import world


def test_an_unknown_word_gets_a_vector_by_its_spelling_at_the_given_scale():
    space = world.space(0, dim=2000)
    first, second = embed(["xyz", "zooba"], space, 0.3), embed(["abc", "xyz"], space, 0.3)
    assert np.array_equal(first[0], second[1]) and not np.array_equal(*second)
    assert np.array_equal(first[1], space.matrix[0])
    assert first[0].std() == pytest.approx(0.3, rel=0.1)


@given(st.integers(2, 4), st.lists(st.tuples(st.integers(0, 11), st.integers(0, 11)), min_size=1))
def test_f1_agrees_with_scikit_learn(classes, pairs):
    truth, predicted = (np.array(pairs) % classes).T
    theirs = f1_score(truth, predicted, labels=range(classes), average=None, zero_division=0)
    assert f1(truth, predicted, classes, 1) == pytest.approx(theirs[1])
    assert f1(truth, predicted, classes, None) == pytest.approx(f1_score(truth, predicted, average="macro"))


@given(st.lists(st.tuples(st.booleans(), st.sampled_from([0, 0.1, 0.3, 0.5, 0.9, 1])), min_size=1, max_size=12))
def test_no_threshold_beats_the_tuned_one(pairs):
    truth, probability = (np.array(column) for column in zip(*pairs, strict=True))
    best = max(f1_score(truth, probability >= cut, zero_division=0) for cut in set(probability))
    assert f1_score(truth, probability >= best_threshold(truth, probability), zero_division=0) == pytest.approx(best)


def recipes():
    spaces = {"domain": world.space(1), "general": world.space(2)}
    fit = align(spaces["general"], spaces["domain"])
    yield from (world.recipe(f"interpol-d8-l{weight}", spaces, fit) for weight in (0.2, 0.5, 0.9))
    yield from (world.recipe(f"fusion-d8-n{n}", {"fusion": world.space(n)}) for n in (3, 4, 5))
    yield world.recipe("tfidf")


def test_the_cnn_learns_three_classes_and_records_coverage_and_f1_per_class():
    random = np.random.default_rng(0)
    task = world.task([(" ".join([*random.choice(world.TOPICS[t], 3), "?"]), t) for t in ["zoo", "net", "sky"] * 100])
    cell = score_cell([world.recipe("domain-d8", {"domain": world.space(0, noise=0.3)})], task, 1, epochs=10).card
    [run] = cell["runs"]
    assert cell["coverage"] == {"tokens": 0.75, "words": 60 / 61, "lacking": []}
    assert run["test_f1"] == pytest.approx(np.mean(run["f1"]["test_f1_per_class"]))
    assert run["test_f1"] > 0.9


def test_a_runs_test_labels_change_none_of_its_choices():
    """Run 1 tests on the dev fold of run 0, so a choice by the mean over runs would fail here."""

    def choices(task):
        cells = {recipe.cell: score_cell([recipe], task, 2, epochs=8).card for recipe in recipes()}
        scores = Scores.collect(cells, {})
        return [
            {
                "trained": [
                    (content["runs"][run][m].get("epoch"), content["runs"][run][m]["threshold"])
                    for content in cells.values()
                    for m in MEASURES
                ],
                "λ and N": [
                    scores.choose(scores.candidates(name), m)[run] for name in ("interpol", "fusion") for m in MEASURES
                ],
                "best": scores.best()[run],
            }
            for run in range(2)
        ], scores.of(scores.best(), "test_tuned_f1")[1]

    task = world.task(world.labelled(300))
    before, score = choices(task)
    after, flipped_score = choices(replace(task, labels=np.where(task.folds == 1, 1 - task.labels, task.labels)))
    assert after[1] == before[1]
    assert flipped_score < score
    assert all(after[0][choice] != before[0][choice] for choice in ("trained", "λ and N"))


@pytest.mark.parametrize("cell", ["domain-d8", "tfidf"])
def test_a_cell_stores_the_probabilities_behind_its_scores(cell, tmp_path):
    task = world.task(world.labelled(300))
    scored = score_cell([world.recipe(cell, {"domain": world.space(1)})], task, 2, epochs=6)
    scored.save(tmp_path / "cell.json", tmp_path / "cell.npz")
    stored = dict(np.load(tmp_path / "cell.npz"))
    for run, card in enumerate(scored.card["runs"]):
        for fold in ("dev", "test"):
            truth = task.labels[getattr(task.split(run), fold)]
            plain, tuned = (stored[f"{run}/{measure}/{fold}"] for measure in MEASURES)
            assert f1_score(truth, plain.argmax(axis=1)) == pytest.approx(card[f"{fold}_f1"])
            above = tuned[:, 1] >= card["tuned_f1"]["threshold"]
            assert f1_score(truth, above) == pytest.approx(card[f"{fold}_tuned_f1"])
