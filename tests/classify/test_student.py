"""The student and the cascade, from `fit` to their folder."""

import json
import pickle
import shutil
from dataclasses import replace

import numpy as np
import onnx
import pytest
import torch
from sklearn.base import clone
from tokenizers import Tokenizer
from tokenizers.models import WordPiece

import domainvec
from domainvec import DomainVectors, InputError, TextClassifier
from domainvec.classify import tuning
from domainvec.classify.blend import Blend, BlendSettings
from domainvec.classify.committee import candidates, draw_pool, factors, label_pool
from domainvec.classify.scoring import score_students
from domainvec.classify.student_graph import student_graph
from domainvec.classify.student_network import Step, StudentNetwork
from domainvec.classify.teaching import teachers_rows
from domainvec.core.arrays import Batch
from domainvec.core.decision import Decision
from domainvec.core.layers import Head
from domainvec.core.texts import Texts
from domainvec.encode.token_table import read_table
from domainvec.paper import lightning
from domainvec.read.labels.prepare import task_from_lists
from domainvec.serve.familiarity import flattened
from domainvec.serve.graph import Graph
from domainvec.serve.splitter import Splitter
from domainvec.serve.student_model import TunedTeacher, Windows
from domainvec.serve.transformer import Transformer
from support import models, students, world
from support.students import LABELS, NEW, NEW_LABELS, QUICK, TEXTS, TOPICS, UNLABELLED

FILES = {"model.onnx", "tokenizer.json", "config.json", "tokenizer_config.json", "model.json", "requirements.txt"}


def fitted(texts=TEXTS, labels=LABELS, unlabelled=UNLABELLED, **settings):
    return TextClassifier(students.vectors(), **QUICK, **settings).fit(texts, labels, unlabelled=unlabelled)


def test_fit_takes_a_path_and_gives_the_student_that_is_saved(tmp_path):
    (tmp_path / "notes.txt").write_text("\n".join(UNLABELLED))
    model = fitted(unlabelled=tmp_path / "notes.txt")
    model.save(tmp_path / "best")
    assert {path.name for path in (tmp_path / "best").iterdir()} == FILES
    assert json.loads((tmp_path / "best/model.json").read_bytes())["format"] == 4
    assert model.score(NEW, NEW_LABELS) > 0.95
    for twin in (
        domainvec.load(tmp_path / "best"),
        pickle.loads(pickle.dumps(model)),
        students.taught().student().model(),
    ):
        np.testing.assert_allclose(twin.predict_proba(NEW), model.predict_proba(NEW), atol=1e-5)


def test_numbers_as_labels_keep_their_order_in_the_graph_and_a_rare_class_is_found(tmp_path):
    texts = [*world.documents(3, ["zoo"], 30, words=6), *world.documents(3, ["net"], 3, words=6)]
    model = fitted(texts, [2] * 30 + [10] * 3, world.documents(4, ["zoo", "net"], 100, words=8), encoder=True)
    model.save(tmp_path)
    assert json.loads((tmp_path / "config.json").read_bytes())["id2label"] == {"0": 2, "1": 10}
    assert np.mean(domainvec.load(tmp_path).predict(world.documents(5, ["zoo", "net"], 40, 8)) == [2, 10] * 20) > 0.9


def test_several_labels_to_a_text_with_hardly_any_unlabelled_text():
    def drawn(seed, count):
        random = np.random.default_rng(seed)
        rows = random.integers(2, size=(count, 2))
        topics = [["sky", *np.array(["net", "zoo"])[row == 1]] for row in rows]
        return [" ".join(world.text(random, topic, 4) for topic in own) for own in topics], rows

    texts, rows = drawn(0, 80)
    model = fitted(texts, rows, ["skyba skybe"], encoder=True)
    assert model.score(*drawn(1, 60)) > 0.85
    assert model.predict([" "]).tolist() == [[0, 0]]
    np.testing.assert_allclose(model.predict_proba(["???"])[0], np.minimum(rows.mean(axis=0), 0.5), atol=0.005)


def test_long_documents_are_learned_and_read_to_their_end():
    def documents(seed, count):
        return [f"{'the of and. ' * 60}{text}" for text in world.documents(seed, TOPICS, count, words=150)]

    model = fitted(documents(0, 12), TOPICS * 4, documents(1, 12))
    assert model.predict(documents(2, 9)).tolist() == TOPICS * 3


