"""The frozen encoder, on a tiny BERT."""

import json
import logging
import shutil
import sys

import numpy as np
import pytest

from domainvec.encode.hub import place, teacher_of
from domainvec.errors import InputError
from domainvec.search import searching
from domainvec.search.passages import Passage, Passages
from domainvec.serve.old_formats import OldEncoder
from domainvec.serve.transformer import Transformer, is_sentence_encoder
from support import models, world

TEXTS = ["zoo net", "sky sky law"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return models.write_sentence_encoder(tmp_path_factory.mktemp("models") / "bert", max_tokens=20)


@pytest.fixture(scope="module")
def encoder(folder):
    return Transformer(folder)


def unit(rows):
    return rows / np.linalg.norm(rows, axis=-1, keepdims=True)


def edit(file, **settings):
    file.write_text(json.dumps(json.loads(file.read_text()) | settings))


def test_the_model_s_own_pooling_and_length_hold_and_a_plain_one_gives_the_mean(encoder, tmp_path):
    first = Transformer(models.write_sentence_encoder(tmp_path / "cls", "cls"))
    plain = Transformer(models.write_transformer(tmp_path / "plain"))
    tokens = encoder.model.encode(TEXTS[1], output_value="token_embeddings").numpy()
    for model, row in ((encoder, tokens.mean(axis=0)), (plain, tokens.mean(axis=0)), (first, tokens[0])):
        np.testing.assert_allclose(model(TEXTS)[1], unit(row), atol=1e-5)
    assert (encoder.max_tokens, plain.max_tokens, encoder([]).shape) == (20, 128, (0, 32))


def test_full_width_letters_are_read_as_the_usual_ones(encoder):
    np.testing.assert_allclose(encoder([*map(models.full_width, TEXTS)]), encoder(TEXTS), atol=1e-5)


def test_a_long_text_is_the_mean_of_its_parts(encoder):
    parts = [" ".join([topic] * 16) for topic in ("zoo", "net", "sky")]
    rows = encoder([TEXTS[0], " ".join(parts), TEXTS[1]])
    np.testing.assert_allclose(rows[1], unit(encoder(parts).mean(axis=0)), atol=1e-5)
    np.testing.assert_allclose(rows[::2], encoder(TEXTS), atol=1e-5)


@pytest.mark.parametrize(
    "text", [" ".join(world.documents(0, ["zoo"], 3)), "ab" * 45, "." * 200], ids=["words", "one word", "no spaces"]
)
def test_the_parts_hold_all_of_a_text_and_each_fits_with_the_prompt(folder, tmp_path, monkeypatch, text):
    e5, read = Transformer(shutil.copytree(folder, tmp_path / "e5-small")), []
    monkeypatch.setattr(e5, "_encode", lambda texts, _: read.extend(texts) or np.ones((len(texts), 32), np.float32))
    e5([text])
    assert "".join(read).replace(" ", "") == text.replace(" ", "")
    assert max(len(e5.model.tokenizer.tokenize(f"query: {part}")) for part in read) <= 20


def test_an_older_export_reads_the_start_alone_and_says_so(folder, encoder, caplog):
    old = OldEncoder(folder)
    np.testing.assert_allclose(old(["zoo " * 20]), encoder(["zoo " * 20]), atol=1e-5)
    assert not caplog.text
    np.testing.assert_allclose(old(["zoo " * 20 + "net " * 20]), encoder(["zoo " * 20]), atol=1e-5)
    assert "only the first 20 tokens" in caplog.text


@pytest.mark.parametrize(
    ("name", "prompt"),
    [
        ("e5-small-v2", "query: "),
        ("intfloat--multilingual-e5-base@v1", "query: "),
        ("models--intfloat--e5-large/snapshots/0a", "query: "),
        ("multilingual-e5-large-instruct", ""),
        ("e5-small-study/best/encoder", ""),
    ],
)
def test_e5_gets_its_prefix_and_keeps_it_when_saved(folder, encoder, tmp_path, name, prompt):
    model = Transformer(shutil.copytree(folder, tmp_path / name))
    model.save(tmp_path / "saved")
    for each in (model, Transformer(tmp_path / "saved")):
        np.testing.assert_allclose(each(TEXTS), encoder([prompt + text for text in TEXTS]), atol=1e-5)


@pytest.mark.parametrize(
    ("settings", "prompt", "in_older_export"),
    [
        ({"prompts": {"any": "law "}, "default_prompt_name": "any"}, "law ", "law "),
        ({"prompts": {"query": "law ", "document": "sky "}}, "law ", ""),
        ({"prompts": {"query": "law "}}, "", ""),
    ],
    ids=["default", "on every text", "for queries alone"],
)
def test_the_model_s_own_prompts_hold(folder, encoder, tmp_path, settings, prompt, in_older_export):
    copy = shutil.copytree(folder, tmp_path / "model")
    edit(copy / "config_sentence_transformers.json", **settings)
    for kind, start in ((Transformer, prompt), (OldEncoder, in_older_export)):
        np.testing.assert_allclose(kind(copy)(["zoo"]), encoder([f"{start}zoo"]), atol=1e-5)


@pytest.mark.parametrize(
    ("name", "prompts", "of_query", "of_passage"),
    [("e5-small", {}, "query: ", "passage: "), ("bge", {"query": "law "}, "law ", ""), ("plain", {}, "", "")],
)
def test_queries_and_passages_get_their_own_prompts(folder, encoder, tmp_path, name, prompts, of_query, of_passage):
    copy = shutil.copytree(folder, tmp_path / name)
    edit(copy / "config_sentence_transformers.json", prompts=prompts)
    model = Transformer(copy)
    np.testing.assert_allclose(model.queries(["zoo"]), encoder([f"{of_query}zoo"]), atol=1e-5)
    np.testing.assert_allclose(model.passages(["zoo"]), encoder([f"{of_passage}zoo"]), atol=1e-5)


def test_as_a_rival_in_search_e5_reads_queries_and_passages_each_with_their_prefix(folder, tmp_path, monkeypatch):
    read, encode = [], Transformer._encode
    monkeypatch.setattr(Transformer, "_encode", lambda *given: read.append(given[1:]) or encode(*given))
    monkeypatch.setattr(searching, "word_counts", lambda _: {})

    class Files(dict):
        domain = None

    files = Files({"encoder:model": shutil.copytree(folder, tmp_path / "e5-small")})
    judged = {"queries": {"q": "net"}, "grades": {"q": {"d": 1}}}
    list(searching.judge_cells(["encoder"], files, None, Passages.of([[Passage("d", "d", "zoo")]]), judged))
    assert {(text[-3:], prompt) for [text], prompt in read} == {("zoo", "passage: "), ("net", "query: ")}


def test_a_model_in_half_precision_runs_in_float32_on_a_cpu(folder, tmp_path):
    half = Transformer(folder)
    half.model.bfloat16()
    half.save(tmp_path)
    assert {str(weights.dtype) for weights in Transformer(tmp_path).model.parameters()} == {"torch.float32"}


def with_own_class(folder, copy, name):
    """Its code would leave the file `ran`."""
    shutil.copytree(folder, copy)
    (copy / "own.py").write_text(f"open({str(copy / 'ran')!r}, 'w').close()")
    edit(copy / "config.json", auto_map={"AutoModel": f"own.{name}"})
    return copy


def test_a_model_whose_own_class_transformers_has_too_teaches_without_its_code(folder, encoder, tmp_path):
    copy = with_own_class(folder, tmp_path / "model", "BertModel")
    found = teacher_of(place(str(copy), None), "auto")
    np.testing.assert_allclose(Transformer(found.folder)(TEXTS), encoder(TEXTS), atol=1e-5)
    assert not (copy / "ran").exists()


@pytest.mark.parametrize("own", ["class", "stage"])
def test_a_model_that_needs_its_own_code_is_named_and_never_run(folder, tmp_path, caplog, own):
    copy = with_own_class(folder, tmp_path / "model", "OddBertModel" if own == "class" else "BertModel")
    if own == "stage":
        stages = (copy / "modules.json").read_text()
        (copy / "modules.json").write_text(stages.replace("sentence_transformers.models", "own", 1))
    assert teacher_of(place(str(copy), None), "auto") is None and "code of its own" in caplog.text
    for use in (lambda: teacher_of(None, copy), lambda: Transformer(copy)):
        with pytest.raises(InputError, match="code of its own"):
            use()
    assert not (copy / "ran").exists()


def test_a_static_model_runs_as_an_encoder(tmp_path):
    static = Transformer(models.write_static_encoder(tmp_path / "static"))
    np.testing.assert_allclose(static(["zoo net " * 900]), static(["net zoo"]), atol=1e-4)


def test_a_model_without_padding_like_gpt2_gets_a_plain_error(tmp_path):
    edit(models.write_transformer(tmp_path / "model") / "tokenizer_config.json", pad_token=None)
    edit(tmp_path / "model/tokenizer.json", padding=None)
    with pytest.raises(InputError, match=r"cannot be run as an encoder .* Choose a sentence encoder"):
        Transformer(tmp_path / "model")(TEXTS)


def test_without_sentence_transformers_the_error_says_what_to_install(folder, monkeypatch):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    with pytest.raises(InputError, match="pip install sentence-transformers"):
        Transformer(folder)


def test_loading_and_saving_print_nothing(folder, tmp_path, capfd, caplog):
    caplog.set_level(logging.INFO)
    Transformer(shutil.copytree(folder, tmp_path / "e5-small")).save(tmp_path / "saved")
    Transformer(tmp_path / "saved")(TEXTS)
    assert (*capfd.readouterr(), caplog.text) == ("", "", "")


def test_whoever_may_read_a_saved_models_settings_may_read_its_weights(encoder, tmp_path):
    encoder.save(tmp_path)
    assert (tmp_path / "model.safetensors").stat().st_mode == (tmp_path / "modules.json").stat().st_mode


def test_a_sentence_encoder_is_told_by_its_stages(folder, encoder, tmp_path):
    encoder.save(tmp_path / "saved")
    assert all(map(is_sentence_encoder, [folder, tmp_path / "saved", models.write_static_encoder(tmp_path / "static")]))
    other = models.write(tmp_path / "other")
    assert not is_sentence_encoder(other)
    stages = (folder / "modules.json").read_text()
    for changed in (stages.replace(".Pooling", ".SpladePooling"), "{"):
        (other / "modules.json").write_text(changed)
        assert not is_sentence_encoder(other)
