"""The folder that an index saves, in each format."""

import json
import pickle
from pathlib import Path

import numpy as np
import pytest

import domainvec
from domainvec import DomainVectors, InputError, SearchIndex
from domainvec.search.passages import Passages
from support.project import ROOT
from support.searching import FILLER


def test_a_saved_or_pickled_index_gives_the_same_hits(index, saved):
    hits = index.search("zooba glaciers")
    for other in (domainvec.load(saved), pickle.loads(pickle.dumps(index))):
        found = pickle.loads(pickle.dumps(other.search("zooba glaciers")))
        assert found == hits and [*map(vars, found)] == [*map(vars, hits)]


def test_numpys_ids_come_back_as_numbers(vectors, tmp_path):
    SearchIndex(vectors).fit(["heat", "wing"], ids=np.array([5, 9])).save(tmp_path / "index")
    assert domainvec.load(tmp_path / "index").search("wing")[0].id == 9


def test_a_failed_save_leaves_the_earlier_index(vectors, saved, monkeypatch):
    other = SearchIndex(vectors).fit(["heat"])
    monkeypatch.setattr(Passages, "save", lambda _, folder: folder.joinpath("no/file").touch())
    with pytest.raises(InputError, match="was not saved"):
        other.save(saved)
    assert domainvec.load(saved).search("quokka")[0].id == "=formula"


@pytest.mark.parametrize("name", ["passages.jsonl", "vectors.npy", "table.npy", "tokenizer.json"])
def test_an_index_that_is_saved_again_while_it_loads_is_the_old_or_the_new_one(index, saved, monkeypatch, name):
    other = SearchIndex(DomainVectors(dim=8, min_count=1)).fit(FILLER[:9])
    read_bytes = Path.read_bytes

    def read_and_save(path):
        content = read_bytes(path)
        if path.name == name:
            monkeypatch.undo()
            other.save(saved)
        return content

    monkeypatch.setattr(Path, "read_bytes", read_and_save)
    hits = domainvec.load(saved).search("zooba")
    assert Path.read_bytes is read_bytes and hits in (index.search("zooba"), other.search("zooba"))


@pytest.mark.parametrize("name", ["passages.jsonl", "vectors.npy", "keywords.npz", "documents.json"])
def test_a_damaged_file_is_named(saved, name):
    (saved / name).write_bytes((saved / name).read_bytes()[:-9])
    with pytest.raises(InputError, match=name):
        domainvec.load(saved)


def test_an_index_of_format_1_has_its_documents_and_gives_the_first_hits_seen_then(tmp_path):
    stored = ROOT / "tests/formats/3"
    lines = [json.loads(line) for line in (stored / "index/passages.jsonl").read_bytes().splitlines()]
    domainvec.load(stored / "index").save(tmp_path / "again")
    for index in map(domainvec.load, (stored / "index", tmp_path / "again")):
        assert {(hit.id, hit.place, hit.passage) for hit in index.search("zooba", 100)} == {
            (line["id"], line["place"], line["text"]) for line in lines
        }
        for query, hits in json.loads((stored / "hits.json").read_bytes()).items():
            assert [[hit.id, hit.place] for hit in index.search(query, 2)] == [hit[:2] for hit in hits[:2]]


@pytest.mark.parametrize("version", [2, 3])
def test_an_index_of_a_later_format_gives_the_hits_seen_then(version):
    stored = ROOT / f"tests/formats/index-{version}"
    index = domainvec.load(stored / "index")
    for query, hits in json.loads((stored / "hits.json").read_bytes()).items():
        found = index.search(query, 3)
        assert [[hit.id, hit.place] for hit in found] == [hit[:2] for hit in hits] != []
        assert [hit.score for hit in found] == pytest.approx([hit[2] for hit in hits], abs=1e-5)


@pytest.mark.parametrize(("sample", "number"), [("3", 12), ("index-2", 11), ("index-3", 13)])
def test_a_stored_index_counts_on_from_the_highest_number_that_it_knows_of(sample, number):
    """The sample index-3 once had a document 12."""
    index = domainvec.load(ROOT / "tests/formats" / sample / "index")
    assert index.add(["quokka"]).search("quokka")[0].id == number


@pytest.mark.parametrize("sample", ["3", "index-2", "index-3"])
def test_a_stored_index_forgets_its_own_words(sample, tmp_path):
    index = domainvec.load(ROOT / "tests/formats" / sample / "index")
    assert index.transform(["zooba"]).any()
    index.remove([hit.id for hit in index.search('"zooba"', 100)]).save(tmp_path / "index")
    assert "zooba" not in (tmp_path / "index/tokenizer.json").read_text("utf-8")
