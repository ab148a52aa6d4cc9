"""Kim's CNN in both forms, the measures, and what may be chosen on which fold."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import example, given
from hypothesis import strategies as st
from sklearn.metrics import f1_score

from domainvec.analysis.scores import Scores
from domainvec.classify.cnn import KimCNN
from domainvec.classify.embedding import Batch, Sentences, embed
from domainvec.classify.measures import MEASURES, best_threshold, f1
from domainvec.classify.pooling import fast_pool, plain_pool
from domainvec.classify.tfidf import score_tfidf
from domainvec.classify.training import Judge, default_epochs
from domainvec.grid import Cell
from domainvec.vectors.alignment import align
from domainvec.vectors.combine import Recipe
from support import world


def network(dim, pool, seed=0):
    torch.manual_seed(seed)
    return KimCNN(np.random.default_rng(seed).normal(0, 0.5, (300, dim)).astype(np.float32), 3, pool)


@given(st.lists(st.integers(0, 40), min_size=1, max_size=8), st.integers(1, 40), st.integers(0, 1000))
@example([1], 100, 0)
@example([1, 887, 2, 25], 300, 1)
@example([10_000, 1], 16, 2)
def test_the_fast_form_has_the_plain_forms_logits_and_gradients(lengths, dim, seed):
    random = np.random.default_rng(seed)
    batch = Batch(random.integers(300, size=sum(lengths)), np.array(lengths))
    labels = torch.from_numpy(random.integers(3, size=len(lengths)))
    results = []
    for pool in (plain_pool, fast_pool):
        model = network(dim, pool, seed)  # in training mode, with the same dropout
        logits = model(batch)
        torch.nn.functional.cross_entropy(logits, labels).backward()
        results.append([logits.detach(), *(parameter.grad for parameter in model.parameters())])
    torch.testing.assert_close(*results, atol=1e-4, rtol=0)


def test_the_plain_form_is_kims_model_in_torchs_own_layers():
    model, ids = network(6, plain_pool).eval(), np.arange(9)
    torch.manual_seed(0)
    layers = [torch.nn.Conv1d(6, 100, width, padding=width - 1) for width in (3, 4, 5)]
    pooled = torch.cat([layer(model.table[ids].T).relu().amax(dim=1) for layer in layers])
    torch.testing.assert_close(model(Batch(ids, np.array([9])))[0], model.output(pooled))


@pytest.mark.parametrize("pool", [plain_pool, fast_pool])
def test_a_sentence_scores_the_same_alone_and_in_any_batch(pool):
    sentences = Sentences([["a"], list("abcdefgh" * 9), list("cab"), []])
    model = network(5, pool)
    alone = np.vstack([model.probabilities(sentences, np.array([at])) for at in range(4)])
    np.testing.assert_allclose(model.probabilities(sentences, np.arange(4)), alone, atol=1e-6)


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
    assert f1(truth, predicted, classes, None) == pytest.approx(theirs.mean())


@given(st.lists(st.tuples(st.booleans(), st.sampled_from([0, 0.1, 0.3, 0.5, 0.9, 1])), min_size=1, max_size=12))
def test_no_threshold_beats_the_tuned_one(pairs):
    truth, probability = (np.array(column) for column in zip(*pairs, strict=True))
    best = max(f1_score(truth, probability >= cut, zero_division=0) for cut in set(probability))
    assert f1_score(truth, probability >= best_threshold(truth, probability), zero_division=0) == pytest.approx(best)


def test_a_small_task_gets_more_epochs():
    assert [default_epochs(size) for size in (10_343, 1500, 100)] == [8, 50, 750]


def recipes():
    spaces = {"domain": world.space(1), "general": world.space(2)}
    fit = align(*spaces.values())
    yield from (Recipe(Cell("interpol", 8, weight), spaces, fit) for weight in (0.2, 0.5, 0.9))
    yield from (Recipe(Cell("fusion", 8, repeats=n), {"fusion": world.space(n)}, {}) for n in (3, 4, 5))


def test_the_cnn_learns_three_classes_and_records_coverage_and_f1_per_class():
    random = np.random.default_rng(0)
    task = world.task([(" ".join([*random.choice(world.TOPICS[t], 3), "?"]), t) for t in ["zoo", "net", "sky"] * 100])
    cell = Judge(task, Recipe(Cell("domain", 8), {"domain": world.space(0, noise=0.3)}, {}), epochs=10).score(1)
    [run] = cell["runs"]
    assert cell["coverage"] == {"tokens": 0.75, "words": 60 / 61}
    assert run["test_f1"] == run["test_tuned_f1"] == pytest.approx(np.mean(run["f1"]["test_f1_per_class"]))
    assert run["test_f1"] > 0.9


def test_a_runs_test_labels_change_none_of_its_choices():
    """Run 1 tests on the dev fold of run 0, so a choice by the mean over runs would fail here."""

    def choices(task):
        cells = {recipe.cell: Judge(task, recipe, epochs=8).score(2) for recipe in recipes()}
        cells[Cell("tfidf")] = score_tfidf(task, 2)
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


def test_training_on_a_cluster_gives_no_advice_about_srun(tmp_path, monkeypatch, recwarn):
    (tmp_path / "srun").touch(mode=0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    Judge(world.task(world.labelled(100)), next(iter(recipes())), epochs=1).fit(0)
    assert not [warning for warning in recwarn if "srun" in str(warning.message)]
