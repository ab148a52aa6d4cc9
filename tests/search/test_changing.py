"""An index that gains and loses documents, and a search among some of them."""

import io
import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import domainvec
from domainvec import DomainVectors, InputError, SearchIndex
from domainvec.encode.fitted import FittedVectors
from domainvec.read.space import Space
from domainvec.search import crops
from domainvec.search.keywords import Keywords
from domainvec.search.passages import Passage
from support import models, world
from support.files import write, zipped
from support.searching import FILLER, pdf

SECRET = "Ondine Vasquez owes 73519 guilders. " * 4


def workbook(*texts):
    stream = io.BytesIO()
    pd.DataFrame({"text": texts}).to_excel(stream, sheet_name="May, week 1", index=False)
    return stream.getvalue()


@pytest.fixture(scope="module")
def vectors():
    return DomainVectors(dim=16, min_count=2).fit(FILLER)


@pytest.fixture(params=["fitted", "loaded"])
def index(request, vectors, tmp_path):
    fitted = SearchIndex(vectors).fit(FILLER)
    fitted.save(tmp_path / "first")
    return fitted if request.param == "fitted" else domainvec.load(tmp_path / "first")


def test_an_added_document_is_found_by_its_words_and_by_its_meaning_also_after_a_save(index, tmp_path):
    index.add(["A quokka.", "zooba"], ids=["q", "z"]).save(tmp_path / "first")
    for changed in (index, domainvec.load(tmp_path / "first")):
        assert changed.search("quokka") == [("q", 0.5)]
        assert changed.search("zooba")[0].id == "z"
        assert dict(changed.search("zooka", 100))["z"] > 0


def test_a_known_id_is_replaced_and_texts_without_ids_count_on(index):
    index.add([f"{' '.join(FILLER)} quokka", "wombat"], ids=[7, "8"]).add(["numbat", " "], ids=["7", 8]).add(["bilby"])
    assert [hit.id for hit in index.search("quokka wombat numbat bilby")] == ["7", 60]
    assert len(index.search("zooba", 100)) == 60


def test_a_change_that_fails_changes_nothing(index):
    before = index.search("zooba", 100)
    with pytest.raises(InputError, match="'nobody'"):
        index.remove([3, "nobody"])
    with pytest.raises(InputError, match='id "3"'):
        index.add(["one", "two"], ids=[3, 3])
    assert index.search("zooba", 100) == before


def test_an_index_may_lose_every_document_and_gain_others(index, tmp_path):
    index.add([]).remove([]).add([" "], ids="blank").remove(["blank", *range(60)]).save(tmp_path / "empty")
    empty = domainvec.load(tmp_path / "empty")
    assert empty.search("zooba") == []
    assert empty.add(["quokka"]).search("quokka") == [(60, 0.5)]


def test_the_number_of_a_removed_document_is_not_given_again(index, tmp_path):
    index.add(["quokka", "numbat"]).remove([61, 60]).save(tmp_path / "first")
    for changed in (index, domainvec.load(tmp_path / "first")):
        changed.add(["wombat"])
        assert changed.search("wombat", among=[60, 61]) == []
        assert changed.search("wombat") == [(62, 0.5)]


@pytest.mark.parametrize("query", ["zooba netba", '"zooba"', "the quokka", "numbat quokka", "harbuormaster"])
def test_a_search_among_some_scores_as_if_there_were_no_others(index, query):
    index.add(["quokka harbourmaster", "numbat wombat"], ids=[100, 104])
    index.add(["quokka quokka harbuormaster", "zooba netba"], ids=[101, 102])
    found = index.search(query, 5, among=range(0, 200, 4))
    assert index.search(query, among=[]) == []
    alone = index.remove([101, 102, *(at for at in range(60) if at % 4)]).search(query, 5)
    assert found == [(hit.id, pytest.approx(hit.score, abs=1e-6)) for hit in alone] != []


def test_a_search_among_some_does_not_show_that_three_others_share_a_word():
    index = SearchIndex().fit([*(f"{text} ondine" for text in FILLER[:3]), *FILLER[3:]])
    others = range(3, 60)
    assert index.transform(["ondine"]).any()
    assert index.search("ondine", among=others) == []
    assert index.search("zooba ondine", among=others) == index.search("zooba quokka", among=others)
    assert len(index.search("ondine", 100, among=[0, *others])) == 58  # by its meaning, once a visible document has it


