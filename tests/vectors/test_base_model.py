"""A base model's token table, and BASE and ADAPTED."""

import json

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file
from tokenizers import Tokenizer

from domainvec.data.files import hub
from domainvec.data.files.base_model import place
from domainvec.errors import InputError
from domainvec.evaluation.neighbors import nearest
from domainvec.methods import METHODS
from domainvec.methods.cell import Cell
from domainvec.methods.plan import Plan
from domainvec.methods.spaces import train_space
from domainvec.study import Word2VecSettings, load_study
from domainvec.vectors.reduction import reduction
from domainvec.vectors.space import Space
from domainvec.vectors.token_table import read_table
from support import models, world
from support.server import serve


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


def plan(width=None, **keys):
    return Plan(load_study({"name": "x", "domain": "d", "task": "t"} | keys), table_width=width)


def test_the_three_line_study_has_its_own_defaults_and_names_what_it_leaves_out():
    three = plan(384, base_model="m")
    assert [*map(str, three.cells)] == ["domain-d300", "base-d300", "adapted-d300", "tfidf"]
    assert (three.study.word2vec.engine, three.study.trainings, plan(64, base_model="m").dims) == ("numba", 3, (64,))
    assert [len(three.trainings(cell)) for cell in three.cells] == [3, 1, 3, 1]
    reason = "GENERAL, CONCAT, FUSION and INTERPOL are left out: they need general text, and this study has none."
    assert set(three.left_out.values()) == {reason}
    assert str(plan(384, base_model="m", task=None).unevaluated) == "adapted-d300"


def test_other_studies_keep_their_defaults_and_adapted_prefers_the_base_model():
    old = plan(general="g", rivals=["adapted", "base"])
    assert (old.dims, old.study.word2vec.engine, old.study.trainings) == ((100, 200, 300), "gensim", 1)
    assert old.left_out == {"base": "BASE is left out: it needs a base_model."}
    assert (old.start("adapted"), plan(general="g", base_model="m").start("adapted")) == ("general", "base")
    assert "rivals does not list it" in plan(base_model="m", rivals=["encoder"]).left_out["adapted"]
    assert [*map(str, plan().cells)] == ["domain-d300", "tfidf"]


def test_a_cached_model_in_shards_needs_no_network_unless_one_is_missing(tmp_path, monkeypatch):
    folder = tmp_path / "models--a--b/snapshots" / (commit := "0" * 40)
    folder.mkdir(parents=True)
    (folder / hub.SHARDS).write_text('{"weight_map": {"x": "one.safetensors", "y": "two.safetensors"}}')
    for name in (hub.TOKENISER, "one.safetensors", "two.safetensors"):
        (folder / name).touch()
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    assert hub.cached("a/b", commit) == folder
    (folder / "two.safetensors").unlink()
    with pytest.raises(InputError, match="cannot be reached"):
        hub.cached("a/b", commit)


def test_a_mirror_that_names_a_newer_commit_than_it_holds_gives_the_one_it_holds(tmp_path, monkeypatch):
    held, names = "0" * 40, (hub.TOKENISER, hub.WEIGHTS)

    def answer(path, _):
        if "/resolve/" in path:
            return 200, {"X-Repo-Commit": held, "ETag": "1"}, "x"
        if f"/tree/{held}" in path:
            return 200, {}, json.dumps([{"type": "file", "path": name, "size": 1, "oid": "1"} for name in names])
        if "/tree/" in path:
            return 404, {}, "{}"
        return 200, {}, json.dumps({"id": "a/b", "sha": "1" * 40, "siblings": [{"rfilename": name} for name in names]})

    with serve(answer) as mirror:
        monkeypatch.setattr("huggingface_hub.constants.ENDPOINT", mirror.url)
        template = mirror.url + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr("huggingface_hub.constants.HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "cache"))
        folder, origin = hub.download("a/b", None, tmp_path / "model")
    assert origin["revision"] == held and (folder / hub.WEIGHTS).read_text() == "x"
