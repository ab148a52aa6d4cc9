"""A saved encoder or classifier tells nothing of what only one or two documents said."""

import re

import numpy as np
import pytest
from gensim.models import KeyedVectors
from safetensors.numpy import load_file, save_file
from tokenizers import Tokenizer, pre_tokenizers
from tokenizers.models import WordLevel

from domainvec import DomainVectors, InputError, TextClassifier
from domainvec.classify.blend import BlendSettings
from domainvec.classify.student import train_student
from domainvec.core.arrays import from_lines, ungrouped, unit, unpacked
from domainvec.read.labels.prepare import task_from_lists
from domainvec.read.space import Space
from domainvec.read.text.corpus import shared_counts
from support import models, world

pytestmark = pytest.mark.slow
TOPICS = ["zoo", "net"]
DOCUMENTS = world.documents(0, TOPICS, 300, words=10)
TEXTS, LABELS = world.documents(1, TOPICS, 60, words=6), TOPICS * 30
SECRET = "ottilie brannock of wexcombe owes 90417 and hides gout"
SECRET_WORDS = [word for word in SECRET.split() if word not in world.COMMON]
UNUSED = [f"unused{number}" for number in range(400)]
VOCABULARY = ["[UNK]", ".", *world.COMMON, *world.TOPICS["zoo"], *world.TOPICS["net"], *SECRET_WORDS, *UNUSED]
PUBLIC = np.random.default_rng(0).normal(size=(len(VOCABULARY), 48)).astype(np.float32)
TOLD = {
    "once": [SECRET],
    "in two documents": [f"{DOCUMENTS[0]} {SECRET}", " ".join(reversed(SECRET.split()))],
    "in near copies": [SECRET, f"RT @ann {SECRET}", f"{SECRET}! https://t.example/a1?b=2", f"Fwd: {SECRET} @bob"],
    "again and again in one document": [" ".join(f"{text} {SECRET}." for text in world.documents(5, TOPICS, 40))],
}


@pytest.fixture(scope="module")
def teacher(tmp_path_factory):
    """It has a token for each word."""
    folder = models.write_static_encoder(tmp_path_factory.mktemp("teacher"))
    tokeniser = Tokenizer(WordLevel({word: at for at, word in enumerate(VOCABULARY)}, "[UNK]"))
    tokeniser.pre_tokenizer = pre_tokenizers.Whitespace()
    tokeniser.add_special_tokens(["[UNK]"])
    tokeniser.save(str(folder / "0_StaticEmbedding/tokenizer.json"))
    save_file({"embedding.weight": PUBLIC}, folder / "0_StaticEmbedding/model.safetensors")
    return folder


def moved(table):
    """The attack: take off each row's start, as the public teacher gives it, and see which rows have more left.

    The attacker learns how a start becomes a row from tokens that no text has.
    """
    starts = unit(unit(PUBLIC) - unit(PUBLIC[1:]).mean(axis=0))
    unused = slice(-len(UNUSED), None)
    rows = table[: len(VOCABULARY)]
    left = np.linalg.norm(rows - starts @ np.linalg.lstsq(starts[unused], rows[unused])[0], axis=1)
    return {word for word, length in zip(VOCABULARY, left, strict=True) if length > 1.2 * left[unused].max() + 1e-3}


def tables(vectors, model, folder):
    vectors.save_pretrained(folder / "encoder")
    model.save(folder / "best")
    archives = [folder / "encoder/domainvec.npz", folder / "best/weights.npz"]
    pairs = [unpacked(ungrouped(dict(np.load(archive)))["pairs"]) for archive in archives]
    return [load_file(folder / "encoder/model.safetensors")["embeddings"], *pairs]


@pytest.mark.parametrize("told", TOLD)
def test_no_row_of_encoder_or_best_shows_a_secret_of_the_domain_text(teacher, told, tmp_path):
    vectors = DomainVectors(teacher, min_count=1).fit([*DOCUMENTS, *TOLD[told]])
    for table in tables(vectors, TextClassifier(vectors, epochs=1).fit(TEXTS[:2], TOPICS), tmp_path):
        assert "zooba" in moved(table) and not moved(table) & set(SECRET_WORDS)
    saved = KeyedVectors.load_word2vec_format(tmp_path / "best/vectors.bin", binary=True).index_to_key
    saved += from_lines(np.load(tmp_path / "encoder/domainvec.npz")["words/names"])
    assert "zooba" in saved and not set(saved) & set(SECRET_WORDS)


def test_no_row_of_best_shows_a_secret_among_the_rows_without_a_label(teacher, tmp_path):
    vectors = DomainVectors(teacher).fit(DOCUMENTS[::2])
    rows = [*DOCUMENTS[1::2], SECRET]
    model = TextClassifier(vectors, epochs=1).fit([*TEXTS[:2], *rows], [*TOPICS, *[None] * len(rows)])
    best = tables(vectors, model, tmp_path)[-1]
    assert "netba" in moved(best) and not moved(best) & set(SECRET_WORDS)


