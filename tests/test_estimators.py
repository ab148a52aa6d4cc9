"""The scikit-learn interface."""

import io
import logging
import pickle
import random
import warnings

import numpy as np
import pandas as pd
import pytest
import torch
from scipy import sparse
from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.ensemble import VotingClassifier
from sklearn.exceptions import NotFittedError
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, KFold, cross_val_predict, cross_val_score
from sklearn.pipeline import make_pipeline

import domainvec
from domainvec import DomainVectors, InputError, TextClassifier
from domainvec.running.predict import Columns, PredictionWriter
from support import models, world

TOPICS = ["zoo", "net", "sky"]
TEXTS, LABELS = world.documents(1, TOPICS, 90, words=6), TOPICS * 30
NEW = world.documents(2, TOPICS, 30, words=8)
QUICK = {"runs": 1, "epochs": 4}


@pytest.fixture(scope="module")
def vectors(tmp_path_factory):
    folder = models.write(tmp_path_factory.mktemp("base") / "model")
    return DomainVectors(folder, dim=8).fit(world.documents(0, TOPICS, 600))


def test_vectors_learn_from_a_path_as_from_its_texts(tmp_path):
    (tmp_path / "notes.txt").write_text("\n".join(TEXTS))
    wanted = DomainVectors(dim=4).fit_transform(TEXTS)
    for given in (tmp_path / "notes.txt", str(tmp_path / "notes.txt")):
        np.testing.assert_array_equal(DomainVectors(dim=4).fit(given).transform(TEXTS), wanted)
    np.testing.assert_array_equal(DomainVectors(dim=4).fit_transform(tmp_path / "notes.txt"), wanted)
    for mistyped in (tmp_path / "absent", "my notse.txt"):
        with pytest.raises(InputError, match=r"no files at"):
            DomainVectors(dim=4).fit(mistyped)
    for start in ("", "~", "\0"):
        assert "zoo" in " ".join(DomainVectors(dim=4).fit(start + " ".join(TEXTS * 20)).words_)


def test_a_saved_model_is_the_fitted_one_with_the_callers_labels_and_takes_new_words(vectors, tmp_path):
    numbers = pd.Series([{"zoo": 10, "net": 2, "sky": -1}[label] for label in LABELS], index=range(500, 590))
    model = TextClassifier(vectors, **QUICK).fit(pd.Series(TEXTS, index=numbers.index), numbers)
    model.save(tmp_path / "best")
    assert [label for _, label, _ in domainvec.predict(tmp_path / "best", NEW[:3])] == [10, 2, -1]
    new = [*NEW, "netxa netxo netzz", "日本"]
    for other in (domainvec.load(tmp_path / "best"), pickle.loads(pickle.dumps(model))):
        assert other.classes_.tolist() == [-1, 2, 10]
        assert other.predict(new)[:31].tolist() == [*[10, 2, -1] * 10, 2]
        np.testing.assert_allclose(other.predict_proba(new), model.predict_proba(new), atol=1e-6)
    assert model.classes_[model.predict_proba(NEW).argmax(axis=1)].tolist() == [10, 2, -1] * 10


def test_they_work_in_a_pipeline_in_clones_and_in_cross_validation(vectors):
    pipeline = make_pipeline(DomainVectors(vectors.base_model, dim=8, min_count=2), LogisticRegression())
    assert cross_val_score(pipeline, TEXTS, LABELS, cv=2).min() > 0.9
    model = TextClassifier(vectors, **QUICK)
    assert cross_val_score(model, pd.Series(TEXTS), LABELS, cv=2, scoring="roc_auc_ovr").min() > 0.9
    twin = clone(model.fit(TEXTS, LABELS))
    with pytest.raises(NotFittedError):
        twin.predict(NEW)
    assert twin.fit(TEXTS, LABELS).vectors_ is vectors
    with pytest.raises(InputError, match="fitted already"):
        twin.set_params(vectors__dim=4).fit(TEXTS, LABELS)
    search = GridSearchCV(TextClassifier(**QUICK), {"vectors": [vectors]}, cv=2).fit(TEXTS, ["1.0", "2.0", "3.0"] * 30)
    assert search.best_estimator_.vectors_ is vectors and search.best_score_ > 0.9