def test_a_teacher_that_is_only_a_table_leaves_the_blend_to_teach(tmp_path):
    vectors = DomainVectors(teacher=models.write_static_encoder(tmp_path / "table"), dim=8)
    model = TextClassifier(vectors, **QUICK).fit(TEXTS[:3], TOPICS, unlabelled=iter(UNLABELLED))
    assert model.score(NEW, NEW_LABELS) > 0.9


def test_a_teacher_that_learned_nothing_loses_its_say(monkeypatch):
    random = np.random.default_rng(0)
    monkeypatch.setattr(TunedTeacher, "logits", lambda _, texts: random.normal(0, 8, (len(texts), 3)))
    teacher = students.vectors()._teacher()
    blend = Blend(task_from_lists(UNLABELLED[:150], TOPICS * 50), BlendSettings(epochs=2, teacher=teacher))
    failed = tuning.tune(teacher, blend.task, 0)
    labelled = label_pool(blend, students.vectors()._fitted, failed, dict.fromkeys(NEW, 0))
    assert factors(labelled.mix).get("teacher", 0) < factors(labelled.mix)["blend"] / 3  # it starts at nine tenths
    said = dict(zip(labelled.pool.texts, np.array(blend.task.classes)[labelled.logits.argmax(axis=1)], strict=True))
    assert np.mean([said[text] == label for text, label in zip(NEW, NEW_LABELS, strict=True)]) > 0.95


def test_a_tuning_that_diverges_is_dropped(monkeypatch):
    monkeypatch.setattr(tuning, "RATE", np.inf)
    assert tuning.tune(students.vectors()._teacher(), task_from_lists(TEXTS[:3], TOPICS), 0) is None


def test_a_stopped_tuning_goes_on_to_the_same_weights(tmp_path, monkeypatch):
    teacher, task = students.vectors()._teacher(), task_from_lists(TEXTS[:3], TOPICS)
    whole = tuning.tune(teacher, task, 0)
    steps = []

    def add(progress):
        progress.done += 1
        steps.append(1)
        if len(steps) == 4:
            raise KeyboardInterrupt

    monkeypatch.setattr("domainvec.core.checkpoint.SECONDS_BETWEEN_SAVES", 0)
    monkeypatch.setattr(lightning.Progress, "add", add)
    with pytest.raises(KeyboardInterrupt):
        tuning.tune(teacher, task, 0, tmp_path)
    resumed = tuning.tune(teacher, task, 0, tmp_path)
    assert len(steps) == tuning.FEWEST_STEPS + 1  # the fourth was not saved
    assert all(np.array_equal(resumed.weights[name], whole.weights[name]) for name in whole.weights)


def test_tuning_teaches_the_teacher_the_labels(monkeypatch):
    teacher, task = students.vectors()._teacher(), task_from_lists(TEXTS, LABELS)

    def lead():
        logits = tuning.tune(teacher, task, 0).applied(teacher, "cpu").logits(TEXTS)
        return (logits[np.arange(len(TEXTS)), task.labels] - logits.mean(axis=1)).min()

    tuned = lead()
    monkeypatch.setattr(tuning, "RATE", 0)
    assert tuned > lead() + 0.1


def test_the_pool_prefers_texts_like_the_labelled_ones_and_crops_scripts_without_spaces():
    encoder = students.vectors()._fitted.pairs
    task = task_from_lists([*TEXTS, "这家店的菜非常好吃而且送得很快我们全家都喜欢下次还会再来"], [*LABELS, "zoo"])
    unlike = [text.upper() * 4 for text in world.documents(7, ["law"], 50, words=6)]
    pool = draw_pool(task, task.copies, candidates([*unlike, *NEW], task, 0), encoder, 0)
    assert set(pool.texts[len(task.texts) :][: len(NEW)]) == set(NEW)
    assert any(not crop.isascii() and len(crop) < 12 for crop in pool.texts[len(pool.sources) :])


def test_a_window_has_its_frame_and_a_very_long_text_a_bounded_number():
    windows = Windows(models.tokeniser("wordpiece").to_str(), [90], [91], room=4)
    short, long = windows(["the of and the of", "the " * 1000])
    assert [(len(one), one[0], one[-1]) for one in short] == [(5, 90, 91), (4, 90, 91)]
    assert len(long) == 16


