"""A base model must know the text's script, and an export keeps only the rows that this script can need."""

import itertools
import json
import random
from types import SimpleNamespace

import numpy as np
import pytest
from safetensors.numpy import save_file
from tokenizers import Tokenizer, decoders, pre_tokenizers, trainers
from tokenizers.models import BPE, Unigram, WordPiece

import domainvec
from domainvec.core.pieces import parse_tokeniser
from domainvec.encode import pruning
from domainvec.encode.scripts import MULTILINGUAL, check_scripts, scripts
from domainvec.encode.teacher import Teacher, TeacherOutput
from domainvec.errors import InputError
from domainvec.study.rivals import METHODS
from support import models


def words(consonants, vowels):
    return ["".join(letters) for letters in itertools.product(consonants, vowels, repeat=2)]


OURS, OTHER_LATIN, RUSSIAN = words("bdg", "ae"), words("kpt", "iu"), words("бдж", "иы")
HAN = [*"天气很好今明雨风"]
EVERY = OURS + OTHER_LATIN + RUSSIAN + HAN


def tokeniser(kind, known=EVERY, space=True):
    """It has each of these words in one piece."""
    if kind == "bytepair":
        made = Tokenizer(BPE())
        made.pre_tokenizer, made.decoder = pre_tokenizers.ByteLevel(add_prefix_space=space), decoders.ByteLevel()
        made.train_from_iterator(
            known, trainers.BpeTrainer(initial_alphabet=pre_tokenizers.ByteLevel.alphabet(), show_progress=False)
        )
    elif kind == "unigram":
        pieces = ["<unk>", "▁", *sorted(set("".join(known))), *(f"▁{word}" for word in known)]
        made = Tokenizer(Unigram([(piece, -1.0) for piece in pieces], 0, False))
        made.pre_tokenizer, made.decoder = pre_tokenizers.Metaspace(), decoders.Metaspace()
    else:
        letters = sorted(set("".join(known)))
        pieces = dict.fromkeys(["[UNK]", *letters, *(f"##{letter}" for letter in letters), *known])
        made = Tokenizer(WordPiece({piece: at for at, piece in enumerate(pieces)}, unk_token="[UNK]"))
        made.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    made.add_special_tokens(["<mask>"])
    return made.to_str()


def static_model(folder, description):
    """A base model that is its own teacher."""
    inner = models.write_static_encoder(folder) / "0_StaticEmbedding"
    table = np.random.default_rng(0).normal(size=(parse_tokeniser(description).get_vocab_size(), models.WIDTH))
    save_file({"embedding.weight": table.astype(np.float32)}, inner / "model.safetensors")
    (inner / "tokenizer.json").write_text(description, encoding="utf-8")
    return folder


def texts_of(vocabulary, gap=" ", count=20):
    return [gap.join(random.Random(n).choices(vocabulary, k=12)) for n in range(count)]


@pytest.mark.parametrize("kind", models.KINDS)
@pytest.mark.parametrize(("foreign", "script"), [(RUSSIAN, "Cyrillic"), (HAN, "Chinese")])
def test_a_model_that_lacks_the_script_is_refused_with_the_name_of_one_that_has_it(kind, foreign, script):
    counts = dict.fromkeys(foreign, 1)
    check_scripts(tokeniser(kind), counts)
    with pytest.raises(InputError, match=f"100% .*{script}.*{MULTILINGUAL}"):
        check_scripts(tokeniser(kind, OURS), counts)


def test_to_have_a_piece_for_each_letter_is_not_to_know_an_alphabet():
    with pytest.raises(InputError, match="Cyrillic"):
        check_scripts(tokeniser("wordpiece", [*OURS, *"бджиы"]), dict.fromkeys(RUSSIAN, 1))


