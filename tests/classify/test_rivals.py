"""TF-IDF and the judge's allowances: C, class priors, several labels, and a share of the labels."""

import itertools
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.pipeline import make_union

from domainvec.classify.logistic import C_VALUES, heads
from domainvec.core.texts import Texts
from domainvec.core.tokeniser import tokenise
from domainvec.encode.token_table import read_table
from domainvec.paper.cnn import CnnLearner
from domainvec.paper.judging import score_cell, share_of
from domainvec.paper.measures import decide, f1, resampled_f1, score
from domainvec.read.space import Space
from domainvec.serve.terms import Terms
from support import models, world


def test_tfidf_is_scikit_learns_on_words_pairs_and_character_n_grams():
    texts = world.documents(0, ["zoo", "net"], 120, words=5)
    new = [*texts[100:], "", "never seen", "bug bug bug the the"]
    theirs = make_union(
        TfidfVectorizer(tokenizer=tokenise, token_pattern=None, ngram_range=(1, 2), sublinear_tf=True),
        TfidfVectorizer(
            analyzer="char_wb", ngram_range=(2, 5), preprocessor=lambda t: " ".join(tokenise(t)), sublinear_tf=True
        ),
    )
    wanted = theirs.fit(texts[:100]).transform(new).toarray()
    ours = Terms.fit(Texts.of(texts[:100]), 2).features(Texts.of(new))
    np.testing.assert_allclose(ours @ np.eye(ours.width, dtype=np.float32), wanted, atol=1e-6)


def test_tfidf_knows_a_word_by_its_stem():
    """No word stands twice, so words alone could only guess."""
    endings = ["".join(letters) for letters in itertools.product("bdfgk", "aeiou", "lmnrs")]
    rows = [(f"{stem}{ending}", label) for ending in endings for stem, label in (("refund", "yes"), ("shipp", "no"))]
    rows = [rows[at] for at in np.random.default_rng(0).permutation(len(rows))]
    assert score_cell([world.recipe("tfidf")], world.task(rows), 1).card["runs"][0]["test_f1"] == 1


def test_tfidf_takes_a_weak_penalty_where_dev_needs_one():
    """Only a word pair tells the rare class, and the words alone point the other way."""
    rows = [("red wine", "yes")] * 12 + [("red", "no"), ("wine", "no"), ("wine red wine red", "no")] * 30
    rows += [("red wine glass", "no")] * 20 + [("glass", "yes")] * 20 + [("red wine red", "no")] * 8
    [run] = score_cell([world.recipe("tfidf")], world.task(rows), 1).card["runs"]
    assert run["f1"]["C"] > 0.1 and run["test_f1"] == 1


@pytest.mark.parametrize("kind", ["two classes", "four classes", "several labels"])
def test_on_many_sentences_the_weakest_penalty_is_fitted_in_full_along_the_path_and_alone(kind):
    random, count = np.random.default_rng(0), 8000
    words = random.integers(count, size=(count, 16))
    entries = np.full(words.size, 0.25, np.float32), (np.repeat(np.arange(count), 16), words.ravel())
    features = sparse.csr_matrix(entries, (count, count))
    logits = features @ random.normal(size=(count, 4 if kind == "four classes" else 2))
    labels = (logits > 0).astype(np.int64) if kind == "several labels" else logits.argmax(axis=1)
    exact = LogisticRegression(C=300, class_weight="balanced", tol=1e-10, max_iter=5000)
    wanted = exact.fit(features.astype(np.float64), labels[:, -1] if labels.ndim == 2 else labels).coef_[-1]
    for values in (C_VALUES, [300]):
        found = list(heads(features, labels, logits.shape[1], values))[-1].coefficients[:, -1]
        assert np.linalg.norm(found - wanted) < 0.05 * np.linalg.norm(wanted)


MANY_CLASSES = """
import resource, numpy as np
from domainvec.classify.logistic import heads
from domainvec.serve.terms import Terms
from domainvec.core.texts import Texts
random, labels = np.random.default_rng(0), np.arange(10_000) % 500
texts = [" ".join([f"c{label}", *(f"w{n}" for n in random.zipf(1.2, 25) % 50_000)]) for label in labels]
texts = Texts.of(texts)
[head] = heads(Terms.fit(texts, 500).features(texts), labels, 500, [0.1])
print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1000, head.coefficients.shape[1])
"""


