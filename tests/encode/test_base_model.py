"""A base model's token table, and BASE and ADAPTED."""

import sys
import weakref
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file
from tokenizers import Tokenizer, pre_tokenizers
from tokenizers.models import BPE, Unigram, WordPiece

from domainvec.core.pieces import Pieces, parse_tokeniser
from domainvec.core.texts import Texts
from domainvec.encode.adapted import reduction
from domainvec.encode.hub import place
from domainvec.encode.token_table import read_table, table_key
from domainvec.errors import InputError
from domainvec.paper.cell import Cell
from domainvec.paper.neighbors import nearest
from domainvec.paper.word2vec import train_space
from domainvec.read.space import Space
from domainvec.serve.splitter import Splitter
from domainvec.settings import Word2VecSettings
from domainvec.study.rivals import METHODS
from support import models, world


@pytest.fixture(scope="module")
def corpora(tmp_path_factory):
    return {"domain": world.stored(tmp_path_factory.mktemp("text"), world.documents(0, ["zoo", "net", "sky"], 900))}


@pytest.mark.parametrize("kind", models.KINDS)
def test_a_word_is_the_sum_of_the_pieces_that_it_has_within_a_sentence(tmp_path, kind):
    folder = models.write(tmp_path / "model", kind)
    tokeniser = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokeniser.no_padding()
    table = load_file(folder / "model.safetensors")[models.KINDS[kind]]
    table = table - table[len(tokeniser.get_added_tokens_decoder()) :].mean(axis=0)
    for word in ("netba", "zookumi"):
        ids = tokeniser.encode(f"the {word}").ids[len(tokeniser.encode("the").ids) :]
        np.testing.assert_allclose(read_table(folder).rows([word])[0], table[ids].sum(0) / len(ids) ** 0.5, atol=1e-5)


def pieces_of(model, splitter, prefix=""):
    """With a row of the identity for each piece, so that a vector shows its pieces."""
    made = Tokenizer(model)
    made.pre_tokenizer = splitter
    size = made.get_vocab_size()
    return Pieces(made.to_str(), prefix, np.eye(size, dtype=np.float32), np.zeros(size, np.float32))


LETTERS = "abcdefghijklmnopqrstuvwxyz"
WHOLE = ["Paris", "NASA", "iPhone", "Bush", "bush", "face", "with", "tears", "of", "joy", "pouting"]


def cased(kind):
    if kind == "wordpiece":
        names = ["[UNK]", *WHOLE, *LETTERS, *(f"##{x}" for x in LETTERS)]
        model = WordPiece({name: at for at, name in enumerate(names)}, unk_token="[UNK]")
        return pieces_of(model, pre_tokenizers.BertPreTokenizer())
    if kind == "unigram":
        names = ["<unk>", *(f"▁{word}" for word in WHOLE), "▁", *LETTERS]
        return pieces_of(Unigram([(name, -1.0) for name in names], 0, False), pre_tokenizers.Metaspace())
    names = ["<s>", *(f"Ġ{word}" for word in WHOLE), "Ġ", *LETTERS]
    model = BPE({name: at for at, name in enumerate(names)}, [], ignore_merges=True)
    return pieces_of(model, pre_tokenizers.ByteLevel(add_prefix_space=False), " ")


@pytest.mark.parametrize("kind", models.KINDS)
def test_a_cased_table_gives_a_word_the_row_of_its_natural_spelling(kind):
    pieces = cased(kind)
    rows = [1 + WHOLE.index(word) for word in ("Paris", "NASA", "iPhone", "bush")]
    assert np.array_equal(pieces.rows(["paris", "nasa", "iphone", "bush"]), pieces.table[rows])
    assert len(pieces.ids("qzx")) >= 3  # and not the one unknown piece of QZX


