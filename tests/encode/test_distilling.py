"""DISTILLED: the teacher, the tables, and the folder that other libraries open."""

import itertools
import shutil

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file
from sklearn.linear_model import LogisticRegression

import domainvec
from domainvec import DomainVectors, InputError, TextClassifier
from domainvec.core.arrays import Batch
from domainvec.encode import teacher as teacher_module
from domainvec.encode.distillation import DistilledTables, distil, distil_pairs
from domainvec.encode.teacher import Teacher, TeacherOutput
from domainvec.read.text.sentences import sample
from domainvec.serve.splitter import token_ids
from domainvec.serve.transformer import Transformer
from support import models, world

pytestmark = pytest.mark.slow
TOPICS = ["zoo", "net", "sky"]
DOCUMENTS, NEW = world.documents(0, TOPICS, 600, words=8), world.documents(1, TOPICS, 30, words=8)
STRANGE = ["Zooba 日本 netba 🙂", "ZOOBA, the; qzx!", "zooba\tżółć of", "netba " * 100]


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    return models.write_sentence_encoder(tmp_path_factory.mktemp("base") / "model")


@pytest.fixture(scope="module")
def vectors(base):
    return DomainVectors(base).fit(DOCUMENTS)


@pytest.fixture(scope="module", params=["auto", None], ids=["distilled", "of words"])
def saved(request, base, tmp_path_factory):
    fitted, folder = DomainVectors(base, teacher=request.param).fit(DOCUMENTS), tmp_path_factory.mktemp("saved")
    fitted.save_pretrained(folder)
    return fitted, folder