@pytest.mark.long
def test_tfidf_fits_500_classes_of_10000_sentences_in_2_gb():
    megabytes, classes = map(int, subprocess.check_output([sys.executable, "-c", MANY_CLASSES]).split())
    assert classes == 500 and megabytes < 2000


def skewed(count):
    """Calibrated probabilities of three classes, of which the last is rare and seldom the likeliest."""
    random, priors = np.random.default_rng(0), np.array([0.8, 0.17, 0.03])
    truth = random.choice(3, count, p=priors)
    odds = priors * np.exp(1.5 * (1.5 * np.eye(3)[truth] + random.normal(size=(count, 3))))
    return truth, odds / odds.sum(axis=1, keepdims=True)


def test_with_three_classes_the_tuned_measure_allows_for_the_priors_and_the_plain_one_does_not():
    truth, probabilities = skewed(8000)
    plain, tuned = (decide(m, truth[:4000], probabilities[:4000], None, truth) for m in ("f1", "tuned_f1"))
    assert np.array_equal(plain.labels(probabilities), probabilities.argmax(axis=1))
    assert score(tuned, truth[4000:], probabilities[4000:]) > score(plain, truth[4000:], probabilities[4000:]) + 0.005


def test_each_of_several_labels_gets_its_own_threshold():
    truth = np.random.default_rng(0).integers(2, size=(400, 3))
    probabilities = truth * 0.1 + [0.05, 0.45, 0.8]
    plain, tuned = (decide(measure, truth, probabilities, None, truth) for measure in ("f1", "tuned_f1"))
    assert tuned.thresholds == pytest.approx([0.1, 0.5, 0.85]) and score(tuned, truth, probabilities) == 1
    predicted = plain.labels(probabilities)
    assert f1(truth, predicted, 3, None) == pytest.approx(f1_score(truth, predicted, average="macro"))


def test_a_share_of_the_labels_keeps_every_class_and_lies_within_a_larger_one():
    task = world.task([("x", "no")] * 300 + [("x", "yes")] * 5)
    train = task.split(0).train
    tenth, half = (share_of(task, train, percent, [0]) for percent in (10, 50))
    assert np.bincount(task.labels[tenth]).tolist() == [24, 1] and set(tenth) < set(half) < set(train)


def test_run_r_uses_training_r_mod_k():
    task = world.task(world.labelled(200))
    first, second = (world.recipe("domain-d8", {"domain": world.space(seed)}) for seed in (1, 2))
    both, one, other = (score_cell(r, task, 3, epochs=2).probabilities for r in ([first, second], [first], [second]))
    same = [[np.array_equal(both[k], alone[k]) for alone in (one, other)] for k in (f"{r}/f1/dev" for r in range(3))]
    assert same == [[True, False], [False, True], [True, False]]
    fewer = replace(first, cell=first.cell.parse("domain-d8-k50"))
    assert not np.array_equal(score_cell([fewer], task, 1, epochs=2).probabilities["0/f1/dev"], one["0/f1/dev"])


def test_the_bootstrap_of_many_rare_classes_surrounds_its_score():
    random, truth = np.random.default_rng(0), np.arange(154) % 77
    predicted = np.where(random.random(154) < 0.85, truth, random.integers(77, size=154))
    low, high = np.quantile(resampled_f1(truth, predicted, 77, None), [0.025, 0.975])
    assert low + 0.02 < f1(truth, predicted, 77, None) < high - 0.02


def test_words_of_only_the_unknown_piece_count_as_lacking(tmp_path):
    pieces = read_table(models.write(tmp_path / "model"))
    space = Space(["netba"], pieces.rows(["netba"]), pieces)
    coverage = CnnLearner(["netba netxa слово 🙂"] * 5, 2, space.subset).coverage
    assert coverage == {"tokens": 0.5, "words": 0.5, "lacking": ["слово"]}