@pytest.mark.parametrize("kind", models.KINDS)
def test_an_unknown_emoji_is_read_as_its_name(kind):
    pieces = cased(kind)
    for emoji, name in {"😂": "face with tears of joy", "😡": "pouting face"}.items():
        assert pieces.ids(emoji) == [1 + WHOLE.index(word) for word in name.split()]
    assert pieces.knows("paris") and not pieces.knows("😂")


@pytest.mark.parametrize("kind", models.KINDS)
def test_each_unknown_word_has_a_vector_of_its_own_that_follows_a_map(kind):
    pieces, words = cased(kind), ["слово", "дело", "日", "本"]
    rows = pieces.rows(words)
    assert len(np.unique(rows, axis=0)) == len(words)
    matrix, shift = np.random.default_rng(0).normal(size=(rows.shape[1], 3)), np.ones(3)
    moved = Pieces.of(pieces.mapped(matrix, shift).arrays())
    np.testing.assert_allclose(moved.rows(words), rows @ matrix + shift, atol=1e-5)


def test_pieces_that_an_earlier_version_stored_give_the_vectors_that_they_gave():
    arrays = cased("wordpiece").arrays()
    old = Pieces.of({name: arrays[name] for name in ("tokeniser", "prefix", "table", "shift")})
    for pieces in (old, Pieces.of(old.mapped(old.table, old.shift).arrays())):
        assert len(pieces.ids("paris")) == 5 and pieces.ids("😂") == pieces.ids("слово") == [0]


def test_a_tokeniser_is_let_go_once_its_model_is_gone():
    class Description(str):
        """Unlike a string, it takes a weak reference."""

    arrays, held = cased("wordpiece").arrays(), weakref.WeakSet()
    for count in range(12):
        pieces = Pieces.of(arrays)
        description = Description(pieces.tokeniser + " " * count)
        held.add(description)
        replace(pieces, tokeniser=description).rows(["paris"])
        Splitter(description)(Texts(["paris", "rome"]))
    assert len(held) <= 5


@pytest.mark.parametrize("installed", [None, SimpleNamespace(__version__="1.0.0")], ids=["none", "1.0"])
def test_a_missing_or_newer_tokenizers_is_blamed_and_not_the_model(tmp_path, monkeypatch, installed):
    folder = models.write(tmp_path / "model")
    parse_tokeniser.cache_clear()
    monkeypatch.setitem(sys.modules, "tokenizers", installed)
    with pytest.raises(InputError, match=r'pip install "tokenizers>=0\.22\.1,<1"') as error:
        read_table(folder)
    assert "tokenizer.json" not in str(error.value)


@pytest.mark.parametrize(
    "key",
    ["word_embedding", "tokens_embed", "transformer.embeddings", "text_model.embeddings.token_embedding", "w"],
)
def test_the_table_is_found_under_the_names_of_other_families(key):
    shapes = {"position_embeddings.weight": [900, 8], "lang_embeddings.weight": [2, 8], f"{key}.weight": [100, 8]}
    assert table_key(shapes | {"mlp.weight": [999, 8]}, "model") == f"{key}.weight"


def test_model2vecs_shared_rows_and_weights_are_applied(tmp_path):
    plain = models.write(tmp_path / "plain", "unigram")
    rows = load_file(plain / "model.safetensors")["embeddings"]
    mapping, weights = np.arange(len(rows)) % 7, np.linspace(1, 2, len(rows), dtype=np.float32)
    packed = models.write(tmp_path / "packed", "unigram", embeddings=rows[:7], mapping=mapping, weights=weights)
    save_file({"embeddings": rows[mapping] * weights[:, None]}, plain / "model.safetensors")
    np.testing.assert_allclose(read_table(packed).table, read_table(plain).table, atol=1e-5)


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda f: save_file({"conv.weight": np.zeros((3, 3))}, f / "model.safetensors"), "has no token table"),
        (lambda f: save_file({"wte.weight": np.zeros((3, 3))}, f / "model.safetensors"), "does not give each"),
        (lambda f: (f / "model.safetensors").rename(f / "pytorch_model.bin"), "Pickles are not read"),
        (lambda f: (f / "model.safetensors").write_text("version https://git-lfs"), "truncated or damaged"),
        (lambda f: (f / "tokenizer.json").write_text("{}"), "is not a tokeniser"),
    ],
)
def test_a_folder_that_is_no_model_gets_one_sentence(tmp_path, spoil, words):
    spoil(models.write(tmp_path / "model"))
    with pytest.raises(InputError, match=words):
        read_table(tmp_path / "model")