def test_a_multilingual_model_knows_a_script_that_it_spells_in_letters_also_once_it_is_pruned(monkeypatch):
    """As Qwen does Greek and Hindi."""
    greek, hindi = (dict.fromkeys(words(*letters), 1) for letters in (("βγδ", "αε"), ("कगज", "ाे")))
    spelling = tokeniser("bytepair", [*OURS, *(f".{letter}" for letter in "βγδαεकगजाे")])
    with pytest.raises(InputError, match="Greek"):
        check_scripts(spelling, greek)
    with monkeypatch.context() as patch:
        patch.setattr("domainvec.encode.scripts.ONE_LANGUAGE", 0)
        check_scripts(spelling, greek | hindi)
        with pytest.raises(InputError, match="Cyrillic"):
            check_scripts(spelling, dict.fromkeys(RUSSIAN, 1))
    monkeypatch.setattr(pruning, "WHOLE", 0)
    monkeypatch.setattr(pruning, "KEPT", 0)
    smaller, _ = pruning.pruned(spelling, greek, greek)
    check_scripts(smaller, greek, labelled=True)
    with pytest.raises(InputError, match="Devanagari"):
        check_scripts(smaller, hindi, labelled=True)


def test_a_script_that_the_multilingual_model_lacks_too_gets_another_way_out():
    with pytest.raises(InputError, match=r"Tibetan\. Leave base_model out"):
        check_scripts(tokeniser("unigram"), {"བོད": 1})


@pytest.mark.parametrize(("count", "warnings"), [(1, 0), (10, 1)])
def test_some_foreign_text_gets_a_warning_and_a_stray_word_none(caplog, count, warnings):
    check_scripts(tokeniser("unigram", OURS), {OURS[0]: 100, RUSSIAN[0]: count})
    assert caplog.text.count(MULTILINGUAL) == warnings


@pytest.fixture(scope="module")
def english(tmp_path_factory):
    return static_model(tmp_path_factory.mktemp("english") / "model", tokeniser("unigram", OURS))


@pytest.mark.parametrize("key", ["base_model", "teacher"])
def test_vectors_are_not_fitted_with_a_model_that_cannot_read_the_text(english, key):
    with pytest.raises(InputError, match=f"The {key} cannot read 100% of the domain text"):
        domainvec.DomainVectors(**{key: english}, dim=4).fit(texts_of(HAN, ""))


def test_a_classifier_is_not_fitted_to_texts_that_its_vectors_cannot_read(english):
    vectors = domainvec.DomainVectors(english, dim=4, teacher=None).fit(texts_of(OURS))
    with pytest.raises(InputError, match="cannot read 100% of the labelled text"):
        domainvec.TextClassifier(vectors, epochs=1).fit(texts_of(HAN, "", 2), ["a", "b"])


def test_the_frozen_encoder_is_not_scored_on_texts_that_it_cannot_read(english):
    with pytest.raises(InputError, match="cannot read 100% of the labelled text"):
        METHODS["encoder"].learner(texts_of(HAN, ""), 2, SimpleNamespace(model=english))


def test_a_teachers_tokeniser_skips_colour_codes(english):
    encode = parse_tokeniser(Teacher(english).tokeniser).encode
    assert encode("\x1b[31mbada\x1b[0m").ids == encode("bada").ids


@pytest.mark.parametrize("before", ["", "  ", "\x1b[31m", "gede ", "gede\n"])
def test_a_byte_level_teacher_gives_a_word_the_same_token_wherever_it_stands(tmp_path, before):
    own = tokeniser("bytepair", [*(f" {word}" for word in OURS), *HAN], space=False)
    encode = parse_tokeniser(Teacher(static_model(tmp_path / "model", own)).tokeniser).encode
    assert encode(f"{before}bada").tokens[-1] == "Ġbada"
    assert len(encode("天天").ids) == 2 and encode("").ids == []


def test_the_vocabulary_of_one_language_stays_whole():
    assert pruning.pruned(tokeniser("unigram"), {"bada": 1}, {"bada"})[0] == tokeniser("unigram")


@pytest.fixture
def multilingual(monkeypatch):
    """Even a tiny vocabulary is pruned."""
    monkeypatch.setattr(pruning, "WHOLE", 0)