def test_fitting_leaves_the_callers_logging_warnings_and_random_state_alone(vectors, capfd):
    def state():
        levels = [logging.getLogger(name).level for name in (None, "domainvec")]
        randoms = random.getstate(), np.random.get_state()[1].tolist(), torch.get_rng_state().tolist()
        return levels, list(logging.root.handlers), list(warnings.filters), randoms, torch.get_num_threads()

    before = state()
    first, again = (
        TextClassifier(DomainVectors(vectors.base_model, 8), **QUICK).fit(TEXTS, LABELS).predict_proba(NEW)
        for _ in range(2)
    )
    assert state() == before and capfd.readouterr() == ("", "")
    assert np.array_equal(first, again)


def test_several_labels_to_a_sentence_reach_predict(vectors, tmp_path):
    held = [[topic for topic, bit in zip(TOPICS, f"{n % 8:03b}", strict=True) if bit == "1"] for n in range(240)]
    draw = np.random.default_rng(0)
    texts = [" ".join(world.text(draw, topic, 4) for topic in ["art", *topics]) for topics in held]
    TextClassifier(vectors, runs=1, epochs=10).fit(texts, held).save(tmp_path)
    both = "zooba zoobe zooda netba netbe netda artba"
    assert next(domainvec.predict(tmp_path, [both]))[1] == ["net", "zoo"]
    assert domainvec.load(tmp_path).predict([both]).tolist() == [[1, 0, 1]]


def test_the_encoder_joins_the_blend_and_moves_with_it(tmp_path):
    base = models.write_transformer(tmp_path / "bert")
    model = TextClassifier(DomainVectors(base, dim=8), encoder=True, **QUICK).fit(TEXTS, LABELS)
    model.save(tmp_path / "best")
    base.rename(tmp_path / "gone")
    loaded = domainvec.load((tmp_path / "best").rename(tmp_path / "moved"))
    assert loaded.card["shares"]["encoder"] > 0
    assert "sentence-transformers" in (tmp_path / "moved/requirements.txt").read_text()
    np.testing.assert_allclose(loaded.predict_proba(NEW), model.predict_proba(NEW), atol=1e-5)
    files = [path for path in (tmp_path / "moved").rglob("*") if path.is_file()]
    assert {path.suffix for path in files} == {".json", ".safetensors", ".npz", ".bin", ".txt"}
    assert [path.name for path in files if path.suffix == ".bin"] == ["vectors.bin"]
    assert not any(bytes(tmp_path) in path.read_bytes() for path in files)


def test_a_long_document_and_a_long_token_are_normal_input(vectors, tmp_path):
    draw, token = np.random.default_rng(0), "ab" * 1500
    texts = [world.text(draw, topic, 13_000) if at < 3 else f"{TEXTS[at]} {token}" for at, topic in enumerate(LABELS)]
    TextClassifier(vectors, runs=1, epochs=2).fit(texts, LABELS).save(tmp_path)
    assert token.encode() in (tmp_path / "vectors.bin").read_bytes()
    assert domainvec.load(tmp_path).predict([world.text(draw, "net", 13_000)]).tolist() == ["net"]


def test_fit_and_predict_read_past_100_000_tokens(vectors):
    texts = [". " * 100_001 + TEXTS[0], *TEXTS[1:30]]
    model = TextClassifier(vectors, runs=1, epochs=1).fit(texts, LABELS[:30])
    zoo, net = model.predict_proba([". " * 100_001 + text for text in NEW[:2]])
    assert net[0] > zoo[0]  # of the class net


def test_a_kept_column_never_shares_its_name_with_another(vectors, tmp_path):
    TextClassifier(vectors, **QUICK).fit(TEXTS, [label.title() for label in LABELS]).save(tmp_path)
    keep, stream = ["p_Net", "label", "input_label"], io.StringIO()
    PredictionWriter(domainvec.load(tmp_path), stream, Columns(keep, every_class=True)).write([])
    assert stream.getvalue().startswith("input_p_Net,input_input_label,input_label,text,label,probability,p_")