@pytest.fixture
def read(monkeypatch, tmp_path):
    """The texts that a teacher reads, from an empty cache."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    texts, call = [], Transformer.__call__
    monkeypatch.setattr(Transformer, "__call__", lambda self, new: texts.extend(new) or call(self, new))
    return texts


def test_transform_of_new_text_is_closest_to_the_teachers_vector_of_that_text(vectors, base):
    ours, theirs = (rows - rows.mean(axis=0) for rows in (vectors.transform(NEW), Transformer(base)(NEW)))
    cosines = (ours / np.linalg.norm(ours, axis=1, keepdims=True)) @ theirs.T / np.linalg.norm(theirs, axis=1)
    assert np.diag(cosines).mean() > 0.8 and np.mean(cosines.argmax(axis=1) == np.arange(30)) > 0.8


def test_a_sentence_encoder_as_the_base_model_gives_the_blend_a_distilled_member(vectors):
    assert "distilled" in TextClassifier(vectors, epochs=1).fit(NEW[:3], TOPICS)._model.members.arrays


def test_a_teacher_may_serve_without_a_base_model(base):
    assert DomainVectors(teacher=base, dim=6).fit(DOCUMENTS).transform(["zooxy"]).any()


def sentence_transformers(folder):
    from sentence_transformers import SentenceTransformer

    return SentenceTransformer(str(folder)).encode


def model2vec(folder):
    from model2vec import StaticModel

    return StaticModel.from_pretrained(folder).encode


def serving(folder):
    return domainvec.load(folder).transform


@pytest.mark.parametrize("opened", [sentence_transformers, model2vec, serving])
def test_the_saved_encoder_gives_our_vectors_in(saved, opened):
    fitted, folder = saved
    assert np.sum(opened(folder)(NEW + STRANGE) * fitted.transform(NEW + STRANGE), axis=1).min() > 0.999


def test_whoever_may_read_one_file_of_a_saved_encoder_may_read_them_all(saved):
    assert len({file.stat().st_mode for file in saved[1].iterdir()}) == 1


def test_from_pretrained_brings_back_all_that_a_classifier_uses(saved):
    fitted, folder = saved
    again = DomainVectors.from_pretrained(folder)
    first, second = (TextClassifier(v, epochs=1).fit(NEW[:3], TOPICS).predict_proba(NEW) for v in (fitted, again))
    np.testing.assert_allclose(first, second, atol=1e-6)
    assert again.words_ == fitted.words_


def test_the_teacher_reads_no_text_twice_even_from_a_copy_of_its_folder(base, read, tmp_path):
    first = Teacher(base)(NEW[:20])
    again = Teacher(shutil.copytree(base, tmp_path / "copy"))(NEW)
    assert sorted(read) == sorted(NEW) and np.array_equal(again[:20], first)


def test_a_text_in_full_width_letters_shares_the_usual_texts_place_in_the_cache(base, read):
    wide, usual = Teacher(base)([models.full_width(NEW[0]), NEW[0]])
    assert read == NEW[:1] and np.array_equal(wide, usual)


def test_another_teacher_does_not_get_the_first_ones_vectors(base, read, tmp_path):
    assert not np.allclose(Teacher(base)(NEW), Teacher(models.write_sentence_encoder(tmp_path / "cls", "cls"))(NEW))


def test_a_teacher_gets_no_vector_that_was_read_on_another_device(base, read):
    Teacher(base)(NEW)
    on_a_gpu = Teacher(base)
    on_a_gpu.device, on_a_gpu.transformer = "cuda:0", Transformer(base)
    on_a_gpu(NEW)
    on_a_gpu(NEW)
    assert sorted(read) == sorted(NEW * 2)


def test_a_teacher_that_stays_in_torch_adds_to_no_vectors_in_8_bits(base, read, monkeypatch):
    Teacher(base)(NEW[:20])
    monkeypatch.setattr("domainvec.encode.quantising.MOST_WEIGHTS", 0)
    Teacher(base)(NEW)
    Teacher(base)(NEW)
    assert sorted(read) == sorted(NEW[:20] + NEW)


def test_an_interrupted_teacher_goes_on_where_it_stopped(base, read, monkeypatch):
    monkeypatch.setattr(teacher_module, "TEXTS_PER_FILE", 10)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(teacher_module.Progress, "add", lambda *_: 1 / 0)
        Teacher(base)(NEW)
    assert len(read) == 10
    Teacher(base)(NEW)
    assert sorted(read) == sorted(NEW)


def test_whichever_byte_of_the_cache_is_damaged_the_teacher_gives_the_right_vectors(base, read, tmp_path, monkeypatch):
    teacher = Teacher(base)
    right = teacher(NEW[:2])
    monkeypatch.setattr(Transformer, "__call__", lambda _, texts: right[[NEW.index(text) for text in texts]])
    (file,) = (tmp_path / "cache").rglob("*.npz")
    whole = file.read_bytes()
    for at in range(len(whole)):
        for added in file.parent.glob("*.npz"):
            added.unlink()
        file.write_bytes(whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :])
        np.testing.assert_array_equal(teacher(NEW[:2]), right)


@pytest.mark.parametrize("device", ["cuda:99", "gpu"])
def test_an_absent_device_is_named_before_any_text_is_read(base, device):
    texts = iter(DOCUMENTS)
    with pytest.raises(InputError, match=f"device is '{device}'"):
        DomainVectors(base, device=device).fit(texts)
    assert next(texts) == DOCUMENTS[0]


def test_the_sample_is_capped_and_follows_the_seed_and_not_the_order():
    drawn = [set(sample(texts, seed, 50)) for texts, seed in ((DOCUMENTS, 0), (DOCUMENTS[::-1], 0), (DOCUMENTS, 1))]
    assert len(drawn[0]) == 50 and drawn[0] == drawn[1] != drawn[2]


@pytest.mark.parametrize("written", ["{}", "RT {} !", "Lawba lawbe lawbi lawbo artba. {} Artbe artbi lawbu lawda."])
def test_no_dev_or_test_sentence_is_distilled_even_by_way_of_the_domain_text(base, tmp_path, written):
    """A run's table is just the one that a domain text without those sentences gives."""
    teacher, task, train = Teacher(base), world.documents(7, ["art"], 10, words=12), np.arange(6)
    clean = [*DOCUMENTS[:100], *task[:6]]
    whole, wanted = (
        TeacherOutput.of(teacher, sample(texts)) for texts in ([*clean, *map(written.format, task[6:])], clean)
    )
    distil(whole, 0, tmp_path / "distilled")
    tables = DistilledTables(tmp_path / "distilled", task)
    np.testing.assert_allclose(tables.for_run(train)[0](task), distil_pairs(wanted)[0](task), atol=1e-3)
    assert not np.allclose(tables.pairs(task), distil_pairs(wanted)[0](task), atol=1e-2)


def test_exclude_task_takes_the_tasks_sentences_out_of_the_sample(base, tmp_path):
    distil(TeacherOutput.of(Teacher(base), sample([*DOCUMENTS[:5], f"RT {NEW[0]}"])), 0, tmp_path / "tables", NEW)
    kept = TeacherOutput.load(tmp_path / "tables/teacher.npz").sample
    assert sorted(kept.sentences) == sorted(DOCUMENTS[:5])
    np.testing.assert_array_equal(kept.vectors, Teacher(base)(kept.sentences))