def test_in_8_bits_the_teacher_gives_its_own_vectors_whatever_the_batch():
    quick = students.vectors()._teacher().transformer
    assert quick.graph
    assert (quick(NEW) * Transformer(students.vectors().base_model)(NEW)).sum(axis=1).min() > 0.99
    np.testing.assert_allclose(quick(NEW), np.vstack([quick([text]) for text in NEW]), atol=1e-5)


def test_no_two_neighbouring_weights_can_overflow_16_bits():
    model = onnx.load_from_string(students.vectors()._teacher().transformer.graph.content)
    weights = {tensor.name: onnx.numpy_helper.to_array(tensor) for tensor in model.graph.initializer}
    products = [
        weights[node.input[1]].astype(int) for node in model.graph.node if node.op_type == "MatMulIntegerToFloat"
    ]
    assert len(products) == 6 and max(np.abs(one[1:] + one[:-1]).max() for one in products) * 255 < 2**15


def network(shared):
    torch.manual_seed(0)
    return StudentNetwork(np.random.default_rng(0).normal(size=(len(shared), 70)).astype(np.float32), shared, 3, False)


def test_the_graph_gives_the_networks_logits():
    net, batch = network(np.ones(20, bool)), Batch.of([[1], [2, 3], [], [*range(20)]])
    with torch.no_grad():
        expected = net(torch.from_numpy(net.table()), batch).numpy()
    sizes = np.full(3, 1 / 3, np.float32)
    content = student_graph(net.weights(), Decision(), None, sizes, np.ones(20, bool), True)
    np.testing.assert_allclose(Graph(content).outputs(batch, 100)[2], expected, atol=0.01)


def test_a_pruned_tokeniser_gets_its_tokens_own_rows_and_an_added_emoji_one_too(tmp_path):
    whole = read_table(models.write(tmp_path / "teacher"))
    pruned = Tokenizer(WordPiece({"[UNK]": 0, "sky": 1, "zoo": 2}, unk_token="[UNK]"))
    pruned.add_tokens(["🙂"])
    rows = teachers_rows(tmp_path / "teacher", pruned.to_str())
    np.testing.assert_array_equal(rows[1:], whole.rows(["sky", "zoo", "🙂"]))
    assert rows[3].any()


def test_a_token_that_is_not_shared_moves_neither_its_row_nor_the_projection():
    net = network(np.arange(20) < 10)
    start = net.table()
    net.training_step(Step(Batch.of([[10, 11, 12]]), np.array([[3, 0, 0]], np.float32), 1), 0)
    assert np.array_equal(net.table(), start)
    net.training_step(Step(Batch.of([[*range(10)]]), np.array([[3, 0, 0]], np.float32), 1), 0)
    assert net.own[:10].any() and not net.own[10:].any()


@pytest.mark.parametrize(
    ("decision", "sizes"),
    [
        (Decision(), [0.7, 0.2, 0.1]),
        (Decision(thresholds=[0.5] * 3), [0.7, 0.4, 0.1]),
        (Decision(positive=0, threshold=0.5), [0.1, 0.9]),
    ],
)
def test_the_graph_flattens_as_the_blend_does(decision, sizes):
    taught, sizes = students.taught(), np.array(sizes, np.float32)
    texts = Texts([*NEW, "lawba lawbe artko", "zooba lawba artba", "???", "zooba Привет мир как дела"])
    weights = taught.weights._replace(head=Head(*(part[..., : len(sizes)] for part in taught.weights.head)))
    content = student_graph(weights, decision, taught.familiarity, sizes, np.ones(len(weights.table), bool), True)
    flat, _, logits, shares = Graph(content).outputs(Splitter(taught.tokeniser)(texts), 100)
    np.testing.assert_allclose(shares, taught.familiarity(texts), atol=0.03)
    np.testing.assert_allclose(np.exp(flat), np.exp(flattened(logits, shares, sizes, decision)), rtol=0.01, atol=1e-5)
    assert np.ptp(shares[:, 0]) > 0.9 and shares[:, 1].max() > 0.1


def cascade(bound):
    export = students.taught().cascade()
    return replace(export, card={**export.card, "cascade": export.card["cascade"] | {"bound": bound}}).model()