def test_a_path_may_start_with_a_tilde(vectors, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    vectors.save("~/vectors.txt")
    assert (tmp_path / "vectors.txt").is_file()
    with pytest.raises(InputError) as refusal:
        domainvec.neighbors("~/study", "bug")
    assert str(tmp_path / "study") in str(refusal.value)


def test_without_a_teacher_transform_gives_rows_of_length_1_and_zeros_for_no_known_word(vectors):
    rows = vectors.transform(pd.DataFrame({"text": ["Zooba netba", "", "日本"]}))
    np.testing.assert_allclose(np.linalg.norm(rows, axis=1), [1, 0, 0], atol=1e-6)


def test_without_a_teacher_transform_centres_the_texts_and_mutes_common_words():
    documents = [f"{text} {'the ' * 20}" for text in world.documents(0, TOPICS, 300)]
    vectors = DomainVectors(dim=8).fit(documents)
    assert np.linalg.norm(vectors.transform(documents).mean(axis=0)) < 0.3
    assert np.dot(*vectors.transform(["zooba", "zooba the"])) > 0.99


def test_fit_transform_takes_a_generator():
    assert DomainVectors(dim=4).fit_transform(iter(TEXTS)).shape == (90, 4)


def test_frozen_vectors_keep_their_training_in_a_pipeline_and_in_a_classifier(vectors):
    pipeline = clone(make_pipeline(FrozenEstimator(vectors), LogisticRegression())).fit(TEXTS, LABELS)
    np.testing.assert_array_equal(pipeline[0].transform(NEW), vectors.transform(NEW))
    assert TextClassifier(FrozenEstimator(vectors), **QUICK).fit(TEXTS, LABELS).vectors_ is vectors


LISTS = [[label, "any"] if label == "net" else [label] for label in LABELS]
MATRIX = np.array([[label == "zoo", False, label == "net", label == "sky"] for label in LABELS], int)


def test_score_and_cross_val_score_take_lists_of_labels(vectors):
    assert cross_val_score(TextClassifier(vectors, **QUICK), TEXTS, LISTS, cv=KFold(2)).min() > 0.8


def test_score_counts_a_label_that_the_model_lacks_as_a_miss(vectors):
    model = TextClassifier(vectors, **QUICK).fit(TEXTS, LISTS)
    assert model.score(NEW[:2], [["zoo"], ["net", "any"]]) == 1
    assert model.score(NEW[:2], [["zoo", "other"], ["net", "any"]]) == 0.5


@pytest.mark.parametrize("form", [np.array, sparse.csr_array, sparse.csr_matrix])
def test_a_matrix_of_labels_keeps_a_column_of_zeros(vectors, form):
    model = TextClassifier(vectors, **QUICK).fit(TEXTS, form(MATRIX))
    assert model.predict(NEW[:3]).tolist() == MATRIX[:3].tolist() and model.score(NEW, form(MATRIX[:30])) > 0.9


def test_a_named_positive_class_works_where_scikit_learn_numbers_the_labels(vectors):
    model, labels = TextClassifier(vectors, positive="yes", **QUICK), ["no", "yes", "no"] * 30
    found = cross_val_predict(model, TEXTS, labels, cv=2, method="predict_proba")
    assert np.mean(found.argmax(axis=1) == [0, 1, 0] * 30) > 0.9
    assert VotingClassifier([("ours", model)]).fit(TEXTS, labels).predict(NEW[:3]).tolist() == labels[:3]


@pytest.mark.parametrize(("weights", "winner"), [([9, 1], "a"), ([1, 9], "b")])
def test_sample_weight_settles_texts_with_both_labels(vectors, weights, winner):
    texts = [text for text in TEXTS[:30] for _ in "ab"]
    model = TextClassifier(vectors, **QUICK).fit(texts, ["a", "b"] * 30, sample_weight=weights * 30)
    assert model.predict_proba(TEXTS[:30])[:, "ab".index(winner)].mean() > 0.75


def test_groups_keep_the_probabilities_honest_where_only_a_texts_source_tells_its_label(vectors):
    draw = np.random.default_rng(0)
    sources = ["".join(draw.choice(list("cfhjpqvwxy"), 6)) for _ in range(40)]
    groups = [source for source in sources for _ in range(5)]
    texts, labels = [f"{g} {world.text(draw, 'zoo', 4)}" for g in groups], ["ab"[at // 5 % 2] for at in range(200)]
    scales = [
        TextClassifier(vectors, runs=3, epochs=1).fit(texts, labels, groups=given)._model.card["calibration"]["scale"]
        for given in (groups, None)
    ]
    assert scales[0] < scales[1] / 2


def test_the_names_of_missing_values_are_classes(vectors):
    names = ["NA", "null", "nan"]
    model = TextClassifier(vectors, **QUICK).fit(TEXTS, names * 30)
    assert model.predict(NEW[:3]).tolist() == names
    assert model.score(NEW[:2], ["NA", "NA"]) == 0.5


def test_fit_transform_keeps_each_row_with_its_index():
    frame = pd.DataFrame({"text": TEXTS, "number": range(90)}, index=range(89, -1, -1))
    steps = ColumnTransformer([("text", DomainVectors(dim=4), "text")], remainder="passthrough")
    found = steps.set_output(transform="pandas").fit_transform(frame)
    pd.testing.assert_frame_equal(found, steps.transform(frame))


def test_a_blank_text_gets_no_label(vectors):
    assert TextClassifier(vectors, **QUICK).fit(TEXTS, LABELS).predict([" ", NEW[0]]).tolist() == [None, "zoo"]


def test_markup_and_links_may_decide_the_class():
    marks = {"attack": "<img src=x onerror=alert(1)>", "phish": '<a href="http://evil.example">bank</a>'}
    marks |= {"safe": '<a href="http://bank.example">bank</a>'}
    texts = [f"{text} {mark}" for text in TEXTS[:20] for mark in marks.values()]
    model = TextClassifier(**QUICK).fit(texts, [*marks] * 20)
    assert model.predict([f"{NEW[0]} {mark}" for mark in marks.values()]).tolist() == [*marks]


def test_one_example_of_a_class_is_enough(vectors):
    assert TextClassifier(vectors).fit(["zooba", "netba", "skyba"], TOPICS).score(NEW, LABELS[:30]) > 0.9


@pytest.mark.parametrize("labels", [("rare", "common"), (0, 1), (1, 0), (["rare"], ["common"])], ids=str)
def test_one_example_is_enough_beside_thirty_of_another_class(vectors, labels):
    """Half of each text is off the topic."""
    draw = np.random.default_rng(0)
    rare, common = ([f"{world.text(draw, t, 4)} {world.text(draw, 'sky', 4)}" for _ in range(80)] for t in TOPICS[:2])
    model = TextClassifier(vectors).fit([rare[0], *common[:30]], [labels[0], *[labels[1]] * 30])
    recalls = model.score(rare[30:], [labels[0]] * 50), model.score(common[30:], [labels[1]] * 50)
    assert recalls[0] > 0.8 and np.mean(recalls) > 0.8


def test_class_names_alone_fit_vectors_too(vectors):
    model = TextClassifier(DomainVectors(vectors.base_model), epochs=4).fit(TOPICS, TOPICS)
    assert model.predict(["net", "zoo zoo"]).tolist() == ["net", "zoo"]


def test_a_rare_class_and_rows_without_a_label_block_no_fit(vectors):
    model = TextClassifier(vectors, **QUICK).fit([*TEXTS, "lawba lawbe", "artba"], [*LABELS, "law", None])
    assert model.classes_.tolist() == ["law", "net", "sky", "zoo"]


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: DomainVectors(dim=0).fit(TEXTS), "dim should be a whole number from 1"),
        (lambda: DomainVectors(epochs=0).fit(TEXTS), "epochs is 0"),
        (lambda: DomainVectors().fit(["a", 5]), "Text 2 is 5"),
        (lambda: TextClassifier().fit(TEXTS, dict(enumerate(LABELS))), "labels are a dict"),
        (lambda: TextClassifier().fit(dict.fromkeys(TEXTS), LABELS), "texts are a dict"),
        (lambda: TextClassifier().fit(TEXTS, LABELS, groups=dict(enumerate(LABELS))), "groups are a dict"),
        (lambda: TextClassifier().fit(TEXTS, LABELS, sample_weight=dict.fromkeys(range(90), 1)), "weights are a dict"),
        (lambda: TextClassifier().fit(TEXTS[:3], set(TOPICS)), "labels are a set"),
        (lambda: TextClassifier().fit(TEXTS[:2], [{"a": 1}, {"a": 0}]), "dict or JSON object as its label"),
        (lambda: DomainVectors().fit([]), "no words"),
        (lambda: TextClassifier().fit(["🎉", "😡"], ["glad", "cross"]), "only symbols"),
        (lambda: TextClassifier().fit(TEXTS, LABELS[:-1]), "90 texts but 89 labels"),
        (lambda: TextClassifier(encoder=True).fit(TEXTS, LABELS), "needs vectors with a base_model"),
    ],
)
def test_bad_input_gets_one_sentence(call, words):
    with pytest.raises(InputError, match=words):
        call()