def test_two_documents_of_nearly_one_meaning_score_alike_even_if_they_are_alone(index):
    index.add(["zooba " * 200, "zooba " * 200 + "netba"], ids=["a", "b"])
    first, second = index.search("zooba", among=["a", "b"])
    assert first.score - second.score < 0.05


def test_a_changed_file_replaces_itself_in_the_index_of_its_folder(vectors, tmp_path):
    path = write(tmp_path, {"a.txt": FILLER[0], "b.pdf": pdf("quokka")})
    index = SearchIndex(vectors).fit(tmp_path)
    path.write_bytes(pdf("wombat", "numbat"))
    hits = index.add(path).search("quokka numbat")
    assert [(hit.id, hit.place) for hit in hits] == [(str(path), f"{path}, page 2")]


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        ("a.txt", "wombat\nquokka\n", "wombat\n"),
        ("a.csv", "text\nwombat\nquokka\n", "text\nwombat\n"),
        ("a, b.csv", "id,text\nq,quokka\nw,wombat\n", "id,text\nw,wombat\n"),
        ("a.json", '[{"text": "wombat"}, {"text": "quokka"}]', '[{"text": "wombat"}]'),
        ("a.xlsx", workbook("wombat", "quokka"), workbook("wombat")),
        ("a.pdf", pdf("wombat", "quokka"), pdf("wombat")),
        ("a.zip", zipped({"w.txt": "wombat", "q.csv": "text\nquokka"}), zipped({"w.txt": "wombat"})),
    ],
    ids=["line", "row", "row with an id", "record", "sheet", "page", "member"],
)
def test_what_was_deleted_from_a_file_leaves_the_index_when_it_is_added_again(vectors, tmp_path, name, before, after):
    other = write(tmp_path, {f"{name}, part 2.csv": "text\nnumbat\n"})
    path = write(tmp_path, {name: before})
    SearchIndex(vectors).fit(path).add(other).add(["bilby"]).save(tmp_path / "index")
    index = domainvec.load(tmp_path / "index")
    assert index.search("quokka")
    index.add(write(tmp_path, {name: after}))
    assert [*map(len, index.search(["quokka", "wombat", "numbat", "bilby"]))] == [0, 1, 1, 1]


@pytest.mark.parametrize("added", ["notes", "notes/a.csv", "notes/*.csv"])
def test_a_file_that_was_emptied_leaves_the_index_but_a_deleted_one_stays(vectors, tmp_path, monkeypatch, added):
    monkeypatch.chdir(tmp_path)
    deleted = write(tmp_path, {"notes/a.csv": "id,text\nq,quokka", "notes/b.txt": "wombat", "notes/c.txt": "numbat"})
    index = SearchIndex(vectors).fit("notes")
    deleted.unlink()
    write(tmp_path, {"notes/a.csv": "id,text\n"})
    index.add(added)
    assert [*map(len, index.search(["quokka", "wombat", "numbat"]))] == [0, 1, 1]


TEXTS = st.lists(st.lists(st.sampled_from(["ab", "cd", "ef", "gh", "ij", "the"])).map(" ".join), max_size=6)


@given(TEXTS, TEXTS, st.lists(st.booleans(), min_size=6, max_size=6))
def test_changed_keywords_are_those_of_the_texts_counted_anew(first, second, kept):
    kept = np.array(kept[: len(first)], bool)
    changed = Keywords.of(first, "english").only(kept) + Keywords.of(second, "english")
    anew = Keywords.of([*np.array(first, object)[kept], *second], "english")
    np.testing.assert_equal(changed.arrays(), anew.arrays())


@pytest.mark.parametrize("change", [lambda index: index.remove([*"abc"]), lambda index: index.add([*"xyz"], [*"abc"])])
def test_no_file_keeps_a_word_of_a_document_that_is_gone(tmp_path, change):
    secrets = [f"{text} {SECRET}" for text in FILLER[:3]]
    index = SearchIndex(DomainVectors(dim=16, min_count=1)).fit(
        [*secrets, *FILLER[3:], "guilder"], [*"abc", *range(58)]
    )
    index.save(tmp_path / "index")
    assert "ondine" in (tmp_path / "index/tokenizer.json").read_text()
    loaded = domainvec.load(tmp_path / "index")
    change(loaded).save(tmp_path / "index")
    stored = b"".join(file.read_bytes().lower() for file in tmp_path.rglob("*") if file.suffix and file.stem != "index")
    assert [word for word in (b"ondin", b"vasquez", b"73519", b"guilders") if word in stored] == []
    np.testing.assert_array_equal(domainvec.load(tmp_path / "index").transform(FILLER[3:]), index.transform(FILLER[3:]))