def test_a_path_that_is_missing_is_not_taken_for_a_name_on_the_hub(tmp_path):
    with pytest.raises(InputError, match="neither a folder nor a name"):
        place("./models/mini", None, str(tmp_path))


def test_the_reduction_centres_scales_and_keeps_the_widest_directions():
    rows = (5 + np.random.default_rng(0).normal(size=(4000, 4)) * [0.1, 3, 0.1, 2]).astype(np.float32)
    reduced = Space([], rows).mapped(reduction(rows, np.ones(4000, int), 2)).matrix
    assert abs(reduced.mean(axis=0)).max() < 1e-3
    assert [abs(np.corrcoef(reduced[:, k], rows[:, at])[0, 1]) > 0.99 for k, at in enumerate((1, 3))] == [True] * 2
    wide = np.random.default_rng(0).normal(size=(500, 120)).astype(np.float32)
    assert Space([], wide).mapped(reduction(wide, np.ones(500, int), 100)).matrix.std() == pytest.approx(0.3, abs=1e-3)


def adapted(corpora, start, name, engine="numba"):
    settings = Word2VecSettings(engine=engine)
    spaces = {"adapted": train_space(Cell.parse("adapted-d8"), corpora, settings, start=start), name: start}
    return world.recipe("adapted-d8", spaces, METHODS["adapted"].map.fit(spaces, {}))


@pytest.mark.parametrize("engine", ["gensim", "numba"])
def test_adapted_learns_the_topics_and_places_a_word_that_it_never_saw(tmp_path, corpora, engine):
    table = read_table(models.write(tmp_path / "model"))
    base = train_space(Cell.parse("base-d8"), corpora, Word2VecSettings(), table=table)
    base.save(tmp_path / "base")
    recipe = adapted(corpora, Space.load(tmp_path / "base"), "base", engine)
    whole = recipe.build_all(())
    assert "netxa" not in whole
    for word in ("netba", "netxa"):
        assert {found[:3] for found, _ in nearest(whole, word, 3)} == {"net"}
    # A test sentence's word is scored with the vector that it would get in `predict`, whatever else the task holds.
    for words in (["netxa"], ["zooba", "netxa", "日本"]):
        np.testing.assert_allclose(recipe.build(words).rows(["netxa"]), whole.pieces.rows(["netxa"]), atol=1e-5)


@pytest.mark.parametrize("width", [5, 8, 20])
def test_adapted_starts_from_general_vectors_of_any_width_and_keeps_their_other_words(corpora, width):
    general = world.space(0, dim=width, noise=0.3).subset(w for ws in world.TOPICS.values() for w in ws if w != "netba")
    whole = adapted(corpora, general, "general").build_all(())
    assert whole.dim == 8 and whole.pieces is None
    for word in ("netba", "lawba"):  # the first is only in the domain text, the second only in the vectors
        assert nearest(whole, word, 1)[0][0][:3] == word[:3]


def test_each_training_has_its_own_seed_and_a_share_of_the_text_its_own_counts(corpora):
    settings = Word2VecSettings(engine="numba", epochs=1, min_count=40)
    first, again, second, less = (
        train_space(Cell.parse(f"domain-d8{more}"), corpora, settings) for more in ("", "", "-s1", "-w10")
    )
    assert np.array_equal(first.matrix, again.matrix) and not np.array_equal(first.matrix, second.matrix)
    assert 2 < len(less.words) < len(first.words) / 1.5