def test_a_pair_of_tokens_needs_three_documents_that_are_no_near_copies(base):
    texts = ["law art", "RT law art!", "of law art", "zoo net sky", "of zoo net", "the zoo net and"]
    pairs, _ = distil_pairs(TeacherOutput.of(Teacher(base), sample(texts)))
    rows = [pairs.rows(Batch.of(token_ids(pairs.tokeniser, [text]))).ids for text in ("law art", "zoo net")]
    assert [len(found) for found in rows] == [2, 3]


def test_the_vectors_of_a_teacher_with_a_narrow_cone_point_many_ways(tmp_path):
    folder = models.write_static_encoder(tmp_path / "cone")
    weights = folder / "0_StaticEmbedding/model.safetensors"
    save_file({name: table + 10 for name, table in load_file(weights).items()}, weights)
    vectors = DomainVectors(teacher=folder, dim=12).fit(DOCUMENTS)
    assert np.linalg.norm(vectors.transform(NEW).mean(axis=0)) < 0.5
    assert (
        LogisticRegression()
        .fit(vectors.transform(NEW[:4]), [*TOPICS, "zoo"])
        .score(vectors.transform(NEW), TOPICS * 10)
        > 0.9
    )


def test_the_teacher_reads_the_rows_without_a_label_also_for_vectors_that_were_saved(vectors, base, tmp_path):
    """The domain text has neither topic."""
    vectors.save_pretrained(tmp_path)
    unlabelled, new = (world.documents(seed, ["law", "art"], count, words=8) for seed, count in ((5, 300), (6, 30)))
    wanted = Transformer(base)(new)

    def likeness(rows):
        model = TextClassifier(DomainVectors.from_pretrained(tmp_path), epochs=1)
        model.fit([*NEW[:3], *rows], [*TOPICS, *[None] * len(rows)])
        ours = model._model.members.pairs(new)
        return np.sum(ours * vectors._fitted.pair_training.projection(wanted), axis=1).mean()

    assert likeness(unlabelled) > likeness([]) + 0.02


def test_a_teacher_that_is_no_sentence_encoder_is_named(tmp_path):
    with pytest.raises(InputError, match="bert is no sentence encoder"):
        DomainVectors(teacher=models.write_transformer(tmp_path / "bert")).fit(DOCUMENTS)


def test_text_without_a_word_gets_a_plain_error(base):
    with pytest.raises(InputError, match="no words"):
        DomainVectors(base).fit(["...", " "])


def test_before_any_label_the_suggestions_cover_every_topic():
    pool = [*world.documents(3, ["zoo"], 200, words=12), *world.documents(4, ["net", "sky"], 30, words=12)]
    chosen = TextClassifier(DomainVectors(dim=8).fit(world.documents(0, TOPICS, 600))).suggest(pool, 3)
    assert {topic for topic, at in itertools.product(TOPICS, chosen) if topic in pool[at]} == set(TOPICS)


@pytest.fixture(scope="module")
def model(vectors):
    return TextClassifier(vectors, runs=1, epochs=8).fit(NEW, TOPICS * 10)


def test_after_fit_the_suggestions_are_texts_that_the_model_is_unsure_of(model):
    pool = [
        *DOCUMENTS[:300],
        *(f"{zoo} {net}" for zoo, net in zip(DOCUMENTS[300:372:3], DOCUMENTS[301:373:3], strict=True)),
    ]
    margins = np.diff(np.sort(model.predict_proba(pool))[:, -2:])[:, 0]
    assert np.median(margins[model.suggest(pool, 4)]) <= np.quantile(margins, 0.1)


def test_no_suggestion_has_a_label_is_blank_or_is_a_near_copy_of_another(model):
    pool = [NEW[0], f"RT {NEW[1]}", "", *DOCUMENTS[:3], f"RT {DOCUMENTS[0]}!"]
    assert sorted(model.suggest(pool, 3)) == [3, 4, 5]


def test_a_count_larger_than_the_pool_says_how_many_there_are(model):
    with pytest.raises(InputError, match="only 3 of the 4 have no label"):
        model.suggest([NEW[0], *DOCUMENTS[:3]], 4)
