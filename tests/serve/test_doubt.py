"""Strange text, cutoffs and explanations, for the blend, the student and the cascade alike."""

import io
import json
import math
from functools import cache

import numpy as np
import pytest
from scipy.stats import binom
from sklearn.metrics import roc_auc_score

import domainvec
from domainvec import InputError, TextClassifier
from domainvec.classify.blend import BlendSettings, train_blend
from domainvec.classify.student import train_student
from domainvec.classify.suggesting import suggest
from domainvec.core.decision import to_probabilities
from domainvec.read.labels.prepare import task_from_lists
from domainvec.running.evaluate import evaluate
from domainvec.running.predict import Columns, PredictionWriter
from domainvec.serve import cutoffs
from domainvec.serve.classifier import Classifier, Predictions, word_weights
from domainvec.serve.cutoffs import lowest_cutoff
from domainvec.settings import Source
from support import students, world
from support.students import LABELS, NEW, NEW_LABELS, QUICK, TEXTS, TOPICS

STRANGE = world.documents(3, ["law", "art"], 30, words=8)
SAMPLE = [*world.documents(4, TOPICS, 240, words=8), *STRANGE, *world.documents(5, ["law"], 30, words=8)]
SAMPLE_LABELS = [*TOPICS * 80, *["other"] * 60]


@cache
def blend():
    return TextClassifier(students.vectors(), **QUICK).fit(TEXTS, LABELS)


@pytest.fixture(params=["blend", "student", "cascade"])
def model(request):
    return blend()._model if request.param == "blend" else domainvec.load(students.saved(request.param))


def test_text_of_no_class_gets_flatter_probabilities_and_still_a_label(model):
    known, strange = (model.predict_proba(texts).max(axis=1) for texts in (NEW, STRANGE))
    assert np.median(known) > 0.85 and np.median(strange) < 0.5 and np.mean(strange >= 0.8) < 0.1
    assert set(model.predict(STRANGE)) <= set(TOPICS)


@pytest.mark.parametrize("text", ["???", ". . .", "Привет, как дела?", "你好"])
def test_a_text_with_nothing_to_read_gets_equal_probabilities(model, text):
    np.testing.assert_allclose(model.predict_proba([text]), 1 / 3, atol=1e-4)


def test_full_width_letters_change_no_answer(model):
    texts = [*NEW[:9], "zooba netba"]
    wide = ["".join(chr(ord(letter) + 0xFEE0) if letter.isalpha() else letter for letter in text) for text in texts]
    assert model.predict(wide).tolist() == model.predict(texts).tolist()
    np.testing.assert_allclose(model.predict_proba(wide), model.predict_proba(texts), atol=1e-5)


@cache
def with_a_rare_class(is_multilabel):
    """Of 100 texts, 7 are about "net"."""
    texts = [*world.documents(0, ["zoo"], 93, words=6), *world.documents(0, ["net"], 7, words=6)]
    labels = [["common"]] * 93 + [["rare"]] * 7 if is_multilabel else [0] * 93 + [1] * 7
    task, vectors = task_from_lists(texts, labels), students.vectors()
    settings = BlendSettings(**QUICK, teacher=vectors._teacher())
    taught = train_student(vectors._fitted, task, settings, NEW[:3])
    return {
        "blend": train_blend(vectors._fitted, task, settings),
        "student": taught.student(),
        "cascade": taught.cascade(),
    }


@pytest.mark.parametrize("kind", ["blend", "student", "cascade"])
@pytest.mark.parametrize("is_multilabel", [False, True])
def test_strangeness_never_raises_a_rare_class_above_its_share(kind, is_multilabel):
    model = with_a_rare_class(is_multilabel)[kind].model()
    share = 7.5 / 101  # a class counts half a text more than it has
    found = model.predictions([*STRANGE, "???", "Привет, как дела?"])
    own = to_probabilities(found.logits, is_multilabel)[:, 1]
    np.testing.assert_allclose(found.probabilities[-2:, 1], share, atol=1e-4)
    assert np.all(found.probabilities[:, 1] <= np.maximum(own, share) + 0.01)