@pytest.mark.parametrize("told", TOLD)
def test_no_row_of_the_student_shows_a_secret_that_is_labelled_unlabelled_and_cropped(teacher, told):
    """Each row is its public features through one projection, so the attack takes off the best such map."""
    vectors = DomainVectors(teacher, teacher=teacher, dim=8).fit(DOCUMENTS)
    task = task_from_lists([*TEXTS, TOLD[told][0][:300]], [*LABELS, "zoo"])
    settings = BlendSettings(runs=1, epochs=1, teacher=vectors._teacher())
    table = train_student(vectors._fitted, task, settings, [*DOCUMENTS[1:100], *TOLD[told]]).weights.table
    starts = np.pad(PUBLIC, ((0, 0), (0, 1)), constant_values=1)
    unused = slice(-len(UNUSED), None)
    left = np.linalg.norm(table - starts @ np.linalg.lstsq(starts[unused], table[unused])[0], axis=1)
    found = {word for word, length in zip(VOCABULARY, left, strict=True) if length > 2 * left[unused].max() + 1e-3}
    assert "zooba" in found and not found & set(SECRET_WORDS)


def test_without_a_teacher_a_secret_changes_not_even_the_length_of_a_row(teacher):
    encoder = DomainVectors(teacher, teacher=None).fit([*DOCUMENTS, *TOLD["again and again in one document"]])
    fitted = encoder._fitted
    words = [*SECRET_WORDS, *UNUSED[:20]]
    rows = fitted.encoder.table[[Tokenizer.from_str(fitted.encoder.tokeniser).token_to_id(word) for word in words]]
    assert np.ptp(rows - fitted.space.pieces.rows(words), axis=0).max() < 1e-4


def test_a_general_word_that_one_document_repeats_is_saved_as_if_the_domain_text_lacked_it():
    domain = Space(["bug", "gout"], np.ones((2, 2), np.float32))
    general = Space(["ant", "bug", "gout"], np.array([[1, 0], [0, 1], [3, 3]], np.float32))
    recipe = world.recipe("interpol-d2-l0.5", {"domain": domain, "general": general}, {"matrix": np.eye(2)})
    counts = {"bug": 9, "gout": 0}
    assert recipe.build_to_save(counts).rows(["bug", "gout"]).tolist() == [[0.5, 1], [3, 3]]
    assert recipe.build_to_save(counts, cap=1).words == ["bug", "ant"]


def test_copies_count_once_even_where_the_study_keeps_them(tmp_path):
    counts = shared_counts(world.stored(tmp_path, [*DOCUMENTS, *[SECRET] * 50], deduplicate=False))
    assert counts["zooba"] and not counts["ottilie"]


def test_two_big_files_still_give_vectors(teacher):
    files = [" ".join(world.documents(seed, TOPICS, 1500, words=10)) for seed in (0, 1)]
    vectors = DomainVectors(teacher).fit(files)
    assert "zooba" in vectors.words_ and "zooba" in moved(vectors._fitted.encoder.table)


def test_two_small_files_and_no_base_model_get_a_plain_error():
    with pytest.raises(InputError, match="three documents"):
        DomainVectors(dim=4).fit([" ".join(DOCUMENTS[:50]), " ".join(DOCUMENTS[50:100])])


def parts_in(folder):
    everything = b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())
    everything = re.sub(rb'"[0-9a-f]{64}"', b"", everything)  # a checksum can hold any digits by chance
    return [part for part in (b"zooba", b"ttili", b"annoc", b"wexco", b"90417") if part in everything]


@pytest.mark.parametrize("told", TOLD)
def test_no_saved_file_has_a_word_or_n_gram_of_a_labelled_secret(told, tmp_path):
    model = TextClassifier(runs=1, epochs=1).fit([*TEXTS, *TOLD[told]], [*LABELS, *["zoo"] * len(TOLD[told])])
    model.save(tmp_path / "best")
    model.vectors_.save_pretrained(tmp_path / "encoder")
    assert parts_in(tmp_path) == [b"zooba"]


def test_the_labelled_rows_of_one_group_count_as_one_document(tmp_path):
    rows = [f"{text} {word}" for word in SECRET_WORDS for text in DOCUMENTS[:3]]
    groups = [*range(len(TEXTS)), *["her file"] * len(rows)]
    model = TextClassifier(DomainVectors(dim=4).fit(DOCUMENTS), runs=1, epochs=1)
    model.fit([*TEXTS, *rows], [*LABELS, *["zoo"] * len(rows)], groups=groups).save(tmp_path)
    assert parts_in(tmp_path) == [b"zooba"]
