"""The examples of docs/search.md."""

import pytest

import domainvec
from domainvec import DomainVectors
from support import models
from support.files import write
from support.searching import FILLER, example, papers


def test_the_docs_go_from_pdfs_to_a_first_hit_in_three_lines(tmp_path, monkeypatch, capsys):
    write(tmp_path, papers())
    monkeypatch.chdir(tmp_path)
    code, names = example("python", '.fit("papers")'), {}
    exec(code, names)
    assert len([line for line in code.splitlines() if line]) == 3
    printed = capsys.readouterr().out
    assert printed.startswith("Hit(id='papers/slabs.pdf', score=")
    assert "page 3', passage=" in printed
    assert names["index"].search("heat flow in slabs")[0].place == "papers/slabs.pdf, page 3"


@pytest.mark.slow
def test_the_docs_example_with_a_teacher_runs(tmp_path, monkeypatch, capsys):
    models.write_static_encoder(tmp_path / "sentence-transformers/all-MiniLM-L6-v2")
    monkeypatch.chdir(tmp_path)
    names = {"domainvec": domainvec, "documents": [*FILLER, "heat flow in slabs"], "ids": range(100, 161)}
    exec(example("python", "ids=ids"), names)
    assert capsys.readouterr().out.startswith("160 1.0 position 60 heat flow in slabs\n")


def test_the_docs_lines_for_faiss_find_the_nearest_document():
    documents = [*FILLER, "heat flow in slabs"]
    names = {
        "domainvec": domainvec,
        "documents": documents,
        "vectors": DomainVectors(dim=16, min_count=1).fit([f"{text} heat flow in slabs" for text in FILLER]),
    }
    exec(example("python", "import faiss"), names)
    assert names["positions"][0, 0] == 60 and names["scores"][0, 0] == pytest.approx(1, abs=1e-5)