def test_a_somewhat_strange_text_does_not_pass_for_a_rare_class():
    def drawn(seed):
        return [*world.documents(seed, ["zoo"], 90, words=6), *world.documents(seed, ["net"], 10, words=6)]

    model = TextClassifier(students.vectors(), **QUICK).fit(drawn(0), [0] * 90 + [1] * 10)
    diluted = [f"{text} skyba" for text in drawn(1)]
    assert roc_auc_score([0] * 90 + [1] * 10, model.predict_proba(diluted)[:, 1]) > 0.98


def test_a_blend_gives_its_probabilities_in_the_order_of_its_classes_everywhere():
    """As text, 10 comes before 2."""
    numbers = {"zoo": 2, "net": 10, "sky": 1}
    model = TextClassifier(students.vectors(), **QUICK).fit(TEXTS, [numbers[label] for label in LABELS])._model
    rows = np.array([row for *_, row in model.stream(NEW[:3])])
    assert model.classes_[rows.argmax(axis=1)].tolist() == [2, 10, 1]
    assert np.array_equal(rows, model.predict_proba(NEW[:3]))

    PredictionWriter(model, stream := io.StringIO(), Columns(every_class=True), jsonl=True).write([(NEW[1], [])])
    assert json.loads(stream.getvalue())["p_10"] > 0.5


def test_a_cutoff_keeps_the_known_texts_and_names_the_unknown_label(model, caplog):
    cutoff = model.cutoff(SAMPLE, SAMPLE_LABELS, precision=0.95)
    kept = model.predict_proba(SAMPLE).max(axis=1) >= cutoff
    assert isinstance(cutoff, float) and cutoff.share == pytest.approx(kept.mean(), abs=0.01)
    assert cutoff.share > 0.75 and np.mean(model.predict(SAMPLE)[kept] == np.array(SAMPLE_LABELS)[kept]) > 0.95
    assert '"other"' in caplog.text


def test_a_small_sample_says_how_many_labels_would_do(caplog):
    cutoff = blend().cutoff(NEW[:21], NEW_LABELS[:21])
    assert cutoff == math.inf and 24 <= cutoff.more_labels <= 40  # 45 texts without a mistake can show 0.95
    assert f"{cutoff.more_labels} more labels" in caplog.text


def test_no_number_of_labels_is_promised_to_a_model_that_is_wrong_too_often():
    assert lowest_cutoff(np.linspace(0.5, 1, 200), np.arange(200) % 2 == 1, 0.95).more_labels is None


@pytest.mark.parametrize("size", [100, 400, 2000])
def test_the_promise_fails_in_at_most_one_of_ten_samples(size):
    """Each prediction is right with its own probability, which lies evenly between 0.6 and 1."""
    random, found = np.random.default_rng(0), []
    for _ in range(200):
        sure = random.uniform(0.6, 1, size)
        found.append(lowest_cutoff(sure, random.random(size) < sure, 0.85))
    assert np.mean([(cutoff + 1) / 2 < 0.85 for cutoff in found]) <= 0.1
    assert np.mean([cutoff.share for cutoff in found]) > {100: 0.15, 400: 0.5, 2000: 0.65}[size]  # of 0.75


@pytest.mark.parametrize(("kept", "wrong"), [(45, 0), (100, 3), (5000, 230), (3, 3)])
def test_the_chance_is_the_binomial_one(kept, wrong):
    assert cutoffs._chance(kept, wrong, 0.95) == pytest.approx(binom.cdf(wrong, kept, 0.05))


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        *(((NEW, NEW_LABELS, precision), "between 0 and 1") for precision in (0, 1, 95, "high", math.nan)),
        ((NEW, ["cat"] * len(NEW)), "no label that the model knows"),
        ((TEXTS, LABELS), "has learned from 60 of"),
        ((NEW, TOPICS), "90 texts but 3 labels"),
    ],
)
def test_a_bad_sample_gets_a_plain_error(arguments, words):
    with pytest.raises(InputError, match=words):
        blend().cutoff(*arguments)