def test_the_cascade_asks_the_teacher_only_below_its_bound_and_in_any_batch_alike():
    student = domainvec.load(students.saved("student"))
    texts = [*NEW[:20], *(f"{zoo[:12]} {net[:12]}" for zoo, net in zip(NEW[::3], NEW[1::3], strict=True))]
    margins = student.decision.margins(cascade(0).predictions(texts).logits)
    model = cascade(float(np.median(margins)))
    together = model.predict_proba(texts)
    is_asked = np.abs(together - student.predict_proba(texts)).max(axis=1) > 1e-6
    assert is_asked.tolist() == (margins < np.median(margins)).tolist()
    np.testing.assert_allclose(together, np.vstack([model.predict_proba([text]) for text in texts]), atol=1e-5)


def test_the_cascade_s_bound_leaves_an_eighth_of_the_pool_to_the_teacher():
    taught = students.taught()
    pool = taught.labelled.pool
    margins = taught.decision.margins(cascade(0).predictions(pool.texts[: len(pool.sources)]).logits)
    assert np.mean(margins < taught.cascade().card["cascade"]["bound"]) == pytest.approx(1 / 8, abs=0.02)


def test_a_blend_s_training_logs_its_progress(caplog):
    caplog.set_level("INFO", "domainvec")
    TextClassifier(students.vectors(), runs=3, epochs=1).fit(TEXTS, LABELS)
    assert "3 of 3 fits of the blend (100%)" in caplog.text


def test_a_study_scores_a_student_whose_classes_stand_in_another_order():
    task = task_from_lists(NEW, NEW_LABELS)
    order = [2, 0, 1]
    card = task.card | {"classes": {task.classes[at]: task.card["classes"][task.classes[at]] for at in order}}
    turned = replace(task, card=card, labels=np.argsort(order)[task.labels])
    folders = {students.saved("student"): range(task.fold_count)}
    straight, other = (score_students("student", folders, one, 2) for one in (task, turned))
    assert other.card["runs"][0]["test_f1"] == pytest.approx(straight.card["runs"][0]["test_f1"])
    assert other.card["runs"][0]["test_f1"] > 0.8
    for name, probabilities in straight.probabilities.items():
        np.testing.assert_allclose(other.probabilities[name], probabilities[:, order])


def test_a_student_opens_without_its_word_vectors_but_not_with_another_graph(tmp_path):
    (tmp_path / "vectors.bin").write_text("0 0\n")
    students.taught().student().save(tmp_path)
    (tmp_path / "vectors.bin").unlink()
    assert domainvec.load(tmp_path).predict(NEW[:3]).tolist() == TOPICS
    shutil.copy(students.saved("cascade") / "model.onnx", tmp_path)
    with pytest.raises(InputError, match=r"model\.onnx is not the file"):
        domainvec.load(tmp_path)


def test_a_student_takes_the_place_of_a_saved_blend_whole(tmp_path):
    model = TextClassifier(students.vectors(), **QUICK).fit(TEXTS, LABELS)
    model.save(tmp_path / "best")
    model._export = students.taught().student()
    model.save(tmp_path / "best")
    assert {path.name for path in (tmp_path / "best").iterdir()} == FILES


@pytest.mark.parametrize(
    ("vectors", "unlabelled", "words"),
    [
        (lambda: None, UNLABELLED, "needs vectors with a teacher"),
        (lambda: DomainVectors(dim=4).fit(UNLABELLED), UNLABELLED, "needs vectors with a teacher"),
        (students.vectors, [], "no text with a word"),
        (students.vectors, ["", None, "?!"], "no text with a word"),
        (students.vectors, "mistyped.txt", "mistyped.txt"),
    ],
)
def test_bad_input_names_its_cause(vectors, unlabelled, words):
    with pytest.raises(InputError, match=words):
        TextClassifier(vectors()).fit(TEXTS, LABELS, unlabelled=unlabelled)


def test_a_teacher_that_cannot_be_had_stops_the_student_but_not_the_blend(tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    students.vectors().save_pretrained(tmp_path)
    card = json.loads((tmp_path / "domainvec.json").read_bytes())
    card["settings"]["base_model"] = "an-absent/model"
    (tmp_path / "domainvec.json").write_text(json.dumps(card))
    model = TextClassifier(DomainVectors.from_pretrained(tmp_path), **QUICK)
    with pytest.raises(InputError, match="an-absent/model"):
        model.fit(TEXTS, LABELS, unlabelled=UNLABELLED)
    assert clone(model).fit(TEXTS, LABELS).score(NEW, NEW_LABELS) > 0.9