def test_the_public_words_of_a_base_model_do_not_tell_what_a_removed_document_held(tmp_path):
    """The base model has "law" and "art" as words. One document has the first, and three have the second."""
    vectors = DomainVectors(models.write(tmp_path / "base"), dim=8, teacher=None, min_count=1)
    secrets = [f"{text} art ondine" for text in FILLER[:3]] + [f"{FILLER[3]} law"]
    index = SearchIndex(vectors).fit([*secrets, *FILLER[4:]])
    index.save(tmp_path / "index")
    before = json.loads((tmp_path / "index/tokenizer.json").read_bytes())["model"]["vocab"]
    loaded = domainvec.load(tmp_path / "index")
    loaded.remove(range(4)).save(tmp_path / "index")
    after = json.loads((tmp_path / "index/tokenizer.json").read_bytes())["model"]["vocab"]
    assert before.keys() - after.keys() == {"ondine"}
    assert after["a"] < after["art"] < after["b"] < after["law"]  # a word's place does not tell that it was used
    unused = ["law", "q"]  # no document has the second
    cosines = [np.prod(encoder.transform(unused), axis=0).sum() for encoder in (loaded, index.vectors_)]
    assert cosines[0] == pytest.approx(cosines[1], abs=1e-5)


def test_the_words_of_general_vectors_do_not_tell_what_removed_documents_shared(tmp_path):
    """Three documents share "gout", "zymurgy" and "ondine". The general words are cut off before the second."""
    rows = np.random.default_rng(0).normal(size=(5, 4)).astype(np.float32)
    general = Space(["ant", "gout", "law", "yak", "zymurgy"], rows)
    domain = Space(["zooba", "gout", "zymurgy", "ondine"], rows[1:])
    recipe = world.recipe("interpol-d4-l0.5", {"domain": domain, "general": general}, {"matrix": np.eye(4)})
    counts = dict.fromkeys(domain.words, 3)
    FittedVectors(str(recipe.cell), recipe.build_to_save(counts, cap=2), counts).save(tmp_path / "encoder", {})
    index = SearchIndex(DomainVectors.from_pretrained(tmp_path / "encoder"))
    index.fit([*(f"{text} gout zymurgy ondine" for text in FILLER[:3]), *FILLER[3:]])
    index.remove(range(3)).save(tmp_path / "index")
    after = json.loads((tmp_path / "index/tokenizer.json").read_bytes())["model"]["vocab"]
    assert list(after) == ["ant", "gout", "law", "[UNK]", "zooba"]


def test_a_teachers_row_does_not_learn_from_one_document(vectors):
    texts = [text.replace("zooba", "") for text in FILLER]
    passages = [Passage(at, "", text) for at, text in enumerate(texts)] + [Passage("x", "", f"zooba {FILLER[1]}")] * 5
    before = vectors._fitted.encoder
    after = crops.trained_on_crops(before, passages, taught=True)
    rare, shared = np.sum(before.transform(["zooba", "zooka"]) * after.transform(["zooba", "zooka"]), axis=1)
    assert rare == pytest.approx(1, abs=1e-6) and shared < 0.9999


def test_a_server_changes_an_index_with_only_what_that_requires(vectors, tmp_path):
    SearchIndex(vectors).fit(FILLER).save(tmp_path / "index")
    absent = ("torch", "numba", "scipy", "sklearn", "snakemake", "pandas", "pydantic", "gensim", "chardet", "tqdm")
    code = (
        f"import sys; sys.modules.update(dict.fromkeys({absent})); import domainvec\n"
        "domainvec.load('index').add(['quokka', 'паром'], ids=['q', 'p']).remove([0]).save('index')"
    )
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)
    assert domainvec.load(tmp_path / "index").search("quokka") == [("q", 0.5)]