def test_evaluate_gives_the_cutoff_that_python_does_and_predict_obeys_it(tmp_path):
    folder = students.saved("student")
    model, path = domainvec.load(folder), world.write_csv(tmp_path / "a.csv", zip(SAMPLE, SAMPLE_LABELS, strict=True))
    cutoff = model.cutoff(SAMPLE, SAMPLE_LABELS, 0.9)
    output = evaluate(folder, Source(path=str(path)), 0.9)
    assert f"Cutoff: {cutoff:.6f}" in output and '"other"' in output

    writer = PredictionWriter(model, stream := io.StringIO(), Columns(explain=True), jsonl=True, cutoff=cutoff)
    writer.write([("the zooba of", []), (NEW[1], []), ("???", [])])
    first, second, third = map(json.loads, stream.getvalue().splitlines())
    assert (first["words"][0], second["label"], third["label"]) == ("zooba", "net", None)
    assert third["probability"] == pytest.approx(1 / 3, abs=1e-4)


def test_the_cue_word_comes_first(model):
    found = model.explain("The netba, of the netba!", label="net")
    assert [word for word, _ in found][:1] == ["netba"] and len(found) == 3
    assert [weight for _, weight in found] == sorted((weight for _, weight in found), reverse=True)
    assert model.explain("zooba the netba", label="zoo")[0][0] == "zooba"
    assert model.explain(NEW[1]) == model.explain(NEW[1], label=NEW_LABELS[1])
    assert model.explain("") == model.explain("?!") == []


def test_a_long_text_is_explained_with_work_that_grows_no_faster_than_the_text():
    read = []

    def score(texts):
        read.extend(map(len, texts))
        return np.array([text.count("needle") for text in texts])

    text = " ".join([*(f"w{at}" for at in range(40_000)), "needle", *(f"v{at}" for at in range(9000))])
    assert word_weights(text, score)[0] == ("needle", 1)
    assert sum(read) < 2 * len(text)


def test_suggest_offers_unclear_texts_and_none_that_the_model_cannot_read(model):
    random = np.random.default_rng(0)
    # Far more than the 80 candidates of `suggest`, since a model is quite sure of some texts that mix two topics.
    unclear = [f"{world.text(random, 'zoo', 4)} {world.text(random, 'net', 4)}" for _ in range(200)]
    unreadable = ["".join(random.choice([*"абвгдежз "], 25)) for _ in range(100)]
    pool = [*SAMPLE[:240], *unreadable, *unclear]
    assert {pool[at] for at in suggest(pool, 10, lambda: students.vectors()._fitted, model)} <= set(unclear)


class Planted(Classifier):
    """It is surest of the strange texts, and least sure of those about "zoo"."""

    def _predict(self, batch):
        is_strange = np.isin(batch, STRANGE)
        leads = np.where(is_strange, 9, [0.1 if "zoo" in text else 3 for text in batch])
        logits = np.column_stack([leads, 0 * leads])
        familiarity = np.where(is_strange, 0.1, 1)
        return Predictions(logits, familiarity, to_probabilities(logits, False), 0 * is_strange, 0 * is_strange)


def test_suggest_spends_a_fifth_of_a_round_on_a_class_that_has_no_label_yet():
    model, pool = Planted({"classes": ["a", "b"], "decision": {}}, None), [*SAMPLE[:240], *STRANGE]
    chosen = [pool[at] for at in suggest(pool, 10, lambda: students.vectors()._fitted, model)]
    assert sum(text in STRANGE for text in chosen) == 2 and sum("zoo" in text for text in chosen) == 8