@pytest.mark.usefixtures("multilingual")
@pytest.mark.parametrize("kind", models.KINDS)
def test_pruning_drops_other_scripts_and_splits_the_texts_own_as_before(kind):
    whole = tokeniser(kind)
    smaller, ids = pruning.pruned(whole, dict.fromkeys(HAN, 1), HAN)
    assert scripts("".join(pruning.spellings(smaller).values())) == {"Han", "Latin"}
    text = " ".join([*HAN, *OURS, "<mask>", "?"])
    assert ids[parse_tokeniser(smaller).encode(text).ids].tolist() == parse_tokeniser(whole).encode(text).ids


@pytest.mark.usefixtures("multilingual")
def test_of_one_script_the_pieces_that_look_like_the_text_stay_and_the_others_are_spelled(monkeypatch):
    monkeypatch.setattr(pruning, "KEPT", 13 + len(OTHER_LATIN))  # ten letters, the space and two special pieces
    smaller = parse_tokeniser(pruning.pruned(tokeniser("unigram"), dict.fromkeys(OTHER_LATIN, 1), OTHER_LATIN[::5])[0])
    assert smaller.encode(" ".join(OTHER_LATIN)).tokens == [f"▁{word}" for word in OTHER_LATIN]
    assert smaller.encode("bada").tokens == [*"▁bada"]


@pytest.mark.usefixtures("multilingual")
def test_no_piece_is_kept_for_the_sake_of_one_or_two_sentences(tmp_path, monkeypatch):
    monkeypatch.setattr(pruning, "KEPT", 0)
    teacher = Teacher(static_model(tmp_path / "model", tokeniser("unigram")))
    taught = TeacherOutput.of(teacher, {"bada kipu kipu": 0, "bada gede": 1, "gede bada bada": 2})
    assert set(pruning.spellings(taught.tokeniser).values()) & {"bada", "kipu", "gede"} == {"bada"}


@pytest.fixture(scope="module")
def chinese(tmp_path_factory):
    """A classifier that must tell two orders of the same characters apart, and the folder with all that it saved."""
    folder, texts = tmp_path_factory.mktemp("chinese"), texts_of(HAN[:6], "")
    texts = [text[:5] + ("风雨", "雨风")[n % 2] + text[5:] for n, text in enumerate(texts)]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pruning, "WHOLE", 0)
        vectors = domainvec.DomainVectors(static_model(folder / "model", tokeniser("unigram"))).fit(texts)
    model = domainvec.TextClassifier(vectors, runs=1, epochs=2).fit(texts, [0, 1] * 10)
    model.save(folder / "best")
    vectors.save_pretrained(folder / "encoder")
    return model, folder


NEW = ["今天风雨很好", "明天气雨风", "天气 bada 好"]


def test_a_saved_model_reads_chinese_without_spaces(chinese):
    assert domainvec.load(chinese[1] / "best").predict(NEW[:2]).tolist() == [0, 1]


@pytest.mark.parametrize("group", ["pieces", "pairs"])
def test_an_export_has_no_row_for_a_script_that_its_text_lacks(chinese, group):
    arrays = np.load(chinese[1] / "best/weights.npz")
    pieces = [piece for piece, _ in json.loads(arrays[f"{group}/tokeniser"].tobytes())["model"]["vocab"]]
    rows = len(arrays[f"{group}/table"]) - len(arrays.get(f"{group}/pairs", ()))
    assert scripts("".join(pieces)) == {"Han", "Latin"} and rows == len(pieces) + 1  # and <mask>


def test_a_pruned_encoder_gives_the_same_vectors_in_other_libraries(chinese):
    from model2vec import StaticModel
    from sentence_transformers import SentenceTransformer

    model, folder = chinese
    texts = [*NEW, "天 \x1b[31m气\x1b[0m бижы"]
    for other in (StaticModel.from_pretrained(folder / "encoder"), SentenceTransformer(str(folder / "encoder"))):
        np.testing.assert_allclose(other.encode(texts), model.vectors_.transform(texts), atol=1e-5)
